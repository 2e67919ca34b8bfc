/* The lines under the job list: what the selected row's few words stand for, and how old its figures are. */
#ifndef SJTOP_SHOW_PAGES_JOB_CAPTION_H
#define SJTOP_SHOW_PAGES_JOB_CAPTION_H

#include "show/pages/job_columns.h"

enum { JOB_CAPTION_LINES = 3 };

/* Draws as much as the page has room for. */
void job_caption_draw(const struct job_row *row, const struct list_context *context, struct page *page);

#endif
