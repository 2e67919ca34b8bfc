/* An array's tasks by a metric: which is best, which diverged, and when the rest end. All write whole lines.
 */
#ifndef SJTOP_SHOW_PAGES_RESULTS_PAGE_H
#define SJTOP_SHOW_PAGES_RESULTS_PAGE_H

#include "analysis/array_results.h"
#include "show/draw/page.h"

/* ENDS_AT may be UNKNOWN. */
void results_page_summary(struct page *page, const struct array_results *results, int64_t ends_at);
/* A line of titles, and up to ROWS rows from FROM on. */
void results_page_table(struct page *page, const struct array_results *results, size_t from, size_t rows);

#endif
