/* Puts new sizes into the text of a batch script, changing no byte outside the directives concerned. Pure. */
#ifndef SJTOP_SCRIPT_SCRIPT_EDIT_H
#define SJTOP_SCRIPT_SCRIPT_EDIT_H

#include "script/submission.h"

/* VALUES are counts, bytes and seconds, and 0 for an option that stays. COMPONENT is that of a heterogeneous
 * job, or 0. Lines are changed or added, never removed. The caller frees the result. */
char *script_apply(const char *script, int component, const int64_t values[SIZED_COUNT]);

#endif
