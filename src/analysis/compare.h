/* Gathers the runs of a comparison from analyses, which may be of different clusters or files. */
#ifndef SJTOP_ANALYSIS_COMPARE_H
#define SJTOP_ANALYSIS_COMPARE_H

#include "analysis/analysis.h"
#include "judge/compare/comparison.h"

/* Has ANALYSIS fetch what a comparison needs of the site. */
void compare_prepare(struct analysis *analysis);
/* Adds the last run of each of its chosen jobs. False if that makes more than MAX_COMPARED_RUNS. */
bool compare_add(struct comparison *comparison, const struct analysis *analysis);
/* Once all are added. With IDS, a list with commas, the runs are put in its order. */
void compare_finish(struct comparison *comparison, const char *ids);

#endif
