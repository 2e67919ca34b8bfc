/* The selected row of the job list in more words: its verdict, its gauges and the end of its log, as far as
 * the page has room. */
#ifndef SJTOP_SHOW_PAGES_JOB_PREVIEW_H
#define SJTOP_SHOW_PAGES_JOB_PREVIEW_H

#include "show/pages/job_columns.h"
#include "source/logs/log_window.h"

enum { JOB_PREVIEW_MIN_LINES = 3 };

/* PAGE is empty and has a height. LOG, the end of the log of ROW's job, may be NULL. */
void job_preview_draw(const struct job_row *row, int64_t now, const struct log_window *log,
                      struct page *page);

#endif
