/* What a job's partition, QOS and account allow, and what it is charged. Plain data; an upper limit that is
 * not known is UNLIMITED. */
#ifndef SJTOP_JUDGE_SIZING_SIZE_LIMITS_H
#define SJTOP_JUDGE_SIZING_SIZE_LIMITS_H

#include "judge/sizing/sizing.h"

struct size_limits {
    int64_t limit_s, node_bytes, cpu_bytes, node_cpus;
    int64_t min_nodes, min_cpus, min_bytes; /* of the whole job */
};

/* The parts of the site that a ceiling rests on. */
#define SITE_FOR_SIZING \
    (SITE_BIT(SITE_CONFIG) | SITE_BIT(SITE_PARTITIONS) | SITE_BIT(SITE_NODES) | SITE_BIT(SITE_LIMITS) | \
     SITE_BIT(SITE_QOS_RULES))

/* For another run of JOB with that SHAPE. SITE may be NULL here and below. */
void size_limits_of(const struct job *job, const struct site *site, const struct shape *shape,
                    struct size_limits *out);
/* The percentage by which AFTER is billed less than the job, or NAN where the site has no weights. */
double size_limits_saved_bill(const struct job *job, const struct site *site, const struct shape *after);

#endif
