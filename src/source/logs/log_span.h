/* Which bytes of a log are one run's, where other runs write to the same file. Every reader of a job's log
 * asks here. It blocks, so the dashboard calls it only in a child. */
#ifndef SJTOP_SOURCE_LOGS_LOG_SPAN_H
#define SJTOP_SOURCE_LOGS_LOG_SPAN_H

#include "model/job.h"
#include "model/log_excerpt.h"

struct log_span {
    enum log_owner owner;
    int64_t from, to; /* equal where none of it is known to be the run's */
    int64_t mtime;    /* when the last of those bytes was written */
};

/* FD is the regular file at PATH, which log_find gave. */
struct log_span log_span_of(const struct job *job, const char *path, int fd);
/* Whether other jobs can have the same PATH for their log. */
bool log_is_shared(const struct job *job, const char *path);

#endif
