/* What a recording adds to the judgement of a job: its true figures, and findings on the whole run. Pure. */
#ifndef SJTOP_JUDGE_FINDINGS_RECORDED_H
#define SJTOP_JUDGE_FINDINGS_RECORDED_H

#include "model/job.h"
#include "source/recording/recording_summary.h"
#include "util/config.h"

/* What SUMMARY, which may be NULL, says of JOB; NULL if nothing. The caller frees it. */
struct observed *recorded_observed(const struct job *job, const struct recording_summary *summary,
                                   const struct config *config);
/* Takes SEEN, which may be NULL, into job->observed. What a live probe says of the present is kept. */
void recorded_take(struct job *job, struct observed *seen);

enum core_verdict {
    CORE_WORKS,
    CORE_IDLE_LATELY, /* over the summary's last hours, but not over all of it */
    CORE_IDLE,
};

/* A hyperthread whose sibling works is not idle. */
enum core_verdict recorded_core_verdict(const struct recorded_node *node, size_t core,
                                        const struct config *config);
/* Translated; "" for a core that works. */
const char *core_verdict_words(enum core_verdict verdict);
size_t recorded_idle_cores(const struct recorded_node *node, const struct config *config);
/* The limit on the recorded nodes' memory, from their cgroups or else from the allocation; NAN if unknown. */
double recorded_mem_limit(const struct recording_summary *summary, const struct job *job);

#endif
