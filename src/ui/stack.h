/* The inside of the app, for the files that make it up: stack.c keeps the levels, frame.c paints around the
 * top one, and app.c serves the keys. */
#ifndef SJTOP_UI_STACK_H
#define SJTOP_UI_STACK_H

#include "ui/app.h"
#include "ui/dialog.h"
#include "ui/paste_guard.h"
#include "ui/save.h"

enum { MAX_TABS = 9 };

struct level {
    const struct view *tabs[MAX_TABS];
    void *selves[MAX_TABS];
    bool open[MAX_TABS];
    size_t count, current;
    struct monitor *monitor;
    struct entry *entry; /* NULL unless it is a job */
    enum job_phase phase;
    char *node;
    size_t scroll, pinned, rows; /* of the page as last painted */
};

/* A stretch of the frame that can be clicked. */
struct hotspot {
    int y, from, to;
    int action; /* or ACTION_NONE for a tab */
    size_t tab;
};

struct app {
    struct app_setup setup;
    VEC(struct level) levels;
    struct dialog dialog;
    struct paste_guard paste_guard;
    struct job_actions *actions;
    struct fix *fix;
    struct save save;
    struct strings copies; /* on offer */
    char *notice;
    enum style notice_style;
    VEC(struct hotspot) hotspots;
    int body_top, body_rows;
    bool done, key_pending, paint_due, just_painted, painted_jobs;
    int signal;
    int64_t painted_ms;
    struct timer tick, repaint;
};

struct level *stack_top(const struct app *app);
void stack_pop(struct app *app);
bool stack_has_tab(const struct app *app, const struct level *level, size_t tab);
void stack_show_tab(struct app *app, size_t tab);
void stack_show_view(struct app *app, const struct view *view);
/* DIRECTION is 1 or -1. */
void stack_step_tab(struct app *app, int direction);
/* Whether the screen on top shows one cluster, and there are others. */
bool stack_shows_one_of_several(const struct app *app);
/* Has the screens show the next cluster. */
void stack_next_cluster(struct app *app);
/* Moves a job's level to the tab that fits, once the job has started or ended. */
void stack_follow_job(struct app *app);
/* The jobs that a key would act on: the one that is open, or those of the view. */
void stack_targets(const struct app *app, struct entries *targets);
/* Whether the keys that act on jobs apply now. */
bool stack_takes_job_keys(const struct app *app);

void frame_paint(struct app *app);
/* The keys that apply now, as many as fit; Y is its row on the screen. */
void key_bar_draw(struct app *app, struct page *page, int y);
/* Puts the help screen for the top level above it. */
void help_open(struct app *app);

#endif
