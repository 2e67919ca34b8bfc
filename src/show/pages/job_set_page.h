/* Many jobs on a page, in parts that the text report and the History screen share. All write whole lines. */
#ifndef SJTOP_SHOW_PAGES_JOB_SET_PAGE_H
#define SJTOP_SHOW_PAGES_JOB_SET_PAGE_H

#include "judge/groups/job_set.h"
#include "show/draw/page.h"

/* How many jobs, and reserved against used. */
void survey_page_totals(struct page *page, const struct tally *tally);
void survey_page_counts(struct page *page, const struct tally *tally);

/* The jobs to list, newest first: indexes into the ledger, where an array's or workflow's last job stands for
 * all. The caller frees the list. */
struct survey_rows {
    VEC_OF(uint32_t);
    bool folded;
};

void survey_rows_of(const struct survey *survey, struct survey_rows *out);
void survey_rows_of_group(const struct survey *survey, const struct group *group, struct survey_rows *out);

/* What a row says, kept so that a large group is judged once. It owns its strings. */
struct survey_row {
    char *id, *name, *state, *note;
    enum style state_style;
    enum severity severity;
    int64_t end, elapsed_s;
    double cpu_pct, mem_pct, core_s;
};

void survey_row_of(const struct survey *survey, uint32_t index, bool folded, struct survey_row *out);
void survey_row_free(struct survey_row *row);
void survey_page_job_titles(struct page *page);
void survey_page_job(struct page *page, const struct survey_row *row);

void survey_page_name_titles(struct page *page);
void survey_page_name(struct page *page, const struct survey *survey, const struct group *group);

#endif
