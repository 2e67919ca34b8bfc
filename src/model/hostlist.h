/* Slurm's folded lists of names: "cn[01-03,07],rack[1-2]gpu[1-4]". */
#ifndef SJTOP_MODEL_HOSTLIST_H
#define SJTOP_MODEL_HOSTLIST_H

#include "util/buf.h"
#include "util/vec.h"

#include <stdbool.h>

enum { HOSTLIST_MOST = 200000 };

/* Appends the names. False if LIST is malformed or has more than HOSTLIST_MOST; some may have been added. */
bool hostlist_expand(const char *list, struct strings *names);
/* Appends NAMES to OUT, folding neighbours that differ only in their last number. */
void hostlist_fold(const struct strings *names, struct buf *out);

#endif
