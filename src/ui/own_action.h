/* Runs the config's [action NAME] on a job. */
#ifndef SJTOP_UI_OWN_ACTION_H
#define SJTOP_UI_OWN_ACTION_H

#include "ui/app.h"

/* Set app, and zero the rest. */
struct own_action {
    struct app *app;
    const struct config_rule *rule;
    struct strings argv;
    struct child *child;
    struct buf output;
};

/* ID is JOB's, or its array's where that is selected. */
void own_action_begin(struct own_action *action, const struct config_rule *rule, const struct job *job,
                      const char *id, const char *node);
/* A command that still runs is left to end by itself. */
void own_action_end(struct own_action *action);

#endif
