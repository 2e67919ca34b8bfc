/* The job list's columns and sort order: chosen from menus, and remembered between runs. What the config sets
 * wins at each start. */
#ifndef SJTOP_UI_LIST_SETTINGS_H
#define SJTOP_UI_LIST_SETTINGS_H

#include "show/pages/job_table.h"
#include "ui/app.h"

struct list_settings {
    struct app *app;
    char *columns; /* "" to choose by the room */
    struct job_table table;
    const struct job_column *sort;
    bool reverse;
    struct timer saver;
    bool changed; /* for the list to clear once it has sorted again */
};

void list_settings_load(struct list_settings *settings, struct app *app);
void list_settings_free(struct list_settings *settings);
/* Lays the columns out afresh, as after a change of user. */
void list_settings_reset_table(struct list_settings *settings);
/* COLUMN is NULL for the default order. */
void list_settings_sort(struct list_settings *settings, const struct job_column *column, bool reverse);
void list_settings_choose_columns(struct list_settings *settings);

#endif
