/* Many jobs seen together: their totals, their arrays and names, and advice that suits all the runs of a
 * script. A job set owns its groups. It borrows its job store, site and config, and the job store must not
 * change meanwhile. */
#ifndef SJTOP_JUDGE_GROUPS_JOB_SET_H
#define SJTOP_JUDGE_GROUPS_JOB_SET_H

#include "judge/findings/assess.h"
#include "judge/groups/job_name.h"
#include "judge/groups/usage_totals.h"
#include "judge/sizing/sizing.h"
#include "model/job_store.h"
#include "source/slurm/filter.h"
#include "util/buf.h"

enum group_kind { GROUP_ARRAY, GROUP_NAME, GROUP_SCRIPT, GROUP_KINDS };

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
    struct usage_totals totals; /* of its chosen jobs */
    struct peak_use peak;       /* of all its jobs */
};

struct groups {
    VEC_OF(struct group *);
};

struct member {
    uint32_t groups[GROUP_KINDS]; /* an index plus one; 0 for none */
    uint32_t next[GROUP_SCRIPT];  /* the next chosen job of its array and of its name */
    bool chosen;
};

struct job_set {
    struct job_store *store;
    const struct site *site;
    const struct config *config;
    struct usage_totals totals;
    size_t chosen;
    bool many_users;
    struct member *members; /* one for each job in the job store */
    struct groups groups[GROUP_KINDS];
    struct map by_key[GROUP_KINDS];
};

/* FILTER, which may be NULL, chooses the jobs to count and show. The others still bound the advice. Its name
 * is a list of patterns. */
void job_set_build(struct job_set *set, struct job_store *store, const struct site *site,
                   const struct config *config, const struct job_filter *filter);
void job_set_free(struct job_set *set);
bool job_set_filter_takes(const struct job_filter *filter, const struct job *job);

struct group *job_set_group(const struct job_set *set, size_t index, enum group_kind kind);
/* The array or workflow that the job is shown as part of, or NULL. */
struct group *job_set_fold(const struct job_set *set, size_t index);
/* Its job is a glance at the job store, and lasts until the next call on either. */
void job_set_facts(const struct job_set *set, size_t index, struct job_facts *out);
/* FACTS is of the job at INDEX. This adds the findings on its group. */
void job_set_assess(const struct job_set *set, size_t index, const struct job_facts *facts,
                    struct assessment *out);
/* Appends the codes of those findings, between spaces, without the cost of wording them. */
void job_set_codes(const struct job_set *set, size_t index, const struct job_facts *facts, struct buf *out);
/* SUBMISSION may be NULL for what the record alone tells. */
void job_set_size(const struct job_set *set, size_t index, const struct job_facts *facts,
                  const struct submission *submission, struct sizing *out);
/* The names that leave the most of RESOURCE unused, worst first. The caller frees the list alone. */
void job_set_rank_names(const struct job_set *set, enum resource resource, struct groups *out);

bool group_is_workflow(const struct group *group, const struct config *config);
/* "123_*", a name, or a stem with a star. The caller frees it. */
char *group_title(const struct group *group);
/* Adds the findings on an array or a workflow as a whole. */
void group_judge(const struct job_set *set, const struct group *group, struct findings *out);
bool group_has_short_jobs(const struct group *group, const struct config *config);
/* Adds many-short-jobs, if it applies. */
void group_judge_length(const struct group *group, const struct config *config, struct findings *out);

/* What each job of a workflow's step should be given; UNKNOWN for what cannot be told. */
struct resources {
    int64_t cpus, mem_bytes, limit_s;
    unsigned notes; /* as in a sizing */
};

struct resources group_resources(const struct job_set *set, const struct group *group);

#endif
