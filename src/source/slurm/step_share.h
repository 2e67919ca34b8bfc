/* Keeps sjtop within its share of a job's steps. Slurm refuses a job's own srun once the job has had
 * MaxStepCount steps, so every run of sjtop counts its steps in one file for the job. A claim frees itself
 * after on_done, so its owner must forget the pointer there. */
#ifndef SJTOP_SOURCE_SLURM_STEP_SHARE_H
#define SJTOP_SOURCE_SLURM_STEP_SHARE_H

#include "model/job.h"
#include "source/slurm/client.h"

/* What a claim needs to know of a job. */
struct step_account {
    char name[96];     /* of its file */
    int64_t new_since; /* an older file was another job's, with the same id; 0 if unknown */
    int64_t ours, all; /* the steps that its record shows */
};

struct step_claim_spec {
    struct slurm *slurm;
    struct step_account account;
    bool may_use_reserve; /* the last quarter of the share, which watching leaves alone */
    /* REFUSAL is NULL if one step may be started. It lasts only for the call. */
    void (*on_done)(void *context, const char *refusal);
    void (*on_cost)(void *context, int cost); /* optional: the controller was asked that many times */
    void *context;
};

struct step_claim;

struct step_account step_account_of(const struct job *job);
/* No callback but on_cost runs before this returns. */
struct step_claim *step_claim_start(const struct step_claim_spec *spec);
/* Takes NULL. */
void step_claim_cancel(struct step_claim *claim);

#endif
