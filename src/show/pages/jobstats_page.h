/* What Jobstats adds to a job's report. */
#ifndef SJTOP_SHOW_PAGES_JOBSTATS_PAGE_H
#define SJTOP_SHOW_PAGES_JOBSTATS_PAGE_H

#include "judge/findings/efficiency.h"
#include "show/draw/page.h"
#include "show/export/json.h"

/* Names the figures that are its, and lists the nodes and GPUs where there are several. */
void jobstats_page(struct page *page, const struct job *job, const struct efficiency *figures);
/* The key "jobstats". */
void jobstats_json(struct json *json, const struct job *job, const struct efficiency *figures);

#endif
