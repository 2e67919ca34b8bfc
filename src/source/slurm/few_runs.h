/* Accounting's runs in a window, unless there are so many that nobody would wait for them. */
#ifndef SJTOP_SOURCE_SLURM_FEW_RUNS_H
#define SJTOP_SOURCE_SLURM_FEW_RUNS_H

#include "source/slurm/runs.h"

enum { MAX_FEW_RUNS = 2000 };

/* As runs_load of RUNS_ACCOUNTED, for a filter of one user and one name. With more than MAX_FEW_RUNS it gives
 * no job, since a part of them may lack the largest, and ends with QUERY_TOO_MANY, which has no message. It
 * shares the latest search, if that is still under way or held, and covers FILTER. */
struct query *few_runs_load(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                            query_done *on_done, void *context);

/* Keeps the latest search, or returns NULL if there is none. The second takes NULL. */
struct name_search *few_runs_hold(struct slurm *slurm);
void few_runs_release(struct name_search *search);

#endif
