/* What `sjtop report` and `sjtop advise` know of the jobs that they were asked about. A zeroed report, with
 * its call set, is empty; it owns all else until report_free. */
#ifndef SJTOP_CLI_REPORT_H
#define SJTOP_CLI_REPORT_H

#include "analysis/evidence.h"
#include "cli/command.h"
#include "judge/groups/job_set.h"
#include "model/site.h"
#include "source/saved/sacct_saved.h"

/* Up to this many jobs and arrays each get a full report; more get a summary. */
enum { REPORT_MOST_IN_FULL = 10 };

/* Evidence for a job, or for all of its array. */
struct subject {
    uint32_t index; /* in the job store */
    struct evidence evidence;
};

struct report {
    const struct invocation *call;
    struct job_filter filter;
    char *ids;
    struct job_store store;
    struct site site;
    struct job_set set;
    VEC(struct subject *) subjects;
    bool is_saved;
    struct saved_outcome saved;
    bool incomplete; /* something was lost, and said so: the exit status is a failure */
};

/* These return an exit status, after saying what went wrong. */

/* Reads the options that choose jobs, and the first COUNT arguments as jobs. */
int report_choose(struct report *report, size_t count);
/* Each fills the job store and the job set. */
int report_fetch_jobs(struct report *report);
int report_fetch_window(struct report *report);
int report_read_file(struct report *report, const char *path);
int report_write(struct report *report);

/* Asks Slurm for what could change the findings or advice, if anything could, or with ALWAYS. SCRIPT may be
 * NULL. */
void report_gather(struct report *report, const char *script, bool always);
/* NULL if none was gathered. */
const struct evidence *report_evidence(const struct report *report, size_t index);
void report_size(const struct report *report, size_t index, const struct job_facts *facts,
                 struct sizing *out);
void report_free(struct report *report);

#endif
