/* The inside of a live session, for the files of monitor/live*. */
#ifndef SJTOP_MONITOR_LIVE_SESSION_H
#define SJTOP_MONITOR_LIVE_SESSION_H

#include "analysis/verdict.h"
#include "judge/findings/live_rules.h"
#include "monitor/live.h"
#include "source/logs/log_window.h"
#include "source/recording/load.h"
#include "source/recording/recording_writer.h"
#include "source/site_watch.h"
#include "source/slurm/probe.h"

/* How long a step may wait to learn whether the job has the memory for it: enough for a slow sacct and
 * then sstat. */
enum { SSTAT_TIMEOUT_MS = 10000 };

enum probe_level { LEVEL_ALL_NODES, LEVEL_ONE_NODE, LEVEL_OUTSIDE };

/* How the session gets its samples. */
struct probe_fallback {
    enum probe_level level;
    struct probe *step;
    struct probe *patch; /* for nodes that the step has lost */
    bool *served;        /* by node: the step has sent a sample lately */
    size_t step_node;    /* on LEVEL_ONE_NODE */
    int64_t step_nodes, patch_nodes;
    char *reason;         /* why it is not on the first level */
    const char *question; /* what it waits for the user to agree to */
    bool agreed, agreed_to_old_slurm, old_slurm, sampled;
    int failures, patches;
    int64_t started_ms, retry_ms, patch_ms;
    int64_t lost_at; /* when the step ended: the job must be seen to run after that */
};

struct live {
    struct monitor *monitor;
    struct entry *entry;
    const struct live_snapshot *saved; /* what it shows instead, or NULL */
    int views;
    int64_t opened_ms, closed_ms, judged_ms;
    int64_t run_start; /* tells a requeued job's runs apart */
    size_t node;
    enum live_detail detail;
    struct live_series series;
    struct live_judge judge;
    struct probe_fallback fallback;
    struct timer tick, round;
    size_t heard;    /* nodes that have sent a sample */
    size_t in_round; /* samples since the round began */

    struct verdict verdict;
    uint32_t assessed_revision;

    struct site_watch settings; /* asked for only where it matters which memory figure is enforced */
    bool asks_settings;
    struct recording_writer *writer;
    struct recording_loader *loader;
    struct log_window logs[2]; /* stdout and stderr */
    int64_t log_checked_ms;
    bool wrote; /* the job may have, since then */
    struct site_watch loads;
    bool shows_loads;
    int64_t sstat_at; /* the last reading that is in the graphs */
    double sstat_cpu_s;
};

double live_now(void);
void live_take_sample(struct live *live, const struct sample *sample);
struct probe_order live_order(const struct live *live);

/* Starts, replaces or stops steps as the job and the user require. */
void probe_fallback_start(struct live *live);
void probe_fallback_stop(struct live *live);

/* What can be learnt from the login node. */
void outside_start(struct live *live);
void outside_update(struct live *live);
void outside_stop(struct live *live);
/* The memory of the running steps by sstat, or UNKNOWN. */
int64_t outside_memory(const struct job *job);

#endif
