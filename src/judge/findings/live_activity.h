/* What a running job is doing now, in a word and a sentence. Pure. */
#ifndef SJTOP_JUDGE_FINDINGS_LIVE_ACTIVITY_H
#define SJTOP_JUDGE_FINDINGS_LIVE_ACTIVITY_H

#include "model/job.h"
#include "model/live_series.h"
#include "util/config.h"

struct activity {
    /* Public: computing, waiting-for-cpu, waiting-for-storage, waiting-for-rank, asleep or unknown. */
    const char *name;
    char *sentence; /* translated, and never NULL; the caller frees it */
};

struct activity activity_of(const struct live_series *series, const struct job *job,
                            const struct config *config, double now);

#endif
