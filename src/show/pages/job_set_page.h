/* Many jobs on a page, in parts that the text report and the History screen share. All write whole lines. */
#ifndef SJTOP_SHOW_PAGES_JOB_SET_PAGE_H
#define SJTOP_SHOW_PAGES_JOB_SET_PAGE_H

#include "judge/groups/job_set.h"
#include "show/draw/page.h"

/* How many jobs, and reserved against used. */
void job_set_page_totals(struct page *page, const struct usage_totals *totals);
void job_set_page_counts(struct page *page, const struct usage_totals *totals);

/* The jobs to list, newest first: indexes into the job store, where an array's or workflow's last job stands
 * for all. The caller frees the list. */
struct job_set_rows {
    VEC_OF(uint32_t);
    bool folded;
};

void job_set_rows_of(const struct job_set *set, struct job_set_rows *out);
void job_set_rows_of_group(const struct job_set *set, const struct group *group, struct job_set_rows *out);

/* What a row says, kept so that a large group is judged once. It owns its strings. */
struct job_set_row {
    char *id, *name, *state, *note;
    enum style state_style;
    enum severity severity;
    int64_t end, elapsed_s;
    double cpu_pct, mem_pct, core_s;
};

void job_set_row_of(const struct job_set *set, uint32_t index, bool folded, struct job_set_row *out);
void job_set_row_free(struct job_set_row *row);
void job_set_page_job_titles(struct page *page);
void job_set_page_job(struct page *page, const struct job_set_row *row);

void job_set_page_name_titles(struct page *page);
void job_set_page_name(struct page *page, const struct job_set *set, const struct group *group);

#endif
