/* `sjtop why --log`: the cause of a failure from a log alone, with no Slurm. */
#ifndef SJTOP_CLI_WHY_LOG_H
#define SJTOP_CLI_WHY_LOG_H

#include "cli/command.h"

/* Returns the exit status. */
int why_log(const struct invocation *call);

#endif
