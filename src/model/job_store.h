/* Any number of accounting's jobs, in the order they came, packed so that a million rows fit a login node.
 * A zeroed ledger is empty; it owns all that it holds. */
#ifndef SJTOP_MODEL_JOB_STORE_H
#define SJTOP_MODEL_JOB_STORE_H

#include "model/job.h"
#include "util/map.h"

struct ledger {
    size_t len;
    VEC(uint64_t *) records;
    VEC(uint64_t *) blocks;
    uint64_t *free_at, *free_end;
    struct map requeued; /* the last run of each job that may run again */
    struct job *shown;
    const char *shown_id;
};

/* A job_sink whose context is a ledger. It ties the runs of a requeued job together. */
void ledger_add(void *context, struct job *job);
/* The job lasts until the next call on the ledger. */
const struct job *ledger_peek(struct ledger *ledger, size_t index);
/* The same but faster: its id is not interned, so the job must not be copied. */
const struct job *ledger_glance(struct ledger *ledger, size_t index);
/* Takes JOB in place of the one there. */
void ledger_replace(struct ledger *ledger, size_t index, struct job *job);
void ledger_free(struct ledger *ledger);

#endif
