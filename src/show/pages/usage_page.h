/* A usage report, laid out. Its tables and sentences serve the HTML page too. The caller frees the sentences.
 */
#ifndef SJTOP_SHOW_PAGES_USAGE_PAGE_H
#define SJTOP_SHOW_PAGES_USAGE_PAGE_H

#include "analysis/usage_report.h"
#include "show/draw/grid.h"

/* Draws a grid, and leaves it empty. */
typedef void grid_drawer(void *context, struct grid *grid, struct page *page);

/* At any stage of the report. DRAW_MEMBERS, for the table of users, may be NULL. */
void usage_page(struct page *page, const struct usage_report *report, grid_drawer *draw_members,
                void *context);

/* "6200 of 10000 used, 800 committed, 3000 left. At the recent pace ..." */
char *usage_balance_text(const struct usage_report *report, const struct balance *balance);
/* "Account physics: CPU-hours" */
char *usage_balance_title(const struct balance *balance);
char *usage_share_text(const struct share *share);
char *usage_saving_text(const struct usage_report *report, const struct saving *saving);
/* What stands in for an empty list of budgets, translated and not to be freed; or NULL. */
const char *usage_without_budgets(const struct usage_report *report);
/* "Use from 2025-06-01 to 2025-07-01" */
char *usage_span_title(const struct usage_report *report);
void usage_member_grid(struct grid *grid, const struct usage_report *report);
void usage_week_grid(struct grid *grid, const struct usage_report *report);
/* What the two tables' titles mean; not to be freed. */
const char *usage_legend(void);
struct label format_day(int64_t epoch);

#endif
