/* A piece of work on a page: its tries, links, stages or rules. All write whole lines. */
#ifndef SJTOP_SHOW_PAGES_WORK_PAGE_H
#define SJTOP_SHOW_PAGES_WORK_PAGE_H

#include "analysis/work_verdict.h"
#include "show/draw/grid.h"
#include "show/draw/page.h"

void work_page_title(struct page *page, const struct work_report *report);
/* Fills an empty grid with a row for each part from FIRST on, COUNT at most. */
void work_page_grid(struct grid *grid, const struct work_report *report, size_t first, size_t count,
                    bool ascii);
/* Why the work is in trouble, if it is. */
void work_page_trouble(struct page *page, const struct work_report *report);
/* What changed since the try before, or a rule's advice. */
void work_page_part(struct page *page, const struct work_report *report, size_t index);
/* A rule's advice in its manager's syntax, or NULL. The caller frees it. */
char *work_page_advice(const struct work_part *part);
/* All of them. */
void work_page(struct page *page, const struct work_report *report, bool with_trouble);

#endif
