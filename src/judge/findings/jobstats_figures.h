/* Jobstats' figures, which replace Slurm's: they have all of a node's work, killed or not, and no page cache.
 */
#ifndef SJTOP_JUDGE_FINDINGS_JOBSTATS_FIGURES_H
#define SJTOP_JUDGE_FINDINGS_JOBSTATS_FIGURES_H

#include "judge/findings/efficiency.h"

/* Takes each figure that every node of the job, or every GPU, has. */
void jobstats_figures_take(const struct job *job, const struct context *context, struct efficiency *out);

#endif
