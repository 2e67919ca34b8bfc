/* The dashboard's first line. */
#ifndef SJTOP_UI_HEADER_H
#define SJTOP_UI_HEADER_H

#include "show/pages/job_columns.h"
#include "ui/app.h"

/* Whose jobs these are, how many, and how fresh. */
void header_draw_totals(const struct app_setup *setup, const struct monitors *monitors, struct page *page);
/* On the rest of the line. */
void header_draw_verdict(enum severity severity, const char *note, struct page *page);
/* The job that most needs the user, and why, on the rest of the line. Returns whether there is one. */
bool header_draw_worst(const struct monitors *monitors, struct page *page);
/* One job's state and note, and perhaps its time. */
void header_draw_job(struct entry *entry, bool with_time, struct page *page);
/* That note. */
void header_job_note(struct entry *entry, struct cell *note);
/* What is wrong with Slurm, and how old the data is because of it; nothing when all is well. */
void header_draw_trouble(const struct monitors *monitors, bool above_list, struct page *page);
/* Why the list has no figures for running jobs, where the site rules them out. */
void header_draw_no_usage(const struct monitors *monitors, struct page *page);

#endif
