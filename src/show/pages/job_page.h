/* One job's efficiency report, in parts that the text command and the dashboard's tab share. All write whole
 * lines. */
#ifndef SJTOP_SHOW_PAGES_JOB_PAGE_H
#define SJTOP_SHOW_PAGES_JOB_PAGE_H

#include "judge/findings/assess.h"
#include "judge/sizing/sizing.h"
#include "show/draw/page.h"

/* WITH_PLACE adds its nodes and when it ended. */
void job_page_title(struct page *page, const struct job *job, bool with_place);
/* How far a running job has got, or else its last line; nothing for any other. */
void job_page_work(struct page *page, const struct job *job, int64_t now);
/* The same, under its main metrics. */
void job_page_progress(struct page *page, const struct job *job, int64_t now);
/* The gauges, and what stretch of the job they describe. */
void job_page_gauges(struct page *page, const struct job *job, const struct assessment *assessment);
/* Nothing where there is nothing to change or to explain. */
void job_page_advice(struct page *page, const struct job_facts *facts, const struct sizing *sizing);
/* What the advice saves, and its notes. */
void job_page_reasons(struct page *page, const struct job *job, const struct sizing *sizing);
void job_page_notes(struct page *page, unsigned notes, bool has_advice);
void job_page_steps(struct page *page, const struct job *job);

/* A workflow's settings in its own language; UNKNOWN leaves one out. */
void job_page_resources(struct page *page, const char *name, int64_t cpus, int64_t mem_bytes,
                        int64_t limit_s);

#endif
