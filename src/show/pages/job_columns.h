/* The columns of the job list. One row of a table holds all there is to a column, for the dashboard and for
 * text. */
#ifndef SJTOP_SHOW_PAGES_JOB_COLUMNS_H
#define SJTOP_SHOW_PAGES_JOB_COLUMNS_H

#include "show/draw/page.h"
#include "show/pages/job_rows.h"

/* Compared by text, then number. A NAN number means that the row has no value. */
struct sort_key {
    double number;
    const char *text;
};

struct cell {
    bool has_state;   /* given to the column: the row shows its state elsewhere */
    const char *text; /* NULL for unknown; may point into the job or into scratch */
    enum style style;
    double pct;     /* for a column with a bar */
    bool keeps_end; /* it is cut in the middle, since names differ at their ends */
    bool spreads;   /* it may run on over the next columns */
    char scratch[128];
};

/* When a column shows, unless the user has chosen. */
enum presence {
    SHOWN_ALWAYS,
    SHOWN_IF_ROOM,
    SHOWN_WITHOUT_SECTIONS,
    SHOWN_WITH_PROGRESS,
    SHOWN_WITH_GPUS,
    SHOWN_WITH_USERS,
    SHOWN_WITH_CLUSTERS,
    SHOWN_NEVER
};

struct job_column {
    const char *name;         /* in [ui] columns and sort */
    const char *title, *help; /* N_() */
    enum presence presence;
    int least, most; /* how far it may be cut, and the most that it takes */
    int keep;        /* on a narrow screen the lowest goes first */
    enum align align;
    bool has_bar;
    void (*fill)(const struct job_row *row, int64_t now, struct cell *cell);
    struct sort_key (*sort_key)(const struct job_row *row);
};

enum { JOB_COLUMN_COUNT = 20 };
extern const struct job_column job_columns[JOB_COLUMN_COUNT];

const struct job_column *job_column_named(const char *name);
/* A sentence on a name that is no column. The caller frees it. */
char *job_column_unknown(const char *name);

/* Appends "8 done, 7 failed, 1 timed out". */
void fold_describe(const struct fold *fold, struct buf *words);
/* How far the row has got, from 0 to 100; or NAN. */
double job_row_progress(const struct job_row *row);

#endif
