/* The keys that act on jobs: each change is confirmed in words that name what it will hit, then run in the
 * background. */
#ifndef SJTOP_UI_JOB_ACTIONS_H
#define SJTOP_UI_JOB_ACTIONS_H

#include "ui/app.h"

struct job_actions;

struct job_actions *job_actions_new(struct app *app);
/* Waits a moment for a change that was confirmed, so that quitting at once does not lose it. */
void job_actions_free(struct job_actions *actions);
/* ACTION is ACTION_CANCEL or one after it that changes a job. NODE, which may be NULL, is where a shell goes.
 * Neither is kept. */
void job_actions_begin(struct job_actions *actions, int action, const struct entries *targets,
                       const char *node);

#endif
