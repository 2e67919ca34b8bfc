/* A job's dependencies, as given to sbatch or shown by squeue, rewritten for a job that is submitted again.
 * Every result is the caller's to free. */
#ifndef SJTOP_JUDGE_RESUBMIT_DEPENDENCIES_H
#define SJTOP_JUDGE_RESUBMIT_DEPENDENCIES_H

#include "model/job.h"

/* Adds the numbers of the jobs that LIST names. */
void dependencies_ids(const char *list, struct strings *ids);
/* LIST without the jobs that are not among KNOWN, whose numbers go to DROPPED. */
char *dependencies_keep_known(const char *list, const struct jobs *known, struct strings *dropped);
/* LIST with FRESH in place of OLD, or NULL unless it waits for OLD to succeed. */
char *dependencies_repoint(const char *list, uint32_t old, const char *fresh);

#endif
