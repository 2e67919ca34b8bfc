/* The screens that show a set of finished jobs. A set must outlive the level that shows it. */
#ifndef SJTOP_UI_HISTORY_H
#define SJTOP_UI_HISTORY_H

#include "show/pages/job_set_page.h"
#include "ui/app.h"
#include "ui/table.h"

/* The History screen on saved output. NOTE, a warning or NULL, must outlive the app. */
void history_open_saved(struct app *app, const struct job_filter *filter, const char *note);
/* The report on an array, a workflow or all the jobs of a name. */
void history_open_group(struct app *app, const struct job_set *set, const struct group *group);
/* The same for the array that TASKS are of. They are copied. */
void history_open_array(struct app *app, const struct jobs *tasks);

/* A table of a job set's jobs. A zeroed one is empty; it owns its rows and what it remembers of them. */
struct history_list {
    const struct job_set *set;
    struct job_set_rows rows;
    struct table table;
    VEC(const char *) notes; /* of the first rows, interned, once they have been searched */
    struct history_memo {
        uint32_t index;
        struct job_set_row row; /* empty while its id is NULL */
    } memos[256];
};

/* Call it once the rows are filled in. */
void history_list_show(struct history_list *list, const struct job_set *set);
/* Titles, and the rows that fit the rest of the page. */
void history_list_draw(struct history_list *list, struct page *page);
/* Opens the selected row: a job on TAB, which may be NULL, or a group's report. */
void history_list_open(struct history_list *list, struct app *app, const struct view *tab);
/* Forgets the rows, and keeps the table's filter, order and place for the next. */
void history_list_forget(struct history_list *list);
void history_list_clear(struct history_list *list);

#endif
