/* What /proc shows of where the job's processes wait, which needs no debugger and pauses nothing. */
#ifndef SJTOP_PROBE_WAITS_H
#define SJTOP_PROBE_WAITS_H

#include "model/stack.h"
#include "probe/tasks.h"

/* Adds a stack without frames for each process that does the job's work: launchers, shells that wait for a
 * child, and a rank's helpers are left out. */
void waits_list(const struct tasks *tasks, struct stacks *stacks);

#endif
