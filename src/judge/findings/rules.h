/* The rules that judge a job by Slurm's figures. Judging is apart from wording, so that a million jobs can be
 * counted without writing a sentence. */
#ifndef SJTOP_JUDGE_FINDINGS_RULES_H
#define SJTOP_JUDGE_FINDINGS_RULES_H

#include "judge/findings/codes.h"
#include "judge/findings/context.h"
#include "judge/findings/efficiency.h"
#include "util/config.h"

/* How a job ended. Every count of failures, every list of tasks to redo and every event goes by this. */
enum ending {
    ENDING_NONE,    /* it waits, runs, or runs again */
    ENDING_UNKNOWN, /* it has left the queue, and Slurm does not say how */
    ENDING_DONE,
    ENDING_CANCELLED,
    ENDING_FAILED, /* any other state, or COMPLETED with a step that failed or was killed for memory */
};

/* All that a rule may look at. It owns nothing. */
struct job_facts {
    const struct job *job;
    const struct config *config;
    const struct storage *storage; /* may be NULL */
    struct efficiency figures;
    struct context context;
    enum ending ending;
    unsigned waits_for;           /* the NEEDS_ of the findings that are silent for now */
    uint8_t verdicts[RULE_COUNT]; /* severities */
};

/* explain_ fills in the message and the brief of a finding that judge_ raised. */
#define X(name, code, topic, level, needs, excused, accounting, ...) \
    WHERE_##accounting(enum severity judge_##name(const struct job_facts *facts); \
                       void explain_##name(const struct job_facts *facts, struct finding *finding);)
JOB_FINDINGS(X)
#undef X

/* Whether the job ran long enough for under-use to mean anything. */
bool facts_ran_long(const struct job_facts *facts);
/* Whether it sat with next to no CPU or GPU use, by figures that a kill cannot have spoilt. */
bool facts_looks_hung(const struct job_facts *facts);
/* The step that was killed or failed in STATE, or NULL. */
const struct step *facts_step_in(const struct job_facts *facts, enum job_state state);

/* FACTS has its figures. */
enum ending ending_of(const struct job_facts *facts);
/* Whether its work is still to be done. */
bool ending_needs_redoing(enum ending ending);

/* Whether Slurm stopped it for time, or its own --signal did. */
bool facts_hit_time_limit(const struct job_facts *facts);
/* Whether that was well before its limit, as at the end of a reservation. */
bool facts_stopped_early(const struct job_facts *facts);
/* Gives CAUSE the words of the finding `timeout`. */
void timeout_reword(const struct job_facts *facts, struct cause *cause);
/* The cause that its log shows, or NULL. */
const struct cause *facts_logged_cause(const struct job_facts *facts);
/* Says what CAUSE says. */
void finding_say_cause(struct finding *finding, const struct cause *cause);

#endif
