/* The limits of accounts and QOS that bear on one demand, counted as Slurm's acct_policy.c counts them. Pure.
 * A cap borrows from the site. Sentences are translated, and the caller's to free. */
#ifndef SJTOP_JUDGE_LIMITS_JOB_LIMITS_H
#define SJTOP_JUDGE_LIMITS_JOB_LIMITS_H

#include "judge/limits/resource_request.h"

enum cap_owner { OWNER_PARTITION_QOS, OWNER_QOS, OWNER_USER, OWNER_ACCOUNT, OWNER_PARENT };
enum cap_scope { SCOPE_JOB, SCOPE_NODE, SCOPE_USER, SCOPE_ACCOUNT, SCOPE_ALL };
enum cap_measure {
    MEASURE_AMOUNT,
    MEASURE_LEAST,
    MEASURE_RUNNING_JOBS,
    MEASURE_QUEUED_JOBS,
    MEASURE_TIME,   /* minutes of one job; of a resource, times its amount */
    MEASURE_BOOKED, /* those minutes that running jobs have left */
    MEASURE_BUDGET, /* those minutes that were ever used, less decay */
};

struct cap {
    const struct holder *holder;
    const struct limit *limit; /* take its value and use from here, not from there */
    const char *partition;
    enum cap_owner owner;
    enum cap_scope scope;
    enum cap_measure measure;
    int64_t value;
    int64_t used, needed; /* either may be UNKNOWN */
    double time_factor;   /* what the job's QOS counts each of its minutes as */
    bool overridden;      /* an earlier QOS sets the same limit */
    bool contested;       /* the job's QOS sets it too, and may have the flag OverPartQOS, which is unknown */
};

struct caps {
    VEC_OF(struct cap);
};

/* In the order in which Slurm tests them. PARTITION may be NULL. Free the list with VEC_FREE. */
void caps_collect(struct caps *caps, const struct site *site, const struct partition *partition,
                  const struct demand *demand);
/* Whether it would stop the job even with nothing else running. */
bool cap_forbids(const struct cap *cap, const struct site *site);
bool cap_blocks(const struct cap *cap, const struct site *site);
/* An amount in the cap's unit: "8 GPUs", "1200 minutes x CPUs". */
char *cap_amount(const struct cap *cap, int64_t amount);
/* Whose limit it is, its value, its use and what the job needs. */
char *cap_describe(const struct cap *cap);
/* As in JSON: never translated. */
const char *cap_owner_name(enum cap_owner owner);

#endif
