/* One report for all of an array or a workflow, in parts that write whole lines. */
#ifndef SJTOP_SHOW_PAGES_ARRAY_PAGE_H
#define SJTOP_SHOW_PAGES_ARRAY_PAGE_H

#include "judge/groups/array_summary.h"
#include "show/draw/page.h"

/* All that the report says. It owns its summary and findings, and borrows the rest. */
struct array_report {
    const struct job_set *set;
    const struct group *group;
    struct array_summary summary;
    struct findings findings;
    struct sizing sizing;       /* for an array */
    struct resources resources; /* for a workflow */
};

void array_report_of(const struct job_set *set, const struct group *group, struct array_report *out);
/* Works out its advice again, after more of the job set's site has arrived. */
void array_report_size(struct array_report *report);
bool array_report_advises(const struct array_report *report);
void array_report_free(struct array_report *report);

/* The title, the counts and the histograms. */
void array_page_top(struct page *page, const struct array_report *report);
/* These two are one line each, and have no heading. */
void array_page_cause(struct page *page, const struct failure_cause *cause);
void array_page_outlier(struct page *page, const struct array_report *report, const struct outlier *outlier);
/* The tasks to redo, the findings and the advice. */
void array_page_bottom(struct page *page, const struct array_report *report);
/* All of it. */
void array_page(struct page *page, const struct array_report *report);

#endif
