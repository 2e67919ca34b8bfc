/* Puts advice into the text of a batch script, changing no byte outside the directives concerned. Pure. */
#ifndef SJTOP_JUDGE_SIZING_SCRIPT_EDIT_H
#define SJTOP_JUDGE_SIZING_SCRIPT_EDIT_H

#include "judge/sizing/sizing.h"

/* COMPONENT is that of a heterogeneous job, or 0. Lines are changed or added, never removed. The caller frees
 * the result. */
char *script_apply(const char *script, int component, const struct sizing *sizing);

#endif
