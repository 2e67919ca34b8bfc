#include "ui/stack.h"

static const struct view *const screens[] = {&view_jobs, &view_history, &view_cluster, &view_usage};
static const struct view *const job_tabs[MAX_TABS] = {&view_waiting, &view_live,       &view_processes,
                                                      &view_steps,   &view_efficiency, &view_output,
                                                      &view_script,  &view_details,    &view_curves};
static const struct view *const tab_for_phase[] = {[PHASE_UNKNOWN] = &view_efficiency,
                                                   [PHASE_WAITING] = &view_waiting,
                                                   [PHASE_RUNNING] = &view_live,
                                                   [PHASE_ENDED] = &view_efficiency};

struct level *stack_top(const struct app *app)
{
    return &app->levels.at[app->levels.len - 1];
}

bool stack_has_tab(const struct app *app, const struct level *level, size_t tab)
{
    const struct view *view = tab < level->count ? level->tabs[tab] : NULL;
    if (!view || !view->draw)
        return false;
    return !level->entry || !view->applies || view->applies(app, level->entry->job);
}

static void close_tab(struct app *app, struct level *level, size_t tab)
{
    if (!level->open[tab])
        return;
    if (app->dialog.context == level->selves[tab] || app->dialog.context == app)
        dialog_close(&app->dialog);
    level->open[tab] = false;
    level->tabs[tab]->close(level->selves[tab]);
}

void stack_show_tab(struct app *app, size_t tab)
{
    size_t depth = app->levels.len - 1;
    struct level *level = stack_top(app);
    if (!stack_has_tab(app, level, tab) || (tab == level->current && level->open[tab]))
        return;
    if (!level->tabs[level->current]->lasting)
        close_tab(app, level, level->current);
    level->current = tab;
    level->scroll = level->found_line = 0;
    if (!level->open[tab]) {
        void *self =
            level->tabs[tab]->open(app, level->entry); /* which may add a level, and so move this one */
        app->levels.at[depth].selves[tab] = self;
        app->levels.at[depth].open[tab] = true;
    }
}

void stack_step_tab(struct app *app, int direction)
{
    const struct level *level = stack_top(app);
    size_t step = direction > 0 ? 1 : level->count - 1;
    size_t tab = (level->current + step) % level->count;
    while (tab != level->current && !stack_has_tab(app, level, tab))
        tab = (tab + step) % level->count;
    stack_show_tab(app, tab);
}

static void focus_top_job(struct app *app)
{
    struct entry *entry = NULL;
    VEC_EACH (level, &app->levels)
        entry = level->entry ? level->entry : entry;
    VEC_EACH (monitor, &app->setup.monitors)
        monitor_focus(*monitor, entry && entry->monitor == *monitor ? entry : NULL);
}

static struct level *push(struct app *app, const struct view *const *tabs, size_t count)
{
    struct monitor *monitor = app_monitor(app);
    struct level *level = VEC_ADD(&app->levels);
    level->monitor = monitor;
    for (level->count = 0; level->count < count; level->count++)
        level->tabs[level->count] = tabs[level->count];
    return level;
}

void stack_pop(struct app *app)
{
    struct level *level = stack_top(app);
    for (size_t tab = 0; tab < level->count; tab++)
        close_tab(app, level, tab);
    if (level->entry)
        monitor_release(level->monitor, level->entry);
    free(level->node);
    app->levels.len--;
    focus_top_job(app);
}

void app_open_screens(struct app *app)
{
    push(app, screens, COUNT_OF(screens));
    stack_show_tab(app, 0);
}

void stack_next_cluster(struct app *app)
{
    struct level *level = stack_top(app);
    const struct monitors *monitors = app_monitors(app);
    for (size_t tab = 0; tab < level->count; tab++)
        if (level->tabs[tab] != &view_jobs)
            close_tab(app, level, tab);
    size_t at = 0;
    while (monitors->at[at] != level->monitor)
        at++;
    level->monitor = monitors->at[(at + 1) % monitors->len];
    stack_show_tab(app, level->current);
}

