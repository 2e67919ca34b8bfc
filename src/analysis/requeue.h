/* Requeues jobs without the loss of their logs, which Slurm empties when a job starts again. It lives in its
 * owner, zeroed at first. */
#ifndef SJTOP_ANALYSIS_REQUEUE_H
#define SJTOP_ANALYSIS_REQUEUE_H

#include "source/logs/log_move.h"
#include "source/site_watch.h"
#include "source/slurm/action.h"

struct requeue {
    struct log_mover mover;
    bool busy;
    char *error; /* a sentence, or NULL if Slurm did it all */

    struct source *source;
    const struct action_request *request;
    struct jobs others; /* that may be copies */
    struct site_watch site;
    struct timer timer;
    struct query *query;
    loop_callback *on_done;
    void *context;
};

/* JOB, which is copied, is one of those that the request names. */
void requeue_add(struct requeue *requeue, struct source *source, const struct job *job);
/* REQUEST must last until ON_DONE. Nothing is requeued if another job does the same work. */
void requeue_start(struct requeue *requeue, struct source *source, const struct action_request *request,
                   loop_callback *on_done, void *context);
void requeue_clear(struct requeue *requeue);

#endif
