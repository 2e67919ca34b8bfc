/* Carries a piece of work on: adds links to a chain, or runs a pipeline again from the stages that failed.
 * Each submission is a resubmit. It lives in its owner, zeroed at first. */
#ifndef SJTOP_ANALYSIS_WORK_ACTION_H
#define SJTOP_ANALYSIS_WORK_ACTION_H

#include "analysis/resubmit.h"
#include "judge/work/rerun.h"

struct work_action {
    /* Once it is ready: why it cannot be done, or else a question and all that it will do. */
    char *error;
    struct strings lines;
    struct buf submitted; /* once it is over: the new ids, which an error may have cut short */
    bool busy;

    struct source *source;
    struct jobs jobs;
    struct rerun rerun;         /* for a chain, one step */
    struct resubmit *resubmits; /* beside its steps */
    int links;                  /* still to add; 0 for a pipeline */
    const char *link_type;
    enum { STEPS_PREPARE, STEPS_CHECK, STEPS_SUBMIT } stage;
    size_t at;
    bool is_started; /* the step at AT */
    struct query *query;
};

/* Whether submitting JOBS, the runs of one piece of work, again means one of these. */
bool work_action_applies(const struct jobs *jobs);
/* JOBS are copied. */
void work_action_start(struct work_action *action, struct source *source, const struct jobs *jobs);
/* Call it after the loop has run, until it returns true: at first it is then ready, and later over. */
bool work_action_update(struct work_action *action);
/* Checks that nothing has changed, and does what the lines said. */
void work_action_confirm(struct work_action *action);
void work_action_clear(struct work_action *action);

#endif
