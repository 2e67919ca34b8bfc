/* The pieces of the live page, for the files of report/live_*. All write whole lines unless they say
 * otherwise.
 */
#ifndef SJTOP_SHOW_PAGES_LIVE_PARTS_H
#define SJTOP_SHOW_PAGES_LIVE_PARTS_H

#include "show/pages/live_page.h"

/* Where a core or node, and memory, change colour. */
enum { IDLE_PCT = 5, FULL_PCT = 90 };

/* These stay on the line. */
void live_cpu_meter(struct page *page, int width, const struct core_use *use, const char *label);
void live_mem_meter(struct page *page, int width, int64_t used, int64_t cache, int64_t limit);
/* "  LABEL VALUE", if the line has room for it; with WRAP, on the next line if not. */
void live_fact(struct page *page, bool wrap, enum style style, const char *label, const char *format, ...)
    PRINTF_LIKE(5, 6);
/* One column for a core or a node. */
void live_heat(struct page *page, double pct, bool idle);

/* The job's meters and graphs, each GRAPH_LINES high, and a line of its other figures. */
void live_totals(struct page *page, const struct live_snapshot *live, int graph_lines);
int live_totals_height(const struct live_snapshot *live, int graph_lines);
/* What sstat or the controller says, where there are no samples. */
void live_from_outside(struct page *page, const struct live_snapshot *live);

/* One node, as a line of figures and, unless LEVEL is LEVEL_NODES, its cores and GPUs. */
void live_node_block(struct page *page, const struct live_snapshot *live, const struct node_series *node,
                     enum live_level level, bool selected);
int live_node_height(const struct page *page, const struct node_series *node, enum live_level level);
/* The rest of its figures, and a row for each core with its statistics, processes and memory. */
void live_node_detail(struct page *page, const struct node_series *node);

/* A row for each node that gave the usage of its running steps; nothing if none did. */
void live_step_nodes(struct page *page, const struct job *job);

#endif
