/* Lays the job list's columns out for a width, and draws its rows. */
#ifndef SJTOP_SHOW_PAGES_JOB_TABLE_H
#define SJTOP_SHOW_PAGES_JOB_TABLE_H

#include "show/pages/job_columns.h"

struct placed_column {
    const struct job_column *column;
    bool optional; /* shown only where there is room */
    int wanted;    /* the widest cell so far, so that scrolling does not shake the layout */
    int spread;    /* the same of the cells that may run on over the next columns */
    int width, bar;
};

struct job_table {
    struct placed_column placed[JOB_COLUMN_COUNT];
    size_t count;
    int gap;
    bool chosen, has_gpus, has_users, has_progress;
    bool has_sections; /* whose titles give the state; for its owner to set */
};

/* NAMES are the columns in order, between commas or spaces, or "" to choose by the room. Returns NULL, or a
 * sentence on a name that is not a column, which the caller frees. */
char *job_table_init(struct job_table *table, const char *names, bool several_users, bool several_clusters);
/* Widens the columns for these rows. */
void job_table_measure(struct job_table *table, const struct job_row *rows, size_t count, int64_t now);
/* A page for printing gets every column whole. */
void job_table_fit(struct job_table *table, const struct page *page);
void job_table_draw_titles(const struct job_table *table, const struct row_options *options,
                           struct page *page);
void job_table_draw_row(const struct job_table *table, const struct job_row *row, bool tagged, int64_t now,
                        struct page *page);

#endif
