/* Any number of accounting's jobs, in the order they came, packed so that a million rows fit a login node.
 * A zeroed job store is empty; it owns all that it holds. */
#ifndef SJTOP_MODEL_JOB_STORE_H
#define SJTOP_MODEL_JOB_STORE_H

#include "model/job.h"
#include "util/map.h"

struct job_store {
    size_t len;
    VEC(uint64_t *) records;
    VEC(uint64_t *) blocks;
    uint64_t *free_at, *free_end;
    struct map requeued; /* the last run of each job that may run again */
    const bool *loading; /* NULL, or for each of the first loading_len jobs whether its files are; borrowed */
    size_t loading_len;
    struct job *shown;
    const char *shown_id;
};

/* A job_sink whose context is a job store. It ties the runs of a requeued job together. */
void job_store_add(void *context, struct job *job);
/* The job lasts until the next call on the job store. */
const struct job *job_store_get(struct job_store *store, size_t index);
/* The same but faster: its id is not interned. */
const struct job *job_store_view(struct job_store *store, size_t index);
/* Takes JOB in place of the one there. */
void job_store_replace(struct job_store *store, size_t index, struct job *job);
void job_store_free(struct job_store *store);

#endif
