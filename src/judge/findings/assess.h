/* A job's figures and findings, computed once for every screen and format. Pure: no I/O and no clock. */
#ifndef SJTOP_JUDGE_FINDINGS_ASSESS_H
#define SJTOP_JUDGE_FINDINGS_ASSESS_H

#include "judge/findings/rules.h"

struct assessment {
    struct efficiency figures;
    enum ending ending;
    struct cause *cause;      /* why it failed or was stopped; NULL if it was not, or nothing shows why */
    unsigned waits_for;       /* as in its facts */
    struct findings findings; /* worst first, without those that the config ignores */
};

/* SITE, what is known of the cluster, may be NULL. The caller frees OUT. */
void assess_job(const struct job *job, const struct site *site, const struct config *config,
                struct assessment *out);
void assessment_free(struct assessment *assessment);

/* The two halves of assess_job, for many jobs. The first allocates nothing. */
void job_facts_of(const struct job *job, const struct site *site, const struct config *config,
                  struct job_facts *out);
void assess_explain(const struct job_facts *facts, struct assessment *out);

/* Only the cause, for the caller to free. */
struct cause *assess_cause(const struct job_facts *facts);

#endif
