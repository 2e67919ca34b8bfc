/* The rows of the job list: filtered, with arrays folded, and sorted. They point into the monitor's entries,
 * so they hold only until its revision changes. */
#ifndef SJTOP_SHOW_PAGES_JOB_ROWS_H
#define SJTOP_SHOW_PAGES_JOB_ROWS_H

#include "analysis/verdict.h"
#include "monitor/monitor.h"

struct job_column;

/* An array's entries, as one row shows them. */
struct fold {
    struct entries members;
    int64_t counts[STATE_COUNT];
    struct row_verdict verdict;
    bool open;
};

struct job_row {
    struct entry *entry; /* of a fold: the member that most needs a look */
    struct fold *fold;   /* NULL for one job */
    bool nested;         /* a task under its array's row */
};

struct array_ids {
    VEC_OF(uint32_t);
};

struct row_options {
    const struct source *source;
    const char *filter; /* words that must each occur in a job's id, name, user, state, ...; may be NULL */
    const struct job_column *sort; /* NULL: what needs a look first */
    bool reverse;
    bool active_only;
    int64_t ended_since;
    bool flat;                    /* a row for each entry, and no folds */
    const struct array_ids *open; /* the arrays whose tasks are listed too; may be NULL */
};

struct job_rows {
    VEC_OF(struct job_row);
};

/* Replaces what ROWS held. */
void job_rows_build(struct job_rows *rows, const struct entries *entries, const struct row_options *options);
void job_rows_free(struct job_rows *rows);
bool entry_matches(const struct entry *entry, const struct strings *words);

/* An array's row speaks for the whole, unless a task that runs or waits is in worse trouble. */
enum severity job_row_severity(const struct job_row *row);
const char *job_row_note(const struct job_row *row);

#endif
