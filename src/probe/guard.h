/* Runs a debugger on a process, and sees to it that the process runs on afterwards. A debugger attaches by
 * sending SIGSTOP, so one that dies at the wrong moment leaves its target stopped. */
#ifndef SJTOP_PROBE_GUARD_H
#define SJTOP_PROBE_GUARD_H

#include <stdint.h>

enum guard_end { GUARD_DONE, GUARD_FAILED, GUARD_TIMED_OUT, GUARD_TOO_LARGE };

struct guard_spec {
    char *const *argv;
    int target;                      /* 0 if the debugger stops nothing, so that nothing is continued */
    int64_t deadline_ms, most_bytes; /* for the debugger */
};

/* A run function for child_start, which must give it an input and never kill it. The debugger writes to its
 * stdout, and is ended early when that input closes, as it does however the probe dies. Returns a guard_end.
 */
int guard_run(void *spec);

#endif
