/* An array's tasks by a metric: which is best, which diverged, and when the rest end. All write whole lines.
 */
#ifndef SJTOP_SHOW_PAGES_RESULTS_PAGE_H
#define SJTOP_SHOW_PAGES_RESULTS_PAGE_H

#include "analysis/array_results.h"
#include "show/draw/grid.h"
#include "show/draw/page.h"

/* ENDS_AT may be UNKNOWN. */
void results_page_summary(struct page *page, const struct array_results *results, int64_t ends_at);
/* Fills an empty grid with the first ROWS. */
void results_page_grid(struct grid *grid, const struct array_results *results, size_t rows);
/* The curves of the first tasks and of the one in row SELECTED, if the screen has lines to spare. */
void results_page_curves(struct page *page, const struct array_results *results, size_t selected);

#endif
