/* What Slurm would give a job that follows its advice. Pure. */
#ifndef SJTOP_JUDGE_SIZING_SIZE_GRANTED_H
#define SJTOP_JUDGE_SIZING_SIZE_GRANTED_H

#include "judge/sizing/sizing.h"

/* Sets SIZING's shape after to the allocation for its values, and mends those that the site would turn into
 * something else. It changes nothing where the allocation cannot be told. */
void sizing_fit_to_site(const struct job_facts *facts, const struct peak_use *peak,
                        const struct submission *submission, const struct site *site, struct sizing *sizing);

#endif
