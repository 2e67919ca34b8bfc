/* A few hundred lines of a job's log, read by a child so that a hung filesystem or a FIFO cannot freeze the
 * keys. A window lives in its owner, zeroed at first; it owns its lines and strings until log_window_close.
 */
#ifndef SJTOP_SOURCE_LOGS_LOG_WINDOW_H
#define SJTOP_SOURCE_LOGS_LOG_WINDOW_H

#include "model/job.h"
#include "model/log_excerpt.h"
#include "model/log_line.h"
#include "util/buf.h"
#include "util/loop.h"

#define LOG_END INT64_MAX

enum log_status {
    LOG_UNREAD,
    LOG_READ,
    LOG_UNNAMED, /* the job has no log file, or Slurm has forgotten its name */
    LOG_NO_DIRECTORY,
    LOG_NO_FILE,
    LOG_NOT_A_FILE,
    LOG_UNREADABLE,
    LOG_NOT_SAVED,
};

struct log_request {
    bool errors;        /* stderr instead of stdout */
    int64_t anchor;     /* the offset to read around, or LOG_END */
    int around;         /* lines on either side */
    const char *needle; /* if given, the anchor first moves to its next match */
    bool backward;
};

/* What the child says of the file. */
struct log_facts {
    enum log_status status;
    int error;
    enum log_owner owner;
    int64_t start, size; /* the offsets between which the run's own bytes lie */
    int64_t end;         /* the offset after the last line read */
    int64_t match;       /* of a search, or -1 */
    uint64_t inode, modified_ns;
    bool unchanged;
};

struct log_window {
    struct log_facts facts;
    char *path;
    VEC(struct log_line) lines;
    int64_t asked_ms; /* when the read in flight began; 0 if there is none */

    struct log_request request, asked; /* that the lines answer, and that is in flight */
    struct child *child;

    loop_callback *on_read;
    void *context;
};

/* Drops any read in flight. JOB needs its detail; neither it nor the needle is kept. ON_READ may be NULL. */
void log_window_read(struct log_window *window, const struct job *job, const struct log_request *request,
                     loop_callback *on_read, void *context);
void log_window_close(struct log_window *window);
/* Why there are no lines, as a sentence that the caller frees; NULL if the file was read, or is being read.
 */
char *log_window_trouble(const struct log_window *window, const struct job *job);

#endif
