/* Tells runs apart, and makes one record of two. A run is one execution of a job. Slurm knows it by its
 * cluster, its raw id and its time of submission, which a requeue moves. */
#ifndef SJTOP_MODEL_RUN_H
#define SJTOP_MODEL_RUN_H

#include "model/job.h"
#include "util/map.h"

enum run_order { RUN_OTHER_JOB, RUN_EARLIER, RUN_SAME, RUN_LATER };

/* How A stands to B. Records without times, as saved ones can be, are taken to have come in that order. */
enum run_order run_compare(const struct job *a, const struct job *b);
/* Whether both know a state, an end or a run time, and disagree on it. */
bool run_outcomes_differ(const struct job *a, const struct job *b);
/* Whether it has ended, and accounting is unlikely to add to this record of it. */
bool run_is_final(const struct job *record);
/* Leaves in KNOWN the best of it and of FRESH, a record of the same run that came later, which it frees. */
void run_merge(struct job *known, struct job *fresh);
/* Notes on both that LATER is a later run of EARLIER, if it is. */
void run_link(struct job *earlier, struct job *later);

/* A cluster's runs, each once, in the order in which they came. It is empty when zeroed, and owns them. */
struct run_table {
    struct jobs jobs; /* with NULL in the place of one that was removed */
    struct map by_raw_id;
};

/* A job_sink whose context is a run table. */
void run_table_add(void *context, struct job *job);
/* The record of the same run as JOB, or NULL. */
struct job *run_table_find(const struct run_table *table, const struct job *job);
/* Frees the record of the same run as JOB, if there is one. */
void run_table_remove(struct run_table *table, const struct job *job);
/* Empties the table, and hands its jobs to the caller. */
struct jobs run_table_take(struct run_table *table);
void run_table_free(struct run_table *table);

#endif
