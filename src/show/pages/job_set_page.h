/* Many jobs on a page, in parts that the text report and the History screen share. All write whole lines. */
#ifndef SJTOP_SHOW_PAGES_JOB_SET_PAGE_H
#define SJTOP_SHOW_PAGES_JOB_SET_PAGE_H

#include "analysis/verdict.h"
#include "show/draw/grid.h"
#include "show/draw/page.h"

/* How many jobs, and reserved against used. */
void job_set_page_totals(struct page *page, const struct usage_totals *totals);
void job_set_page_counts(struct page *page, const struct usage_totals *totals);

/* What a row says, kept so that a large group is judged once. It owns its strings. */
struct job_set_row {
    char *id, *name, *state;
    enum style state_style;
    struct row_verdict verdict;
    int64_t end, elapsed_s;
    double core_s;
};

void job_set_row_of(const struct job_set *set, uint32_t index, bool folded, struct job_set_row *out);
void job_set_row_free(struct job_set_row *row);
void job_set_page_job_titles(struct page *page);
void job_set_page_job(struct page *page, const struct job_set_row *row);

/* Fills an empty grid with the first COUNT of NAMES. */
void job_set_page_names(struct grid *grid, const struct job_set *set, const struct groups *names,
                        size_t count);

#endif
