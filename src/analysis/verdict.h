/* All that sjtop says of one job, or of an array or workflow. Every screen, command and format gets it from
 * here. */
#ifndef SJTOP_ANALYSIS_VERDICT_H
#define SJTOP_ANALYSIS_VERDICT_H

#include "judge/groups/job_set.h"
#include "source/source.h"

/* It owns its findings and advice, and borrows its job. */
struct verdict {
    struct job_facts facts;
    struct assessment assessment;
    struct sizing sizing; /* empty outside an analysis with advice, and until that is done */
    struct strings advice;
};

/* For a job whose files someone keeps loaded, as the monitor does for its entries. */
void verdict_of_job(const struct source *source, const struct job *job, struct verdict *out);
/* Its first half, without the cost of wording. */
void verdict_facts(const struct source *source, const struct job *job, struct job_facts *out);
void verdict_free(struct verdict *verdict);

/* How loudly a screen shows a finding: only what has failed or is about to is critical there. */
enum severity finding_alarm(const struct finding *finding);

/* What a row says of a job or a group. It owns its note. */
struct row_verdict {
    char *note;              /* the loudest finding in a few words, or NULL */
    enum severity severity;  /* its alarm; waste that is small is only info */
    double cpu_pct, mem_pct; /* of a group: the mean over its CPU time, and the largest */
};

struct row_verdict row_verdict_of(const struct verdict *verdict);
/* FACTS is of the job at INDEX. */
struct row_verdict row_verdict_in_set(const struct job_set *set, size_t index, const struct job_facts *facts);
struct row_verdict row_verdict_of_group(const struct group *group, const struct config *config);
struct row_verdict row_verdict_of_totals(const struct usage_totals *totals);
/* The same for the jobs of an array or a workflow that are in no job set, and their findings as a whole. */
struct row_verdict row_verdict_of_jobs(const struct source *source, const struct jobs *jobs);
void verdict_of_jobs(const struct source *source, const struct jobs *jobs, struct findings *out);

#endif
