/* The page of a piece of work. */
#ifndef SJTOP_UI_VIEW_WORK_H
#define SJTOP_UI_VIEW_WORK_H

#include "ui/app.h"

/* For the work that ENTRY is part of, which it follows as it changes. */
void view_work_open(struct app *app, struct entry *entry);
/* For JOBS as they are. It takes them over. */
void view_work_open_jobs(struct app *app, struct jobs *jobs);

#endif
