/* Why a job waits, with the facts of the site and the queue that say so, or those of a job file. It lives in
 * its owner, zeroed at first, who sets facts.for_command if the answer is wanted once. */
#ifndef SJTOP_ANALYSIS_WAITING_H
#define SJTOP_ANALYSIS_WAITING_H

#include "judge/waiting/why.h"
#include "source/site_watch.h"

struct waiting {
    struct why why;
    const char *viewer; /* the user to whom it speaks */
    struct site_watch facts;
    const char *reason; /* that the facts were asked for; interned */
    uint64_t revision;  /* of all that the why was made from */
    const struct job_detail *detail;
};

/* Asks for what is missing and explains what is known. JOB must outlive it, and REVISION grows when JOB
 * changes. Returns whether all that was asked for is in. Nothing is asked for a job that has started. */
bool waiting_update(struct waiting *waiting, const struct source *source, const struct job *job,
                    uint64_t revision);
/* For text commands: starts it, and serves the loop until all is in. */
void waiting_load(struct waiting *waiting, const struct source *source, const struct job *job);
/* Asks again for what changes quickly. */
void waiting_refresh(struct waiting *waiting);
void waiting_clear(struct waiting *waiting);

#endif
