/* Gets stacks from py-spy, eu-stack or gdb, whichever the node has. */
#ifndef SJTOP_PROBE_DEBUGGERS_H
#define SJTOP_PROBE_DEBUGGERS_H

#include "model/stack.h"

struct attach_limits {
    int64_t each_ms;
    int64_t spare_bytes; /* of the job's memory, which debuggers count against; UNLIMITED if unknown */
    int64_t cpus;
};

/* Gives each stack frames, or else its trouble. It serves the loop until all are done. */
void debuggers_attach(struct stacks *stacks, const struct attach_limits *limits);

#endif
