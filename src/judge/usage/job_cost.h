/* The most that a script could cost: every task of its array, running to its time limit. Pure. */
#ifndef SJTOP_JUDGE_USAGE_JOB_COST_H
#define SJTOP_JUDGE_USAGE_JOB_COST_H

#include "judge/limits/resource_request.h"
#include "util/config.h"
#include "util/units.h"
#include <math.h>

/* In resource-seconds; NAN where unknown, as without a time limit. */
struct job_cost {
    double cpu_s, gpu_s, billing_s;
    double usage_factor; /* of its QOS, which billing_s includes */
};

#define JOB_COST_UNKNOWN ((struct job_cost){NAN, NAN, NAN, NAN})

/* REQUEST as PARTITION, which may be NULL, would grant it: with its default time, whole cores and whole
 * nodes. */
struct resource_request job_cost_granted(const struct resource_request *request, const struct site *site,
                                         const struct partition *partition);
/* Raises COST to that of a GRANTED request. */
void job_cost_raise(struct job_cost *cost, const struct resource_request *granted, const struct site *site,
                    const struct partition *partition);
/* "16 CPU-hours, 40 billing hours, 1.20 EUR", translated, or NULL if it is unknown. The caller frees it. */
char *job_cost_describe(const struct job_cost *cost, const struct config *config);

/* NAN where the config has no price. */
double money_for(const struct config *config, double billing_s);
struct label format_money(const struct config *config, double billing_s);

#endif
