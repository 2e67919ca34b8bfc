/* The findings that need samples. A rule must hold for a whole window before it is raised, and then stays
 * until a looser threshold clears it. Pure: no I/O and no clock. A zeroed judge is new; it owns what it
 * holds. */
#ifndef SJTOP_JUDGE_FINDINGS_LIVE_RULES_H
#define SJTOP_JUDGE_FINDINGS_LIVE_RULES_H

#include "judge/findings/codes.h"
#include "judge/findings/starved.h"
#include "model/live_series.h"
#include "util/buf.h"
#include "util/config.h"

struct latch {
    double since; /* when its condition began to hold; 0 if it does not */
    double held_s;
    bool raised;
    struct finding finding; /* as last raised */
};

struct live_judge {
    struct latch latches[RULE_COUNT];
    double judged_at, judged_s, run_s;
};

/* Starts a series whose means and marks suit CONFIG's windows. */
void live_start_series(struct live_series *series, const struct job *job, const struct config *config);
/* Replaces FINDINGS with those that hold NOW. Call it about once for each round of samples. */
void live_judge(struct live_judge *judge, const struct live_series *series, const struct job *job,
                const struct config *config, double now, struct findings *findings);
/* When watching ends: replaces FINDINGS with those that describe the run, and not just a moment of it. */
void live_conclude(const struct live_judge *judge, bool job_ended, struct findings *findings);
void live_judge_free(struct live_judge *judge);
/* Adds the findings on what is usual in a run, from a SERIES whose means are those of all of a recording. */
void live_judge_whole_run(const struct live_series *series, const struct job *job,
                          const struct config *config, struct findings *findings);

/* The rest is for the rules' own files. */

/* All that a rule may look at. */
struct live_facts {
    const struct live_series *series;
    const struct job *job;
    const struct config *config;
    double now, window_s, long_window_s;
    VEC(const struct node_series *) nodes; /* those that are not stale */
    bool whole;                            /* none is */
    struct recent_use sum;
    int64_t cpus;
    bool raised;   /* the rule's finding is up, so its clearing threshold applies */
    bool recorded; /* the means are those of a whole recording, and not of the present */
};

#define DOES_NOT_HOLD (-1.0)

/* A rule words FINDING, and returns how long its condition must have held; or it returns DOES_NOT_HOLD. */
#define X(name, code, topic, severity, needs, excused, accounting, live, ...) \
    WHERE_##live(double live_rule_##name(const struct live_facts *facts, struct finding *finding);)
JOB_FINDINGS(X)
#undef X

/* The facts NOW. The caller frees their nodes. */
struct live_facts live_facts_of(const struct live_series *series, const struct job *job,
                                const struct config *config, double now);
/* Whether some node is starved of CPU time; WORST is then the one that is most so. */
bool live_facts_is_starved(const struct live_facts *facts, struct cpu_demand *worst);
/* The node of a rank that sleeps while the mean rank is at MEAN_PCT, or NULL. */
const struct node_series *live_facts_sleeping_rank(const struct live_facts *facts, double mean_pct);
/* Whether some GPUs wait at full use and near-idle power, and none works. */
bool live_facts_gpus_wait(const struct live_facts *facts);
bool live_facts_node_is_idle(const struct live_facts *facts, const struct node_series *node);
/* Whether the job moves enough data to be staging or writing a checkpoint. */
bool live_facts_is_moving_data(const struct live_facts *facts);
/* Adds "NODE: 1-3,7" to a list that stops growing, with a mark, once it is long. */
void name_parts(struct buf *list, const char *node, const int *ids, size_t count);

/* What a rule must hold for, live or in a recording. They shrink with min_runtime. */
double findings_window_s(const struct config *config);
double findings_long_window_s(const struct config *config);

#endif
