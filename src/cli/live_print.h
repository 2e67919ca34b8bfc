/* Prints a snapshot as `sjtop live` does, as text or JSON. */
#ifndef SJTOP_CLI_LIVE_PRINT_H
#define SJTOP_CLI_LIVE_PRINT_H

#include "cli/command.h"
#include "model/live_snapshot.h"

void live_print(const struct invocation *call, const struct live_snapshot *live);

#endif
