#include "monitor/event_watch.h"
#include "ui/fix.h"
#include "ui/job_actions.h"
#include "ui/stack.h"
#include "ui/table.h"
#include "util/config_keys.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <signal.h>

enum { BETWEEN_PAINTS_MS = 50, WHEEL_LINES = 3, IDLE_AFTER_MS = 10000, IDLE_TICK_MS = 2000 };

struct app *app_new(const struct app_setup *setup)
{
    struct app *app = xcalloc(1, sizeof *app);
    app->setup = *setup;
    app->actions = job_actions_new(app);
    app->fix = fix_new(app);
    app->save.app = app->own_action.app = app;
    app->verbose = setup->verbose;
    return app;
}

const struct config *app_config(const struct app *app)
{
    return app->setup.config;
}

bool app_is_ascii(const struct app *app)
{
    return app->setup.ascii || !text_is_utf8();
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
    if (!paste_guard_is_text(&app->paste_guard) && !paste_guard_ends_text(&app->paste_guard))
        return false;
    paste_guard_note_stray(&app->paste_guard);
    tell_paste_ignored(app);
    return true;
}

struct label app_key(const struct app *app, int action)
{
    return config_key_of(app_config(app), action);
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

static bool asks_no_question(const struct app *app, int action)
{
    if (action >= ACTION_COUNT)
        return str_eq(app_config(app)->actions.at[action - ACTION_COUNT].confirm, "no");
    return action > ACTION_NONE && action_kinds[action].at_once;
}

/* A page that is taller than the screen scrolls past its table's last row, and back before the rows move. */
static bool act_in_view(struct app *app, const struct input *input)
{
    struct level *level = stack_top(app);
    const struct view *view = level->tabs[level->current];
    struct table *table = stack_table(app);
    struct input open = {.action = ACTION_OPEN};
    if (table && table_is_clicked_again(table, input))
        input = &open;
    if (view->act && view->act(level->selves[level->current], input))
        return true;
    if (input->action == ACTION_TOP)
        level->scroll = 0;
    bool goes_up = input->action == ACTION_UP || input->action == ACTION_PAGE_UP;
    return table && !(goes_up && level->scroll) && table_act(table, app, input);
}

static void act(struct app *app, const struct input *input)
{
    if ((asks_no_question(app, input->action) && app_refuses_key(app)) || act_in_view(app, input))
        return;

    switch (input->action) {
    case ACTION_CLICK:
        break;
    case ACTION_MENU:
        help_open_menu(app);
        break;
    case ACTION_MORE:
        app->verbose = !app->verbose;
        break;
    case ACTION_SEARCH:
        search_begin(app);
        break;
    case ACTION_NEXT_MATCH:
    case ACTION_LAST_MATCH:
        search_again(app, input->action == ACTION_NEXT_MATCH ? 1 : -1);
        break;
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
        stack_next_cluster(app);
        break;
    case ACTION_QUIT:
        app->done = true;
        break;
    default:
        if (action_place(input->action) == ON_JOB || action_place(input->action) == CHANGING_JOB ||
            input->action == ACTION_COPY)
            job_keys_act(app, input->action);
        else
            scroll_page(stack_top(app), input->action);
    }
}

void app_do(struct app *app, int action)
{
    if (stack_takes(app, action))
        act(app, &(struct input){.action = action});
    else if (app->setup.readonly && action_place(action) == CHANGING_JOB)
        app_notify(app, STYLE_INFO, "%s", _("This dashboard is read-only."));
    else
        paste_guard_note_stray(&app->paste_guard);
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
    int action = config_action_of(app_config(app), name);
    if (!action && parse_count(name) > 0)
        show_nth_tab(app, parse_count(name));
    else
        app_do(app, action);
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
    if (key->pasted && app->dialog.kind != DIALOG_PROMPT && !app->dialog.finds)
        tell_paste_ignored(app);
    else if (app->dialog.kind)
        dialog_key(app, key);
    else if (str_eq(key->name, "Click"))
        click(app, key);
    else if (!str_starts(key->name, "Wheel"))
        press(app, key->name);
    else
        for (int i = 0; i < WHEEL_LINES; i++)
            app_do(app, str_eq(key->name, "WheelUp") ? ACTION_UP : ACTION_DOWN);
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
    own_action_end(&app->own_action);
    VEC_FREE(&app->offered);
    free(app->needle);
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
