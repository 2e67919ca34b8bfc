/* `sjtop why` for a job that runs or has ended. */
#ifndef SJTOP_CLI_WHY_STARTED_H
#define SJTOP_CLI_WHY_STARTED_H

#include "cli/report.h"
#include "judge/findings/live_activity.h"

/* JOB is one of those that the argument named. Returns the exit status. */
int why_started(const struct invocation *call, const struct job *job);

/* Prints the answer from a report that has its jobs. */
void why_print_started(const struct report *report, const struct job *job, const struct activity *activity);

#endif
