/* What a job's partition allows and charges. Plain data; a limit that is not known is UNLIMITED. */
#ifndef SJTOP_ADVICE_CEILING_H
#define SJTOP_ADVICE_CEILING_H

#include "advice/sizing.h"

struct ceiling {
    int64_t limit_s, node_bytes, cpu_bytes, node_cpus;
    int64_t min_nodes;
};

/* SITE may be NULL in both. */
void ceiling_of(const struct job *job, const struct site *site, struct ceiling *out);
/* The percentage by which AFTER is billed less than the job, or NAN where the site has no weights. */
double ceiling_saved_bill(const struct job *job, const struct site *site, const struct shape *after);

#endif
