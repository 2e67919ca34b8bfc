#include "analysis/job_log.h"
#include "monitor/event_watch.h"
#include "ui/copy.h"
#include "ui/fix.h"
#include "ui/job_actions.h"
#include "ui/stack.h"
#include "ui/view_compare.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <signal.h>

enum { BETWEEN_PAINTS_MS = 50, WHEEL_LINES = 3, IDLE_AFTER_MS = 10000, IDLE_TICK_MS = 2000 };

struct app *app_new(const struct app_setup *setup)
{
    struct app *app = xcalloc(1, sizeof *app);
    app->setup = *setup;
    app->actions = job_actions_new(app);
    app->fix = fix_new(app);
    app->save.app = app;
    return app;
}

const struct config *app_config(const struct app *app)
{
    return app->setup.config;
}

const struct monitors *app_monitors(const struct app *app)
{
    return &app->setup.monitors;
}

struct monitor *app_monitor_of(const struct app *app, const struct job *job)
{
    return monitors_of_job(app_monitors(app), job);
}

struct monitor *app_monitor(const struct app *app)
{
    return app->levels.len ? stack_top(app)->monitor : app->setup.monitors.at[0];
}

struct source *app_source(const struct app *app)
{
    return monitor_source(app_monitor(app));
}

struct slurm *app_slurm(const struct app *app)
{
    return monitor_slurm(app_monitor(app));
}

bool app_may_act(const struct app *app)
{
    return !app->setup.readonly && app_slurm(app);
}

void app_notify(struct app *app, enum style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    free(app->notice);
    app->notice = xvasprintf(format, args);
    app->notice_style = style;
    va_end(args);
}

void app_clear_notice(struct app *app)
{
    free(app->notice);
    app->notice = NULL;
}

static void tell_paste_ignored(struct app *app)
{
    app_notify(app, STYLE_INFO, "%s", _("Pasted text is ignored here."));
}

bool app_refuses_key(struct app *app)
{
    if (!paste_guard_is_text(&app->paste_guard))
        return false;
    paste_guard_note_stray(&app->paste_guard);
    tell_paste_ignored(app);
    return true;
}

static bool has_jobs(const struct app *app)
{
    VEC_EACH (monitor, app_monitors(app))
        if (monitor_entries(*monitor)->len)
            return true;
    return false;
}

static void paint(void *context)
{
    struct app *app = context;
    timer_stop(&app->repaint);
    app->key_pending = app->paint_due = false;
    if (app->done || !terminal_is_ours())
        return;
    stack_follow_job(app);
    frame_paint(app);
    app->painted_ms = clock_ms();
    app->just_painted = true;
    app->painted_jobs = has_jobs(app);
}

static void scroll_page(struct level *level, int action)
{
    size_t stride = action == ACTION_UP || action == ACTION_DOWN ? 1 : level->rows;
    if (action == ACTION_UP || action == ACTION_PAGE_UP)
        level->scroll -= MIN_OF(stride, level->scroll);
    else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN)
        level->scroll += stride;
    else if (action == ACTION_TOP || action == ACTION_BOTTOM)
        level->scroll = action == ACTION_TOP ? 0 : SIZE_MAX / 2;
}

/* Of several, the first that failed says most. */
static const struct job *first_failed(const struct entries *targets)
{
    VEC_EACH (entry, targets)
        if ((*entry)->job->work.leads && (*entry)->job->key.kind == ID_PLAIN)
            return (*entry)->job;
    VEC_EACH (entry, targets)
        if ((*entry)->ending == ENDING_FAILED && !(*entry)->job->work.superseded_by)
            return (*entry)->job;
    return targets->at[0]->job;
}

/* 0 unless they are tasks of one array. */
static uint32_t array_of(const struct entries *targets)
{
    const struct job *job = targets->at[0]->job;
    bool one_array = job->key.kind != ID_PLAIN &&
                     targets->at[0]->monitor == targets->at[targets->len - 1]->monitor &&
                     job->key.base == targets->at[targets->len - 1]->job->key.base;
    return one_array && (targets->len > 1 || job->key.kind == ID_RANGE) ? job->key.base : 0;
}

static void copy_from(struct app *app, const struct entries *targets)
{
    const struct level *level = stack_top(app);
    const struct job *job = targets->at[0]->job;
    struct strings texts = {0};
    if (level->tabs[level->current]->copies)
        level->tabs[level->current]->copies(level->selves[level->current], &texts);
    notebook_commands(job, &texts);
    struct buf ids = {0};
    VEC_EACH (entry, targets)
        buf_join(&ids, ",", (*entry)->job->id);
    strings_add(&texts, array_of(targets) ? format_count(array_of(targets)).text : ids.data);
    buf_free(&ids);
    copy_offer(app, &texts);
}

