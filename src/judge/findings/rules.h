/* The rules that judge a job by Slurm's figures. Judging is apart from wording, so that a million jobs can be
 * counted without writing a sentence. */
#ifndef SJTOP_JUDGE_FINDINGS_RULES_H
#define SJTOP_JUDGE_FINDINGS_RULES_H

#include "judge/findings/context.h"
#include "judge/findings/efficiency.h"
#include "util/config.h"

/* X(name, code). Among findings of one severity, the first here is shown first. */
#define RULES(X) \
    X(oom, "oom") \
    X(timeout, "timeout") \
    X(failed, "failed") \
    X(gpu_idle, "gpu-idle") \
    X(gpu_low, "gpu-low") \
    X(mem_near_limit, "mem-near-limit") \
    X(time_near_limit, "time-near-limit") \
    X(cpu_serial, "cpu-serial") \
    X(nodes_idle, "nodes-idle") \
    X(cores_idle, "cores-idle") \
    X(cpu_low, "cpu-low") \
    X(cpu_oversubscribed, "cpu-oversubscribed") \
    X(imbalance, "imbalance") \
    X(mem_low, "mem-low") \
    X(time_low, "time-low") \
    X(unreliable, "unreliable") \
    X(hyperthreads, "hyperthreads")

enum rule {
#define X(name, code) RULE_##name,
    RULES(X)
#undef X
        RULE_COUNT
};

/* All that a rule may look at. It owns nothing. */
struct job_facts {
    const struct job *job;
    const struct config *config;
    struct efficiency figures;
    struct context context;
    uint8_t verdicts[RULE_COUNT]; /* severities */
};

/* explain_ fills in the message and the brief of a finding that judge_ raised. */
#define X(name, code) \
    enum severity judge_##name(const struct job_facts *facts); \
    void explain_##name(const struct job_facts *facts, struct finding *finding);
RULES(X)
#undef X

/* Whether the job ran long enough for under-use to mean anything. */
bool facts_ran_long(const struct job_facts *facts);
/* Whether it sat with next to no CPU or GPU use, by figures that a kill cannot have spoilt. */
bool facts_looks_hung(const struct job_facts *facts);
/* The step that was killed or failed in STATE, or NULL. */
const struct step *facts_step_in(const struct job_facts *facts, enum job_state state);

#endif
