/* The Usage screen. It asks once, and again only at a key: adding up an account's jobs is work for slurmdbd.
 */
#include "show/pages/usage_page.h"
#include "ui/app.h"
#include "ui/table.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"
#include <string.h>

struct usage_view {
    struct app *app;
    struct usage_report *report; /* NULL for a saved file */
    struct table members;
    const char *account, *since; /* interned; NULL until the user chooses */
};

static const enum action actions[] = {ACTION_WINDOW, ACTION_CHOOSE, ACTION_NONE};

static void fetch(struct usage_view *view)
{
    struct monitor *monitor = app_monitor(view->app);
    if (!app_slurm(view->app))
        return;
    usage_report_free(view->report);
    view->report = usage_report_new(
        monitor_source(monitor),
        &(struct usage_choice){.account = view->account,
                               .since = view->since ? parse_when(view->since, clock_now()) : 0});
}

static void *open_view(struct app *app, struct entry *entry)
{
    (void)entry;
    struct usage_view *view = xcalloc(1, sizeof *view);
    view->app = app;
    fetch(view);
    return view;
}

static void update(void *self)
{
    struct usage_view *view = self;
    if (view->report)
        usage_report_update(view->report);
}

static void draw_members(void *self, struct grid *grid, struct page *page)
{
    struct usage_view *view = self;
    table_set_grid(&view->members, grid);
    table_draw(&view->members, page, page->height / 4);
}

static struct table *table_of(void *self)
{
    return &((struct usage_view *)self)->members;
}

static void draw(void *self, struct page *page)
{
    const struct usage_report *report = ((struct usage_view *)self)->report;
    if (!report) {
        page_wrap(page, STYLE_DIM, _("A saved file says nothing of the cluster."));
        return;
    }
    if (clock_now() - report->now >= 2 * MINUTE)
        page_wrapf(page, STYLE_DIM, _("These figures are %s old."),
                   format_span(clock_now() - report->now).text);
    usage_page(page, report, draw_members, self);
}

static void set_window(void *self, const char *text)
{
    struct usage_view *view = self;
    int64_t since = parse_when(text, clock_now());
    if (*text && (since == UNKNOWN || since > clock_now())) {
        app_notify(view->app, STYLE_WARNING, "%s",
                   _("Write a span such as 30d, or a past date such as 2025-06-01."));
        return;
    }
    intern_set(&view->since, text);
    fetch(view);
}

static void set_account(void *self, const char *text)
{
    struct usage_view *view = self;
    if (strchr(text, ',')) {
        app_notify(view->app, STYLE_WARNING, "%s", _("Name one account."));
        return;
    }
    intern_set(&view->account, text);
    fetch(view);
}

static bool act(void *self, const struct input *input)
{
    struct usage_view *view = self;
    if (input->action == ACTION_WINDOW)
        app_prompt(view->app, _("Since (30d, or a date):"), "", false, set_window, view);
    else if (input->action == ACTION_CHOOSE)
        app_prompt(view->app, _("Account (empty for yours):"), "", false, set_account, view);
    else if (input->action == ACTION_REFRESH)
        fetch(view);
    else
        return false;
    return true;
}

static void close_view(void *self)
{
    struct usage_view *view = self;
    usage_report_free(view->report);
    table_clear(&view->members);
    intern_release(view->account);
    intern_release(view->since);
    free(view);
}

const struct view view_usage = {.title = N_("Usage"),
                                .indented = true,
                                .lasting = true,
                                .actions = actions,
                                .open = open_view,
                                .update = update,
                                .draw = draw,
                                .act = act,
                                .table = table_of,
                                .close = close_view};
