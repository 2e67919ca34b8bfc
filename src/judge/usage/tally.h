/* What jobs spent within a stretch of time, by member and by week, counted as sreport counts it. Pure. A
 * tally adds up its jobs as they come, keeps none, and owns all that it holds. */
#ifndef SJTOP_JUDGE_USAGE_TALLY_H
#define SJTOP_JUDGE_USAGE_TALLY_H

#include "judge/groups/usage_totals.h"
#include "util/map.h"

/* In resource-seconds. Only the part of a job that lies within the stretch counts. */
struct usage_sums {
    int64_t jobs, failed_jobs; /* each run, in the week in which it ended */
    struct spending cpu, gpu;
    double billing_s;
    double failed_cpu_s, failed_gpu_s, failed_billing_s;
    double energy_j; /* 0 where none is measured */
};

struct usage_week {
    int64_t start; /* Monday at midnight */
    struct usage_sums sums;
};

struct usage_weeks {
    VEC_OF(struct usage_week);
};

/* A user in one account. */
struct usage_member {
    char *key, *user, *account;
    struct usage_sums sums;
    struct usage_weeks weeks; /* those with jobs */
};

struct tally {
    int64_t since, until;
    struct usage_sums sums;
    struct usage_weeks weeks;
    VEC(struct usage_member *) members;
    struct map by_key;
    int64_t stale; /* jobs that accounting takes to be running still, long past their limit */
    bool many_accounts;
};

void tally_init(struct tally *tally, int64_t since, int64_t until);
/* Returns the job's own part, which has no job if it did not run then. */
struct usage_sums tally_add(struct tally *tally, const struct job_facts *facts, int64_t now);
/* Puts the members in order, the dearest first, and their weeks; drops the weeks before the first job. */
void tally_end(struct tally *tally);
void tally_free(struct tally *tally);
/* The resource-seconds that were used, or NAN where some were reserved and none measured. */
double spending_used(const struct spending *spending);

#endif
