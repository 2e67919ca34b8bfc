/* Renames the logs that a new run would empty, to names under which log_find still gives them to the old one.
 * The work is a child's. A mover lives in its owner, zeroed at first. */
#ifndef SJTOP_SOURCE_LOGS_LOG_MOVE_H
#define SJTOP_SOURCE_LOGS_LOG_MOVE_H

#include "model/job.h"
#include "model/site.h"
#include "util/child.h"
#include "util/loop.h"

struct log_move {
    const struct job *job; /* among the mover's */
    char *from, *to;
    bool stays; /* for the owner to set, so that log_mover_undo leaves it */
};

struct log_mover {
    /* For the owner to set. Each job's detail names the files; one that several share goes to the latest. */
    struct jobs jobs;
    bool requeues; /* they run again under the same ids */
    /* Optional. It is asked in the child, and may read files. */
    bool (*is_spared)(struct job *job, const struct site *site);
    const struct site *site;

    VEC(struct log_move) moves;
    char *error; /* why not all were moved, or NULL */

    struct child *child;
    loop_callback *on_done;
    void *context;
};

void log_mover_start(struct log_mover *mover, loop_callback *on_done, void *context);
/* Moves them back, where the old name is still free. */
void log_mover_undo(struct log_mover *mover, loop_callback *on_done, void *context);
/* "The old log is now ...", or NULL if none was moved. The caller frees it. */
char *log_mover_describe(const struct log_mover *mover);
void log_mover_clear(struct log_mover *mover);

#endif
