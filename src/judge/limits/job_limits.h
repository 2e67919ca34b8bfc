/* The limits of accounts and QOS that bear on one request, counted as Slurm's acct_policy.c counts them.
 * Pure. A limit borrows from the site. Sentences are translated, and the caller's to free. */
#ifndef SJTOP_JUDGE_LIMITS_JOB_LIMITS_H
#define SJTOP_JUDGE_LIMITS_JOB_LIMITS_H

#include "judge/limits/resource_request.h"
#include "model/queue_info.h"

enum limit_owner { OWNER_PARTITION_QOS, OWNER_QOS, OWNER_USER, OWNER_ACCOUNT, OWNER_PARENT };
enum limit_scope { SCOPE_JOB, SCOPE_NODE, SCOPE_USER, SCOPE_ACCOUNT, SCOPE_ALL };
enum limit_measure {
    MEASURE_AMOUNT,
    MEASURE_LEAST,
    MEASURE_RUNNING_JOBS,
    MEASURE_QUEUED_JOBS,
    MEASURE_TIME,   /* minutes of one job; of a resource, times its amount */
    MEASURE_BOOKED, /* those minutes that running jobs have left */
    MEASURE_BUDGET, /* those minutes that were ever used, less decay */
};

struct job_limit {
    const struct holder *holder;
    const struct limit *limit; /* take its value and use from here, not from there */
    const char *partition;
    enum limit_owner owner;
    enum limit_scope scope;
    enum limit_measure measure;
    int64_t value;
    int64_t used, needed; /* either may be UNKNOWN */
    int64_t booked;       /* of a budget, what running jobs could still spend; else 0 */
    double time_factor;   /* what the job's QOS counts each of its minutes as */
    bool overridden;      /* an earlier QOS sets the same limit */
    bool contested;       /* the job's QOS sets it too, and may have the flag OverPartQOS, which is unknown */
};

struct job_limits {
    VEC_OF(struct job_limit);
};

/* In the order in which Slurm tests them, against what the job would be given. PARTITION may be NULL. Free
 * the list with VEC_FREE. */
void job_limits_collect(struct job_limits *job_limits, const struct site *site,
                        const struct partition *partition, const struct resource_request *request);
/* Whether it would stop the job even with nothing else running. */
bool job_limit_forbids(const struct job_limit *job_limit, const struct site *site);
bool job_limit_blocks(const struct job_limit *job_limit, const struct site *site);
/* An amount in the limit's unit: "8 GPUs", "1200 minutes x CPUs". */
char *job_limit_amount(const struct job_limit *job_limit, int64_t amount);
/* Whose limit it is, its value, its use and what the job needs. */
char *job_limit_describe(const struct job_limit *job_limit);
/* As in JSON: never translated. */
const char *limit_owner_name(enum limit_owner owner);

/* Fills in the account and the QOS that Slurm would choose, where they are known. Gives the association as
 * accounting has it, or NULL. QUEUE_INFO may be NULL. */
const struct grant *job_limits_apply_defaults(struct resource_request *request, const struct site *site,
                                              const struct partition *partition,
                                              const struct queue_info *queue_info);

#endif
