/* What `sjtop report` and `sjtop advise` know of the jobs that they were asked about. A zeroed report, with
 * its call set, is empty; it owns all else until report_free. */
#ifndef SJTOP_CLI_REPORT_H
#define SJTOP_CLI_REPORT_H

#include "analysis/analysis.h"
#include "analysis/saved_job.h"
#include "cli/command.h"
#include "source/saved/sacct_saved.h"

/* Up to this many jobs and arrays each get a full report; more get a summary. */
enum { REPORT_MAX_IN_FULL = 10 };

struct report {
    const struct invocation *call;
    struct job_filter filter;
    char *ids;
    struct job_store saved_jobs;
    struct source *source;
    struct analysis *analysis;
    struct saved_job *saved_job;  /* for a job file */
    struct invocation saved_call; /* the call, with that file's thresholds */
    bool is_saved;                /* from sacct's output */
    struct saved_outcome saved;
    bool incomplete; /* something was lost, and said so: the exit status is a failure */
};

/* These return an exit status, after saying what went wrong. */

/* Reads the options that choose jobs, and the first COUNT arguments as jobs. */
int report_choose(struct report *report, size_t count);
/* Each makes the analysis. SCRIPT, unless NULL, stands in for the jobs' own. */
int report_fetch(struct report *report, enum analysis_depth depth, const char *script);
int report_read_file(struct report *report, const char *path);
/* Writes a job file of the one job or array that was fetched. */
int report_save(struct report *report, const char *path);
int report_write(struct report *report);
void report_free(struct report *report);

#endif
