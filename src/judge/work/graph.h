/* The inside of work_find, for the files that make it up: work.c builds the graph and reads the places off
 * it, links.c and workflows.c join its nodes, and chain.c judges a chain. */
#ifndef SJTOP_JUDGE_WORK_GRAPH_H
#define SJTOP_JUDGE_WORK_GRAPH_H

#include "judge/groups/job_name.h"
#include "judge/work/work.h"

/* A job with all its runs, or an array with all its tasks. Its strings are the job's. */
struct submitted_job {
    const char *name;
    char *key; /* see submitted_key */
    int64_t submit, end;
    struct submitted_job *parent; /* towards the one that stands for its work */
    struct submitted_job *next_try, *next_link;
    uint32_t owner; /* the same for the jobs of one user on one cluster */
    uint32_t base, first_run, run_count;
    uint32_t latest; /* the index of the run that stands for it */
    int32_t position;
    uint32_t tally; /* from 1, of the work that it stands for */
    uint8_t kind;   /* an enum work_kind, of the work that it stands for */
    uint8_t engine; /* an enum engine */
    bool has_key : 1, is_array : 1, started : 1, running : 1, waiting : 1, failed : 1, completed : 1,
        timed_out : 1, blocked : 1;
    bool requeues : 1, submits_itself : 1, is_singleton : 1, needs_success : 1, waits_for_unseen : 1;
    bool is_retry : 1, resumes : 1, is_crowded : 1, is_driver : 1, may_drive : 1;
};

struct work_graph {
    run_getter *get;
    void *context;
    uint32_t *runs;                 /* their indexes, by owner and number */
    VEC(struct submitted_job) jobs; /* in the same order */
    struct work_place *places;
};

struct submitted_jobs {
    VEC_OF(struct submitted_job *);
};

const struct job *graph_job(const struct work_graph *graph, const struct submitted_job *job);
struct submitted_job *graph_root(struct submitted_job *job);
void graph_join(struct submitted_job *a, struct submitted_job *b, enum work_kind kind);
/* Notes that LATER was submitted in place of EARLIER. */
void graph_join_tries(struct submitted_job *earlier, struct submitted_job *later);
int graph_compare_owners(const struct submitted_job *a, const struct submitted_job *b);
/* For qsort, of pointers to jobs. */
int graph_by_submission(const void *a, const void *b);

void join_workflows(struct work_graph *graph);
void join_links(struct work_graph *graph);
/* Fills in the places of the chain that begins with FIRST. */
void judge_chain(struct work_graph *graph, const struct submitted_job *first);

#endif