static void resubmit_targets(struct app *app, const struct entries *targets)
{
    struct jobs jobs = {0};
    bool one = true;
    bool one_work = !targets->at[0]->tagged && targets->at[0]->job->work.kind;
    VEC_EACH (entry, targets) {
        one &= (*entry)->monitor == targets->at[0]->monitor &&
               (*entry)->job->key.base == targets->at[0]->job->key.base;
        jobs_add(&jobs, (*entry)->job);
    }
    /* Tagged tasks stand for themselves, and an array's row for all of it. */
    const struct job *first = targets->at[0]->job;
    if (one && !(one_work && first->work.kind == WORK_CHAIN && job_phase(first) != PHASE_ENDED))
        app_resubmit(app, &jobs, jobs.len > 1 && !targets->at[0]->tagged && first->key.kind != ID_HET);
    else if (one_work)
        app_resubmit_work(app, targets->at[0]);
    else
        app_notify(app, STYLE_INFO, "%s",
                   _("Submit one job or array at a time; a workflow's jobs are for its driver to submit."));
    VEC_FREE(&jobs);
}

static void act_on_targets(struct app *app, int action, const struct entries *targets)
{
    const struct level *level = stack_top(app);
    const struct entry *child = NULL;
    if (action == ACTION_LOG && level->entry)
        stack_show_view(app, &view_output);
    else if (action == ACTION_LOG)
        app_open_job(app, first_failed(targets), &view_output);
    else if (action == ACTION_COPY)
        copy_from(app, targets);
    else if (action == ACTION_FAILED_CHILD && targets->len > 1)
        app_open_job(app, first_failed(targets), NULL);
    else if (action == ACTION_FAILED_CHILD &&
             (child = monitor_failed_child(targets->at[0]->monitor, targets->at[0])))
        app_open_job(app, child->job, NULL);
    else if (action == ACTION_SAVE && app_slurm(app))
        save_begin(&app->save, monitor_slurm(app_monitor_of(app, first_failed(targets))),
                   array_of(targets) ? format_count(array_of(targets)).text : first_failed(targets)->id);
    else if (action == ACTION_COMPARE)
        view_compare_open(app, targets);
    else if (action == ACTION_EDIT)
        app_edit_script(app, first_failed(targets));
    else if (action == ACTION_RESUBMIT)
        resubmit_targets(app, targets);
    else if (action >= ACTION_CANCEL)
        job_actions_begin(app->actions, action, targets, level->node);
}

static void act_on_jobs(struct app *app, int action)
{
    struct entries targets = {0};
    stack_targets(app, &targets);
    if (targets.len)
        act_on_targets(app, action, &targets);
    VEC_FREE(&targets);
}

/* After those that give the terminal away, the rest of a paste would be commands to a shell or an editor. */
static bool asks_no_question(int action)
{
    return action == ACTION_QUIT || action == ACTION_EDIT || action == ACTION_SHELL ||
           action == ACTION_HTOP || action == ACTION_SAVE || action == ACTION_COPY;
}

static void act(struct app *app, const struct input *input)
{
    if (asks_no_question(input->action) && app_refuses_key(app))
        return;
    struct level *level = stack_top(app);
    const struct view *view = level->tabs[level->current];
    if (view->act && view->act(level->selves[level->current], input))
        return;
    switch (input->action) {
    case ACTION_NEXT_TAB:
    case ACTION_RIGHT:
        stack_step_tab(app, 1);
        break;
    case ACTION_PREVIOUS_TAB:
    case ACTION_LEFT:
        stack_step_tab(app, -1);
        break;
    case ACTION_BACK:
        if (app->levels.len > 1)
            stack_pop(app);
        break;
    case ACTION_HELP:
        help_open(app);
        break;
    case ACTION_REFRESH:
        terminal_repaint_all();
        VEC_EACH (monitor, app_monitors(app))
            monitor_refresh(*monitor);
        break;
    case ACTION_NEXT_CLUSTER:
        if (stack_shows_one_of_several(app))
            stack_next_cluster(app);
        break;
    case ACTION_QUIT:
        app->done = true;
        break;
    default:
        if (input->action >= ACTION_LOG && input->action < ACTION_OWN)
            act_on_jobs(app, input->action);
        else
            scroll_page(stack_top(app), input->action);
    }
}

static void click(struct app *app, const struct key *key)
{
    VEC_EACH (spot, &app->hotspots) {
        if (spot->y != key->y || key->x < spot->from || key->x >= spot->to)
            continue;
        if (spot->action == ACTION_NONE)
            stack_show_tab(app, spot->tab);
        else
            act(app, &(struct input){.action = spot->action});
        return;
    }
    const struct level *level = stack_top(app);
    int line = key->y - app->body_top;
    if (line >= 0 && line < app->body_rows)
        act(app, &(struct input){ACTION_CLICK, line + (line >= (int)level->pinned ? (int)level->scroll : 0),
                                 key->x - level->tabs[level->current]->indented});
}

static void show_nth_tab(struct app *app, int64_t number)
{
    for (size_t tab = 0; tab < MAX_TABS && number; tab++)
        if (stack_has_tab(app, stack_top(app), tab) && !--number)
            stack_show_tab(app, tab);
}

