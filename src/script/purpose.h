/* What a job's commands are for, where that changes how its use and its end are judged. */
#ifndef SJTOP_SCRIPT_PURPOSE_H
#define SJTOP_SCRIPT_PURPOSE_H

#include "script/shell_lines.h"

enum purpose {
    PURPOSE_IDLES = 1 << 0,     /* a notebook or IDE server, a workflow's driver, a scheduler */
    PURPOSE_STOPS = 1 << 1,     /* it is told the time that it has, and stops just before */
    PURPOSE_CANCELLED = 1 << 2, /* a worker, which runs until its job is cancelled */
};

/* A set of enum purpose. */
unsigned purpose_of(const struct shell_command *command);
/* Whether the command line that made a job, as accounting keeps it, gave its user a shell. */
bool purpose_is_interactive(const char *submit_line);

#endif
