/* `sjtop why` for a job that runs or has ended. */
#ifndef SJTOP_CLI_WHY_STARTED_H
#define SJTOP_CLI_WHY_STARTED_H

#include "cli/command.h"

/* JOB is one of those that the argument named. Returns the exit status. */
int why_started(const struct invocation *call, const struct job *job);

#endif
