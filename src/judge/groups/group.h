/* An array, a workflow or the runs of a script, judged as a whole. A group adds up its jobs as they come, and
 * keeps none. */
#ifndef SJTOP_JUDGE_GROUPS_GROUP_H
#define SJTOP_JUDGE_GROUPS_GROUP_H

#include "judge/findings/assess.h"
#include "judge/groups/job_name.h"
#include "judge/groups/usage_totals.h"
#include "judge/sizing/sizing.h"

enum group_kind { GROUP_ARRAY, GROUP_NAME, GROUP_SCRIPT, GROUP_KINDS };

enum { GROUP_COUNTED_RULES = 11 };

#define NO_JOB UINT32_MAX

struct group {
    enum group_kind kind;
    enum engine engine;
    bool mixed_names, mixed_requests;
    int32_t cpus; /* of its first job */
    int64_t mem_bytes;
    const char *user; /* borrowed from the job store */
    const char *name; /* of its first job, and interned */
    char *key;
    uint32_t base;        /* an array's number */
    uint32_t first, last; /* of its chosen jobs, in the job store */
    uint32_t example;     /* the job whose request stands for all */
    int example_rank;
    struct context example_context;
    struct shape example_shape;
    unsigned waits_for; /* as in its jobs' facts */
    bool example_has_gpus, example_fills_cores;
    VEC(struct cause_count {
        char *words;
        uint32_t jobs;
    })
    causes;             /* that the logs of its failed jobs show */
    double max_mem_pct; /* 0 if none was measured */
    struct {
        uint32_t jobs;
        enum severity worst;
    } raised[GROUP_COUNTED_RULES];
    struct usage_totals totals; /* of its chosen jobs */
    struct peak_use peak;       /* of all its jobs */
};

/* Counts a job that is shown, which INDEX names. The caller adds it to the peak, as it does jobs that are
 * not. */
void group_add(struct group *group, uint32_t index, const struct job_facts *facts);

/* Frees what that gathered. */
void group_clear(struct group *group);

bool group_is_workflow(const struct group *group, const struct config *config);
/* "123_*", a name, or a stem with a star. The caller frees it. */
char *group_title(const struct group *group);
/* Adds the findings on an array or a workflow as a whole. */
void group_judge(const struct group *group, const struct config *config, struct findings *out);
bool group_has_short_jobs(const struct group *group, const struct config *config);
/* Adds many-short-jobs, if it applies. */
void group_judge_length(const struct group *group, const struct config *config, struct findings *out);

/* What each job of a workflow's step should be given; UNKNOWN for what cannot be told. */
struct resources {
    int64_t cpus, mem_bytes, limit_s;
    unsigned notes; /* as in a sizing */
};

struct resources group_resources(const struct group *group, const struct job_facts *example,
                                 const struct site *site);

#endif
