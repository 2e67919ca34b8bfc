/* What a set of jobs reserved and used in all. It starts zeroed. Plain data. */
#ifndef SJTOP_JUDGE_GROUPS_USAGE_TOTALS_H
#define SJTOP_JUDGE_GROUPS_USAGE_TOTALS_H

#include "judge/findings/rules.h"

/* In CPU-seconds, byte-seconds or GPU-seconds. */
struct spending {
    double reserved;
    double measured; /* the part of that whose use is known */
    double used;
    double above_peak; /* of the rest, what lay above a peak, and so was surely unused */
    int64_t unknown;   /* jobs that do not tell what they reserved */
};

enum resource { RESOURCE_CPU, RESOURCE_MEM, RESOURCE_GPU, RESOURCE_COUNT };

struct usage_totals {
    int64_t jobs; /* a range of tasks counts as many, a requeued job once */
    int64_t completed, failed, unfinished;
    int64_t brief; /* completed within [findings] short_job */
    int64_t stale; /* left out of the spending */
    double elapsed_s;
    struct spending spent[RESOURCE_COUNT];
    enum severity worst;
};

void usage_totals_add(struct usage_totals *totals, const struct job_facts *facts);
/* These give NAN where nothing was measured. */
double spending_reserved(const struct spending *spending);
double spending_pct(const struct spending *spending);
double spending_unused(const struct spending *spending);

#endif
