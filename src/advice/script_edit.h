/* Puts advice into the text of a batch script, changing no byte outside the directives concerned. Pure. */
#ifndef SJTOP_ADVICE_SCRIPT_EDIT_H
#define SJTOP_ADVICE_SCRIPT_EDIT_H

#include "advice/sizing.h"

/* COMPONENT is that of a heterogeneous job, or 0. Lines are changed or added, never removed. The caller frees
 * the result. */
char *script_apply(const char *script, int component, const struct sizing *sizing);

#endif
