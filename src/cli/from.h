/* The dashboard on a saved file instead of a cluster: `sjtop --from FILE`. Each returns the exit status. */
#ifndef SJTOP_CLI_FROM_H
#define SJTOP_CLI_FROM_H

#include "cli/command.h"
#include "ui/app.h"

/* SETUP lacks only its monitor, and is NULL when stdout is no terminal or JSON is wanted: then they print
 * instead. */
int from_accounting(struct invocation *call, const char *path, struct app_setup *setup);
int from_snapshot(struct invocation *call, const char *path, struct app_setup *setup);
/* Whether PATH is a regular file that `sjtop live --save` wrote. */
bool from_is_snapshot(const char *path);

#endif
