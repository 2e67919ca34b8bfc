/* Many jobs seen together: their totals, their arrays and names, and advice that suits all the runs of a
 * script. A job set owns its groups. It borrows its job store, site and config, and the job store must not
 * change meanwhile. */
#ifndef SJTOP_JUDGE_GROUPS_JOB_SET_H
#define SJTOP_JUDGE_GROUPS_JOB_SET_H

#include "judge/findings/assess.h"
#include "judge/groups/group.h"
#include "judge/groups/job_name.h"
#include "judge/groups/usage_totals.h"
#include "judge/sizing/sizing.h"
#include "model/job_store.h"
#include "source/slurm/filter.h"
#include "util/buf.h"

struct numbers {
    VEC_OF(uint32_t);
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
    int64_t runs_since;
    bool many_users;
    bool runs_missing; /* other runs could not be fetched, so nothing is cut */
    struct work_place
        *places; /* for each job in the job store, then each relative; NULL if they know theirs */
    size_t place_count;
    const struct jobs *relatives;
    struct member *members; /* one for each job in the job store */
    struct groups groups[GROUP_KINDS];
    struct map by_key[GROUP_KINDS];
};

struct job_choice {
    const struct job_filter *filter; /* may be NULL; its name is a list of patterns */
    size_t first_other;           /* 0, or the first of the jobs that were fetched only to bound the advice */
    bool knows_work;              /* the jobs come with their places in their work */
    const struct jobs *relatives; /* NULL, or more jobs of their work, which are not counted; borrowed */
    int64_t runs_since; /* 0, or earlier runs of a script do not bound it, nor a workflow's of other days */
};

/* CHOICE, which may be NULL for all, names the jobs to count and show. The others still bound the advice. */
void job_set_build(struct job_set *set, struct job_store *store, const struct site *site,
                   const struct config *config, const struct job_choice *choice);
void job_set_free(struct job_set *set);
bool job_set_filter_takes(const struct job_filter *filter, const struct job *job);

/* The first step of job_set_build. */
void job_set_find_work(struct job_set *set, const struct job_choice *choice);
/* As job_store_view, with its place in its work. Past the job store come the relatives. */
const struct job *job_set_view(const struct job_set *set, size_t index);

struct group *job_set_group(const struct job_set *set, size_t index, enum group_kind kind);
/* Whether JOB, which is not in the set, would join one of its arrays, or one of its names. */
bool job_set_has_group_for(const struct job_set *set, const struct job *job, enum group_kind kind);
/* The array or workflow that the job is shown as part of, or NULL. */
struct group *job_set_fold(const struct job_set *set, size_t index);
/* Its job is borrowed from the job store, and lasts until the next call on either. */
void job_set_facts(const struct job_set *set, size_t index, struct job_facts *out);
/* FACTS is of the job at INDEX. This adds the findings on its group. */
void job_set_assess(const struct job_set *set, size_t index, const struct job_facts *facts,
                    struct assessment *out);
/* Appends the codes of those findings, between spaces, without the cost of wording them. */
void job_set_codes(const struct job_set *set, size_t index, const struct job_facts *facts, struct buf *out);
/* The one way to advice. */
void job_set_size(const struct job_set *set, size_t index, const struct job_facts *facts, struct sizing *out);
/* The names that leave the most of RESOURCE unused, worst first. The caller frees the list alone. */
void job_set_rank_names(const struct job_set *set, enum resource resource, struct groups *out);

/* The jobs to list, newest first: indexes into the job store, where an array's or workflow's last job stands
 * for all. The caller frees the list. */
struct job_set_rows {
    VEC_OF(uint32_t);
    bool folded;
};

void job_set_rows_of(const struct job_set *set, struct job_set_rows *out);
void job_set_rows_of_group(const struct job_set *set, const struct group *group, struct job_set_rows *out);

#endif
