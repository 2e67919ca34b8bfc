/* A job's script as it ran, against the file as it is now. */
#ifndef SJTOP_SHOW_PAGES_SCRIPT_PAGE_H
#define SJTOP_SHOW_PAGES_SCRIPT_PAGE_H

#include "model/job.h"
#include "show/draw/page.h"
#include "show/export/json.h"

/* How JOB's file differs from the script as SUBMITTED. Draws nothing, and returns false, if it is the same or
 * unknown. JOB comes from archive_load_with_file, or has had its files loaded. */
bool script_page_changes(struct page *page, const struct job *job, const char *submitted);
/* For a report: the script as it ran, and the changes, if the archive shows that there are any. */
void script_page_report(struct page *page, const struct job *job);
/* The "submission" key. */
void script_page_json(struct json *json, const struct job *job);

#endif
