/* The changes that would have saved most of a group's bill. Pure. A zeroed one is empty; it owns all that it
 * holds, which stays small however many jobs it sees. */
#ifndef SJTOP_JUDGE_USAGE_SAVINGS_H
#define SJTOP_JUDGE_USAGE_SAVINGS_H

#include "judge/usage/tally.h"
#include "model/site.h"

enum { SAVINGS_SHOWN = 3 };

enum saving_kind { SAVING_REQUEST, SAVING_GPUS, SAVING_FAILURES, SAVING_KINDS };

/* For one user's jobs of one name. */
struct saving {
    enum saving_kind kind;
    char *user, *name;
    char *job;     /* the id of one to look at */
    char *message; /* translated */
    int64_t jobs;
    double billing_s; /* at most */
};

struct savings {
    VEC(struct saving) best; /* after savings_end; the largest first */
    VEC(struct named_jobs *) names;
    struct map by_key;
};

/* Takes JOB, which FACTS is of. PART is what it spent. */
void savings_add(struct savings *savings, struct job *job, const struct job_facts *facts,
                 const struct usage_sums *part);
void savings_end(struct savings *savings, const struct site *site, const struct config *config);
void savings_free(struct savings *savings);
/* As in JSON: never translated. */
const char *saving_kind_name(enum saving_kind kind);

#endif