bool stack_shows_one_of_several(const struct app *app)
{
    const struct level *level = stack_top(app);
    return app->setup.monitors.len > 1 && app->levels.len == 1 && level->tabs[level->current] != &view_jobs;
}

/* The first of WANTED, the one for the job's phase, and the last tab, which every job has. */
static void show_fitting_tab(struct app *app, const struct view *wanted)
{
    const struct level *level = stack_top(app);
    const struct view *const choices[] = {wanted, tab_for_phase[level->phase], &view_efficiency,
                                          &view_details};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        for (size_t tab = 0; tab < level->count; tab++) {
            if (level->tabs[tab] == choices[i] && stack_has_tab(app, level, tab)) {
                stack_show_tab(app, tab);
                return;
            }
        }
    }
}

void app_open_job(struct app *app, const struct job *job, const struct view *tab)
{
    struct level *level = push(app, job_tabs, COUNT_OF(job_tabs));
    level->monitor = app_monitor_of(app, job);
    level->entry = monitor_hold(level->monitor, job);
    level->phase = job_phase(level->entry->job);
    focus_top_job(app);
    show_fitting_tab(app, tab);
}

void app_open_view(struct app *app, const struct view *view, void *self)
{
    struct level *level = push(app, &view, 1);
    level->selves[0] = self;
    level->open[0] = true;
}

void stack_follow_job(struct app *app)
{
    struct level *level = stack_top(app);
    if (!level->entry)
        return;
    enum job_phase before = level->phase;
    level->phase = job_phase(level->entry->job);
    /* Someone who is reading the log or the script is left there. */
    bool was_following = level->tabs[level->current] == tab_for_phase[before];
    if ((level->phase != before && was_following) || !stack_has_tab(app, level, level->current))
        show_fitting_tab(app, NULL);
}

struct table *stack_table(const struct app *app)
{
    const struct level *level = stack_top(app);
    const struct view *view = level->tabs[level->current];
    return view->table ? view->table(level->selves[level->current]) : NULL;
}

enum action_place action_place(int action)
{
    return action < ACTION_COUNT ? action_kinds[action].place : CHANGING_JOB;
}

bool stack_lists(const struct app *app, int action)
{
    const struct level *level = stack_top(app);
    for (const enum action *own = level->tabs[level->current]->actions; own && *own; own++)
        if ((int)*own == action)
            return true;
    return false;
}

bool stack_takes(const struct app *app, int action)
{
    const struct level *level = stack_top(app);
    const struct view *view = level->tabs[level->current];
    bool has_jobs = level->entry || view->targets || stack_lists(app, ACTION_LOG);
    switch (action_place(action)) {
    case IN_VIEW:
        return stack_lists(app, action);
    case IN_TABLE:
        return view->table;
    case ON_JOB:
        return has_jobs;
    case CHANGING_JOB:
        return app_may_act(app) && (has_jobs || stack_lists(app, action));
    default:
        return action != ACTION_NEXT_CLUSTER || stack_shows_one_of_several(app);
    }
}

void app_select_node(struct app *app, const char *node)
{
    struct level *level = stack_top(app);
    free(level->node);
    level->node = node ? xstrdup(node) : NULL;
}

void *tab_open(struct app *app, struct entry *entry)
{
    struct tab *tab = xmalloc(sizeof *tab);
    *tab = (struct tab){app, entry};
    return tab;
}

bool tab_needs_files(const struct app *app, const struct job *job)
{
    return app_slurm(app) || job_saved_files(job);
}

void stack_targets(const struct app *app, struct entries *targets)
{
    const struct level *level = stack_top(app);
    if (level->entry)
        VEC_PUSH(targets, level->entry);
    else if (level->tabs[level->current]->targets)
        level->tabs[level->current]->targets(level->selves[level->current], targets);
}

void stack_show_view(struct app *app, const struct view *view)
{
    for (size_t tab = 0; tab < stack_top(app)->count; tab++)
        if (stack_top(app)->tabs[tab] == view)
            stack_show_tab(app, tab);
}
