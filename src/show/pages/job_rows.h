/* The rows of the job list: filtered, with arrays folded, and sorted. They point into the monitor's entries,
 * so they hold only until its revision changes. */
#ifndef SJTOP_SHOW_PAGES_JOB_ROWS_H
#define SJTOP_SHOW_PAGES_JOB_ROWS_H

#include "analysis/work_verdict.h"
#include "monitor/monitor.h"

struct job_column;

enum section { SECTION_RUNNING, SECTION_WAITING, SECTION_ENDED, SECTION_COUNT };

/* The entries of an array or a piece of work, as one row shows them. */
struct fold {
    uint32_t key; /* the array's number, or the work's */
    char *title;  /* of a piece of work; NULL for an array */
    uint32_t id;  /* that its row shows */
    struct entries members;
    int64_t running, waiting, done, failed, timed_out, cancelled;
    int64_t ends_in_s; /* by the pace of its tasks, or UNKNOWN */
    bool dismissed;    /* it has warnings, and the user has seen them all */
    struct row_verdict verdict;
    bool open;
};

struct job_row {
    struct entry *entry; /* of a fold: the member that most needs a look */
    struct fold *fold;   /* NULL for one job */
    bool nested;         /* under its fold's row */
    uint8_t section;     /* an enum section: a fold and its jobs go where the most active of them belongs */
};

struct array_ids {
    VEC_OF(uint32_t);
};

struct row_options {
    const char *filter; /* words that must each occur in a job's id, name, user, state, ...; may be NULL */
    const char *match;  /* words for job_has_words; may be NULL */
    const struct job_column *sort; /* NULL: by section, and there what needs a look first */
    bool reverse;
    bool active_only;
    int64_t ended_since;
    bool flat;                    /* a row for each entry, and no folds */
    bool by_work;                 /* pieces of work fold too */
    const struct array_ids *open; /* the keys of the folds whose jobs are listed too; may be NULL */
};

struct job_rows {
    VEC_OF(struct job_row);
};

/* Replaces what ROWS held. */
void job_rows_build(struct job_rows *rows, const struct monitors *monitors,
                    const struct row_options *options);
void job_rows_free(struct job_rows *rows);
/* Whether each of WORDS is in its id, name, state, NOTE or the like. */
bool job_matches(const struct job *job, const char *note, const struct strings *words);

/* An array's row speaks for the whole, unless a task that runs or waits is in worse trouble. */
enum severity job_row_severity(const struct job_row *row);
/* Whether its warning was dismissed, which makes its severity none. */
bool job_row_is_dismissed(const struct job_row *row);
const char *job_row_note(const struct job_row *row);

/* The key of the fold that ENTRY would be in, or 0. */
uint32_t entry_fold_key(const struct entry *entry, bool by_work);

#endif
