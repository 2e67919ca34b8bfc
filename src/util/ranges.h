/* Folds numbers into a list of ranges, as Slurm writes them: 1-3,7. */
#ifndef SJTOP_UTIL_RANGES_H
#define SJTOP_UTIL_RANGES_H

#include "util/buf.h"

/* LIST holds only what earlier calls put there. NUMBER is digits: leading zeros are kept, so 09 and 10 make a
 * range, but 9 and 010 do not. A repeat of the last number is dropped. */
void ranges_add(struct buf *list, const char *number);

#endif
