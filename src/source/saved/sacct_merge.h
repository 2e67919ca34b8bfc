/* Makes one record of the several that saved output may have of a job: a row that was pasted twice, or tables
 * with different columns. A zeroed index is empty, and owns its lists. */
#ifndef SJTOP_SOURCE_SAVED_SACCT_MERGE_H
#define SJTOP_SOURCE_SAVED_SACCT_MERGE_H

#include "model/job_store.h"

struct job_index {
    uint32_t *buckets; /* of each, one more than the position of its last job */
    VEC(struct indexed_job) jobs;
};

/* Takes JOB, and adds it to STORE or to the record there of the same run. TABLE counts the headers so far.
 * All of STORE's jobs must have come this way. */
void merge_job(struct job_index *index, struct job_store *store, struct job *job, size_t table);
void job_index_free(struct job_index *index);
/* Makes one of the rows that JOB has of each step. */
void merge_steps(struct job *job);

#endif
