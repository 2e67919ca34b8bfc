/* The whole job's meters, with its use over the time that has been seen. */
#ifndef SJTOP_SHOW_PAGES_LIVE_GRAPHS_H
#define SJTOP_SHOW_PAGES_LIVE_GRAPHS_H

#include "model/live_snapshot.h"
#include "show/draw/page.h"

/* Exactly LINES lines for each of the job's gauges: one has its graph beside it, more have theirs below. */
void live_graphs(struct page *page, const struct live_snapshot *live, const struct series_totals *sum,
                 int lines);
int live_gauge_count(const struct job *job);
/* "last 3m", to be freed; NULL where graphs of so many LINES show no time, or have a scale of their own. */
char *live_graphs_span(const struct page *page, const struct live_snapshot *live, int lines);
int live_meter_width(const struct page *page);

#endif
