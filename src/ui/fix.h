/* The keys that mend a job: edit its script, submit it again, or run a suggested command. Each change is
 * shown and confirmed first. */
#ifndef SJTOP_UI_FIX_H
#define SJTOP_UI_FIX_H

#include "ui/app.h"

struct fix;

struct fix *fix_new(struct app *app);
/* Waits a moment for a change that was confirmed. */
void fix_free(struct fix *fix);

/* Opens the script in $VISUAL or $EDITOR, at the line that its failure points to, and checks it on return. */
void app_edit_script(struct app *app, const struct job *job);
/* JOBS and WHOLE_ARRAY are as for resubmit_start. */
void app_resubmit(struct app *app, const struct jobs *jobs, bool whole_array);
/* For the work that ENTRY is part of: more links, the stages from the failed one on, or its last try. */
void app_resubmit_work(struct app *app, const struct entry *entry);
/* ARGV, one of Slurm's commands, is copied. */
void app_run_suggestion(struct app *app, const struct strings *argv);

#endif
