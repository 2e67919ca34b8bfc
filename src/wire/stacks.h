/* A node's stacks on their way from the probe, as the lines of wire/fields.h: for each process a line (k) and
 * its frames (f), unless an earlier process has the same; then the end (z). The input is untrusted. */
#ifndef SJTOP_WIRE_STACKS_H
#define SJTOP_WIRE_STACKS_H

#include "model/stack.h"
#include "wire/fields.h"

void stacks_write(struct buf *out, const char *node, const struct stacks *stacks);
/* STACKS holds what has come so far from the line's node. Returns whether LINE ends that node's answer. */
bool stacks_read(struct stacks *stacks, const struct checked_line *line);

#endif
