/* A job's figures and findings, computed once for every screen and format. Pure: no I/O and no clock. */
#ifndef SJTOP_ADVICE_ASSESS_H
#define SJTOP_ADVICE_ASSESS_H

#include "model/job.h"
#include "util/config.h"

struct site;

struct efficiency {
    double cpu_pct, mem_pct, time_pct, gpu_pct;
    int64_t mem_used_bytes;
};

struct assessment {
    struct efficiency figures;
    struct findings findings; /* worst first, without those that the config ignores */
};

/* SITE, what is known of the cluster, may be NULL. The caller frees OUT. */
void assess_job(const struct job *job, const struct site *site, const struct config *config,
                struct assessment *out);
void assessment_free(struct assessment *assessment);

#endif
