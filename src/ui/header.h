/* The dashboard's first line. */
#ifndef SJTOP_UI_HEADER_H
#define SJTOP_UI_HEADER_H

#include "ui/app.h"

/* Whose jobs these are, how many, and how fresh. */
void header_draw_totals(const struct app_setup *setup, const struct monitors *monitors, struct page *page);
/* One job's state, size and time. */
void header_draw_job(const struct entry *entry, struct page *page);
/* What is wrong with Slurm, and how old the data is because of it; nothing when all is well. */
void header_draw_trouble(const struct monitors *monitors, struct page *page);
/* Why the list has no figures for running jobs, where the site rules them out. */
void header_draw_no_usage(const struct monitors *monitors, struct page *page);

#endif
