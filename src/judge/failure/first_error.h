/* Picks, among the errors of one log, the one that the others follow from. */
#ifndef SJTOP_JUDGE_FAILURE_FIRST_ERROR_H
#define SJTOP_JUDGE_FAILURE_FIRST_ERROR_H

#include "judge/failure/marked_log.h"

/* What the record says of the run. */
enum outcome { OUTCOME_UNKNOWN, OUTCOME_WELL, OUTCOME_FAILED, OUTCOME_STOPPED };

/* It points into the log. Any member may be NULL. */
struct first_error {
    const struct marked_line *stop;        /* Slurm's line that ended this run */
    const struct marked_line *error;       /* of the errors that end the log, or come just before that line */
    const struct marked_line *detail;      /* says more of it, and then names the problem */
    const struct marked_line *sequel;      /* the first error after it that is of another kind */
    const struct marked_line *setup;       /* a module or an environment that failed, anywhere before it */
    const struct marked_line *reason;      /* what a program said before it printed its usage */
    const struct marked_line *first, *end; /* of the run's lines, up to the stop */
    bool ends_log;                         /* something fatal is among them, and no real output follows */
};

void first_error_find(const struct marked_log *log, enum outcome outcome, struct first_error *found);
enum problem first_error_problem(const struct first_error *found);
/* Whether LINE says that a module or an environment failed. */
bool is_setup_error(const struct marked_line *line);
/* Whether the error that was found can be all that shows of that. */
bool first_error_follows_setup(const struct first_error *found);

#endif
