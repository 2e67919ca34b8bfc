/* Fetches the jobs that bound the advice on an analysis's own: their arrays' other tasks, and recent runs of
 * their scripts. It costs the controller nothing. */
#ifndef SJTOP_ANALYSIS_OTHER_RUNS_H
#define SJTOP_ANALYSIS_OTHER_RUNS_H

#include "analysis/analysis.h"

/* ADVISED lists the jobs that may get advice. Sets the analysis's two queries, where there is anything to
 * ask. */
void other_runs_ask(struct analysis *analysis, const struct numbers *advised);
/* Once both have ended: adds what they brought to the store. */
void other_runs_enter(struct analysis *analysis);

#endif
