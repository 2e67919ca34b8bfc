/* One report for all of an array or a workflow, in parts that write whole lines. */
#ifndef SJTOP_SHOW_PAGES_ARRAY_PAGE_H
#define SJTOP_SHOW_PAGES_ARRAY_PAGE_H

#include "analysis/analysis.h"
#include "show/draw/grid.h"
#include "show/draw/page.h"

bool array_report_advises(const struct array_report *report);

/* The title, the counts and the histograms. */
void array_page_top(struct page *page, const struct array_report *report);
/* Fills an empty grid with a row for each cause of failure, and then one for each outlier; or leaves it. */
void array_page_troubles(struct grid *grid, const struct array_report *report, size_t max_causes);
/* Where the failures gather, and how many logs were left unread. */
void array_page_cause_notes(struct page *page, const struct array_summary *summary);
/* The cause of the first job of GROUP in full, under a heading; nothing where no log shows it. */
void array_page_example(struct page *page, const struct array_report *report,
                        const struct failure_group *group);
/* The tasks to redo, the findings and the advice. */
void array_page_bottom(struct page *page, const struct array_report *report);
/* All of it. */
void array_page(struct page *page, const struct array_report *report);

#endif