static void press(struct app *app, const char *name)
{
    const struct level *level = stack_top(app);
    int action = bindings_find(level->tabs[level->current]->bindings, name);
    if (!action)
        action = bindings_find(common_bindings, name);
    if (!action)
        action = bindings_find(look_bindings, name);
    if (!action && stack_takes_job_keys(app))
        action = bindings_find(job_bindings, name);
    if (action)
        act(app, &(struct input){.action = action});
    else if (parse_count(name) > 0)
        show_nth_tab(app, parse_count(name));
    else if (app->setup.readonly && bindings_find(job_bindings, name))
        app_notify(app, STYLE_INFO, "%s", _("This dashboard is read-only."));
    else
        paste_guard_note_stray(&app->paste_guard);
}

static void tick(void *context);

static void take_key(void *context, const struct key *key)
{
    struct app *app = context;
    /* Keys that arrive together must each meet the view that the one before has led to. */
    bool repeats_move = str_listed("Up Down", key->name) && str_eq(key->name, app->paste_guard.key.name);
    if (app->key_pending && !repeats_move && !key->pasted)
        paint(app);
    paste_guard_take(&app->paste_guard, key);
    app->key_pending = true;
    monitors_note_key(app_monitors(app));
    tick(app);
    app_clear_notice(app);
    if (app->done)
        return;
    if (key->pasted && app->dialog.kind != DIALOG_PROMPT)
        tell_paste_ignored(app);
    else if (app->dialog.kind)
        dialog_key(app, key);
    else if (str_eq(key->name, "Click"))
        click(app, key);
    else if (!str_starts(key->name, "Wheel"))
        press(app, key->name);
    else
        for (int i = 0; i < WHEEL_LINES; i++)
            press(app, key->name + strlen("Wheel"));
}

static void quit(void *context, int signal)
{
    struct app *app = context;
    app->done = true;
    app->signal = signal;
}

/* Painting after every piece of news would be half of sjtop's cost, so at rest it waits for the tick. */
static bool is_idle(struct app *app)
{
    const struct level *level = stack_top(app);
    return monitor_idle_ms(app_monitor(app)) > IDLE_AFTER_MS &&
           !level->tabs[level->current]->paints_at_once &&
           app_config(app)->refresh_live * 1000 >= IDLE_TICK_MS;
}

/* On the second, so that every clock on the screen moves in one paint. */
static void tick(void *context)
{
    struct app *app = context;
    int64_t due_ms = clock_next_second_ms() + (is_idle(app) ? IDLE_TICK_MS - 1000 : 0);
    timer_start(&app->tick, due_ms - clock_ms(), tick, app);
    app->paint_due = true;
}

static void serve(struct app *app)
{
    monitors_note_key(app_monitors(app));
    VEC(struct event_watch *) watches = {0};
    VEC_EACH (monitor, app_monitors(app))
        if (app_config(app)->ui_bell && app_slurm(app))
            VEC_PUSH(&watches, event_watch_new(*monitor, NULL));
    tick(app);
    paint(app);
    while (!app->done) {
        app->just_painted = false;
        loop_step();
        VEC_EACH (watch, &watches)
            if (event_watch_rings(*watch))
                terminal_bell();
        if (!app->paint_due && is_idle(app) && !terminal_wants_paint())
            continue;
        int64_t wait_ms = app->painted_ms + BETWEEN_PAINTS_MS - clock_ms();
        bool first_rows = !app->painted_jobs && has_jobs(app);
        if (app->key_pending || first_rows || wait_ms <= 0)
            paint(app);
        else if (!app->just_painted && !app->repaint.due_ms)
            timer_start(&app->repaint, wait_ms, paint, app);
    }
    VEC_EACH (watch, &watches)
        event_watch_free(*watch);
    VEC_FREE(&watches);
    timer_stop(&app->tick);
    timer_stop(&app->repaint);
}

int app_run(struct app *app)
{
    const struct config *config = app->setup.config;
    VEC_EACH (monitor, app_monitors(app))
        feeds_serve(monitor_feeds(*monitor)); /* Slurm can work while curses starts */
    char *error = terminal_open(
        &(struct terminal_setup){config->ui_theme, app->setup.color, config->ui_mouse, take_key, quit, app});
    if (!error)
        serve(app);
    terminal_close();
    if (error)
        fprintf(stderr, "sjtop: %s\n", error);
    int status = error ? EXIT_FAILURE : EXIT_SUCCESS;
    if (app->signal && app->signal != SIGINT)
        status = 128 + app->signal;

    fix_free(app->fix); /* these two first, since they may serve the loop */
    job_actions_free(app->actions);
    save_end(&app->save);
    strings_free(&app->copies);
    while (app->levels.len)
        stack_pop(app);
    dialog_close(&app->dialog);
    VEC_FREE(&app->levels);
    VEC_FREE(&app->hotspots);
    free(app->notice);
    free(app);
    free(error);
    return status;
}
