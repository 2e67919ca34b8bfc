/* The inside of the app, for the files that make it up: stack.c keeps the levels, frame.c paints around the
 * top one, and app.c serves the keys. */
#ifndef SJTOP_UI_STACK_H
#define SJTOP_UI_STACK_H

#include "ui/app.h"
#include "ui/dialog.h"
#include "ui/own_action.h"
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
    size_t found_line;           /* by a search of the page, from 1; or 0 */
    bool has_more;               /* that the page left out */
};

/* A stretch of the frame that can be clicked. */
struct hotspot {
    int y, from, to;
    int action; /* or ACTION_NONE for a tab */
    size_t tab;
};

struct actions {
    VEC_OF(int);
};

struct app {
    struct app_setup setup;
    VEC(struct level) levels;
    struct dialog dialog;
    struct paste_guard paste_guard;
    struct job_actions *actions;
    struct fix *fix;
    struct save save;
    struct own_action own_action;
    struct actions offered; /* by the menu of actions */
    char *needle;           /* of the last search */
    bool verbose;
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
/* The table of the view on top, or NULL. */
struct table *stack_table(const struct app *app);
/* Whether the view on top lists ACTION, and whether it applies there at all. */
bool stack_lists(const struct app *app, int action);
bool stack_takes(const struct app *app, int action);
/* The config's own actions change jobs. */
enum action_place action_place(int action);

/* As if its key had been pressed. */
void app_do(struct app *app, int action);
void job_keys_act(struct app *app, int action);
void search_begin(struct app *app);
/* STEP is as for table_search. */
void search_again(struct app *app, int step);

void frame_paint(struct app *app);
/* Starts PAGE, of so many ROWS, and has the view on top draw on it. */
void frame_draw_view(struct app *app, struct page *page, int rows);
/* The keys that apply now, as many as fit; Y is its row on the screen. */
void key_bar_draw(struct app *app, struct page *page, int y);
/* Puts the help screen for the top level above it. */
void help_open(struct app *app);
void help_open_menu(struct app *app);

#endif
