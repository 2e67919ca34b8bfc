/* All that sjtop says of a piece of work as a whole, from jobs that know their place in it. */
#ifndef SJTOP_ANALYSIS_WORK_VERDICT_H
#define SJTOP_ANALYSIS_WORK_VERDICT_H

#include "analysis/verdict.h"
#include "analysis/work_set.h"

/* What its row says. It starts zeroed, and owns all that it holds. */
struct work_row {
    struct job *lead; /* the job that most needs a look */
    struct row_verdict verdict;
    char *name;
    uint32_t id;
    double core_s; /* reserved by all its jobs */
    int64_t longest_s;

    int rank;
    struct work_end {
        const char *name;
        int32_t position;
    } first, last;
    const char *driver_name;
    bool has_unfinished;
};

/* VERDICT is that of JOB's own row. Returns whether JOB, which is then copied, now leads. */
bool work_row_add(struct work_row *row, const struct job *job, const struct row_verdict *verdict);
/* Words the note and the name, once all jobs are in. The note stays NULL where the lead's own says it all. */
void work_row_finish(struct work_row *row, int64_t now);
void work_row_free(struct work_row *row);
/* For the work of the job at INDEX. */
void work_row_in_set(const struct job_set *set, size_t index, int64_t now, struct work_row *out);

/* A try, a link or a stage with its tasks, or a workflow's rule. */
struct work_part {
    char *name;
    struct jobs jobs;       /* borrowed */
    const struct job *lead; /* the one of them that most needs a look */
    struct row_verdict verdict;
    int64_t running, waiting, done, failed, retried;
    struct strings awaited; /* of a stage: the names of those that it waits for */
    /* Of a rule: the most that a job used and was given, and what each should be given. */
    int64_t used_s, used_bytes;
    double used_cpus;
    struct shape given;
    struct resources advice;
};

/* It owns all but its jobs. */
struct work_report {
    struct work_row row;
    struct verdict verdict; /* of the row's lead */
    VEC(struct work_part) parts;
};

/* JOBS, at least one, must outlive it. */
void work_report_of(const struct source *source, const struct jobs *jobs, int64_t now,
                    struct work_report *out);
void work_report_free(struct work_report *report);

#endif
