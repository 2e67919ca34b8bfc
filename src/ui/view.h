/* What a screen or a job's tab is made of. A view draws on a page and never calls curses. The app repaints
 * after every key, soon after every answer, and as the clocks move, so a view need not ask for it, and its
 * draw should cost only what is visible. */
#ifndef SJTOP_UI_VIEW_H
#define SJTOP_UI_VIEW_H

#include "analysis/verdict.h"
#include "monitor/monitor.h"
#include "show/draw/page.h"
#include "ui/input.h"

struct app;
struct table;

struct view {
    const char *title; /* N_() */
    /* Its own actions, and any others that it wants on the key bar, the first first; ended by ACTION_NONE.
     * May be NULL. */
    const enum action *actions;
    /* Whether a job has this tab now; NULL for always. */
    bool (*applies)(const struct app *app, const struct job *job);
    /* Returns the view's state. ENTRY is NULL for a screen; a tab's is held until after close. */
    void *(*open)(struct app *app, struct entry *entry);
    /* Before each paint: takes in what has arrived, and asks for what is missing. May be NULL. */
    void (*update)(void *self);
    /* It fetches nothing. A page taller than page->height is scrolled by the app, with the moving keys that
     * act leaves alone. */
    void (*draw)(void *self, struct page *page);
    /* Returns whether it used the input. May be NULL. */
    bool (*act)(void *self, const struct input *input);
    void (*close)(void *self);
    /* Its table, with its rows up to date, or NULL. The app serves the keys of a table that act leaves alone.
     */
    struct table *(*table)(void *self);
    /* For a view that has more to search than is on its page. STEP is as for table_search. May be NULL. */
    void (*search)(void *self, const char *text, int step);
    /* For a view that is about several jobs: their verdict, for the line of tabs. The caller frees its note.
     * May be NULL. */
    struct row_verdict (*verdict)(void *self);
    /* For a list of jobs: adds those that the job keys would act on. May be NULL. */
    void (*targets)(void *self, struct entries *entries);
    /* Adds what y can copy here, beside the job's id. May be NULL. */
    void (*copies)(void *self, struct strings *texts);
    /* Whether one of its own actions is worth a place on the key bar now. NULL for all. */
    bool (*offers)(void *self, int action);
    bool lasting;  /* it stays open behind the other screens */
    bool indented; /* its page starts in the second column, like the header: it has no marks for the first */
    /* Whether Esc leads somewhere within the view. May be NULL. */
    bool (*goes_back)(const void *self);
    bool shows_time;     /* so the header leaves it out */
    bool paints_at_once; /* its news is painted at once, even while nobody is at the keys */
};

/* All the state that a simple tab needs: its open is tab_open, and its close is free. */
struct tab {
    struct app *app;
    struct entry *entry;
};

void *tab_open(struct app *app, struct entry *entry);
/* An applies for tabs that sacct's output or a snapshot cannot fill. */
bool tab_needs_files(const struct app *app, const struct job *job);

/* Screens: Tab moves between them. Unless lasting, one is open only while it is shown, or lies under a job.
 */
extern const struct view view_jobs, view_history, view_cluster, view_usage;
/* A job's tabs. One is open only while it is shown. */
extern const struct view view_waiting, view_live, view_processes, view_efficiency, view_steps, view_output,
    view_script, view_details, view_curves;

#endif
