/* Every finding that sjtop can raise. The codes are public interface. docs/findings.md explains each. */
#ifndef SJTOP_JUDGE_FINDINGS_CODES_H
#define SJTOP_JUDGE_FINDINGS_CODES_H

#include "model/finding.h"

enum finding_topic { ABOUT_ENDING, ABOUT_CPU, ABOUT_MEMORY, ABOUT_TIME, ABOUT_GPU, ABOUT_RECORD };

/* The facts that may still be loading, and could overturn a finding. It stays silent until they are in. */
enum { NEEDS_FILES = 1, NEEDS_SITE = 2, NEEDS_BOTH = NEEDS_FILES | NEEDS_SITE };

/* What lowers a finding to info: it costs little beside a GPU, or is the nature of a shell or a notebook. */
enum { BY_GPUS = 1, BY_IDLING = 2, BY_EITHER = BY_GPUS | BY_IDLING };

/* The findings on a job. Among those of one severity, the first here is shown first.
 *
 * X(name, code, topic, severity, needs, excused, accounting, live, thresholds)
 *   severity    what samples raise it as, from a recording or live
 *   accounting  YES if judge_NAME and explain_NAME (rules.h) raise it from Slurm's figures
 *   live        NO, or live_rule_NAME (live_rules.h) raises it, and this much is kept when watching ends
 *   thresholds  its keys in [findings] */
/* clang-format off */
#define JOB_FINDINGS(X) \
    X(oom,                "oom",                MEMORY, CRITICAL, 0,           0,         YES, ALWAYS,     "") \
    X(timeout,            "timeout",            TIME,   CRITICAL, NEEDS_FILES, 0,         YES, NO,         "") \
    X(failed,             "failed",             ENDING, CRITICAL, NEEDS_FILES, 0,         YES, NO,         "") \
    X(hidden_failure,     "hidden-failure",     ENDING, CRITICAL, NEEDS_FILES, 0,         YES, NO,         "") \
    X(crashed_running,    "crashed-running",    ENDING, CRITICAL, NEEDS_FILES, BY_IDLING, YES, NO,         "window") \
    X(diverged,           "diverged",           ENDING, CRITICAL, NEEDS_FILES, BY_IDLING, YES, NO,         "") \
    X(will_time_out,      "will-time-out",      TIME,   CRITICAL, NEEDS_FILES, BY_IDLING, YES, NO,         "") \
    X(storage_full,       "storage-full",       ENDING, CRITICAL, 0,           0,         YES, NO,         "") \
    X(chain_no_progress,  "chain-no-progress",  TIME,   WARNING,  NEEDS_FILES, 0,         YES, NO,         "") \
    X(chain_too_short,    "chain-too-short",    TIME,   WARNING,  NEEDS_FILES, 0,         YES, NO,         "") \
    X(gpu_fault,          "gpu-fault",          GPU,    CRITICAL, 0,           0,         NO,  ALWAYS,     "") \
    X(gpu_idle,           "gpu-idle",           GPU,    CRITICAL, NEEDS_FILES, 0,         YES, IF_USUAL,   "gpu_idle") \
    X(setup_failed,       "setup-failed",       ENDING, WARNING,  NEEDS_FILES, 0,         YES, NO,         "") \
    X(gpu_throttled,      "gpu-throttled",      GPU,    WARNING,  0,           0,         NO,  IF_USUAL,   "window") \
    X(gpu_low,            "gpu-low",            GPU,    WARNING,  NEEDS_FILES, BY_IDLING, YES, IF_USUAL,   "gpu_low") \
    X(mem_near_limit,     "mem-near-limit",     MEMORY, WARNING,  NEEDS_BOTH,  0,         YES, NEVER,      "mem_near_limit") \
    X(time_near_limit,    "time-near-limit",    TIME,   WARNING,  NEEDS_FILES, 0,         YES, NO,         "time_near_limit") \
    X(slower_than_usual,  "slower-than-usual",  TIME,   WARNING,  NEEDS_BOTH,  0,         YES, NO,         "") \
    X(cpu_starved,        "cpu-starved",        CPU,    WARNING,  0,           0,         NO,  IF_USUAL,   "cpu_starved") \
    X(nodes_idle,         "nodes-idle",         CPU,    CRITICAL, NEEDS_FILES, BY_IDLING, YES, IF_USUAL,   "nodes_idle") \
    X(cpu_serial,         "cpu-serial",         CPU,    WARNING,  NEEDS_BOTH,  BY_EITHER, YES, NO,         "cpu_low cpu_low_critical") \
    X(cores_idle,         "cores-idle",         CPU,    WARNING,  NEEDS_BOTH,  BY_EITHER, YES, IF_USUAL,   "cores_idle cores_idle_share") \
    X(cpu_low,            "cpu-low",            CPU,    WARNING,  NEEDS_BOTH,  BY_EITHER, YES, NO,         "cpu_low cpu_low_critical") \
    X(cpu_oversubscribed, "cpu-oversubscribed", CPU,    WARNING,  NEEDS_FILES, 0,         YES, IF_USUAL,   "threads_per_cpu") \
    X(imbalance,          "imbalance",          CPU,    WARNING,  NEEDS_FILES, BY_EITHER, YES, IF_USUAL,   "imbalance busiest_over_mean") \
    X(mem_low,            "mem-low",            MEMORY, WARNING,  NEEDS_BOTH,  BY_EITHER, YES, NO,         "mem_low mem_low_spare") \
    X(time_low,           "time-low",           TIME,   INFO,     NEEDS_FILES, 0,         YES, NO,         "time_low") \
    X(unreliable,         "unreliable",         RECORD, INFO,     NEEDS_FILES, 0,         YES, NO,         "") \
    X(hyperthreads,       "hyperthreads",       RECORD, INFO,     NEEDS_BOTH,  0,         YES, NO,         "cpu_low") \
    X(maybe_hung,         "maybe-hung",         CPU,    WARNING,  NEEDS_FILES, BY_IDLING, NO,  AT_THE_END, "long_window") \
    X(stalled,            "stalled",            CPU,    WARNING,  NEEDS_FILES, BY_IDLING, NO,  AT_THE_END, "long_window") \
    X(io_wait,            "io-wait",            CPU,    WARNING,  NEEDS_FILES, BY_IDLING, NO,  IF_USUAL,   "io_wait") \
    X(many_short_jobs,    "many-short-jobs",    RECORD, WARNING,  0,           0,         NO,  NO,         "many_short_jobs short_job")
/* clang-format on */

/* For the columns that say whether a rule exists: WHERE_##accounting(text) is the text, or nothing. */
#define WHERE_NO(...)
#define WHERE_YES(...) __VA_ARGS__
#define WHERE_NEVER WHERE_YES
#define WHERE_IF_USUAL WHERE_YES
#define WHERE_AT_THE_END WHERE_YES
#define WHERE_ALWAYS WHERE_YES

enum rule {
#define X(name, ...) RULE_##name,
    JOB_FINDINGS(X)
#undef X
        RULE_COUNT
};

struct finding_kind {
    const char *code;
    enum finding_topic topic;
    enum severity severity;
    unsigned needs, excused;
};

extern const struct finding_kind finding_kinds[RULE_COUNT];

/* RULE_COUNT for a code that is not about a job. */
enum rule rule_of_code(const char *code);
/* Appends a finding of the table's severity, with no words yet. */
struct finding *findings_raise(struct findings *list, enum rule rule);
/* NULL, or a sentence on the first item of LIST that is no code, with the nearest. The caller frees it. */
char *finding_codes_check(const char *list);

#endif
