/* The Processes tab: htop's table for the job alone, across its nodes. */
#include "monitor/live.h"
#include "show/pages/process_rows.h"
#include "ui/app.h"
#include "ui/cursor.h"
#include "util/i18n.h"
#include "util/units.h"

enum {
    ACTION_FILTER = ACTION_OWN,
    ACTION_TREE,
    ACTION_SORT,
    ACTION_INVERT,
    ACTION_THREADS,
    ACTION_NEXT_NODE,
    ACTION_PREVIOUS_NODE,
};

struct process_view {
    struct app *app;
    struct live *live;
    struct process_rows rows;
    struct cursor cursor;
    char *filter;
    /* The selection stays on its process once the user has moved it. */
    bool moved, following;
    size_t node;
    int64_t pid, tid;
};

/* Kept from one job to the next. */
static struct process_choice choice = {.sort = BY_CPU};

static bool applies(const struct app *app, const struct job *job)
{
    return view_live.applies(app, job);
}

static void look_at(const struct process_view *view, size_t node)
{
    live_look_at(view->live, node, choice.threads ? DETAIL_THREADS : DETAIL_PROCESSES);
}

static void *open_view(struct app *app, struct entry *entry)
{
    struct process_view *view = xcalloc(1, sizeof *view);
    view->app = app;
    view->live = live_open(entry);
    look_at(view, live_node(view->live));
    return view;
}

static void close_view(void *self)
{
    struct process_view *view = self;
    live_close(view->live);
    VEC_FREE(&view->rows);
    free(view->filter);
    free(view);
}

static void keep_selection(struct process_view *view, const struct live_snapshot *live)
{
    const struct process_rows *rows = &view->rows;
    for (size_t i = 0; view->following && !view->moved && i < rows->len; i++)
        if (rows->at[i].node == view->node && rows->at[i].process->pid == view->pid &&
            rows->at[i].process->tid == view->tid)
            view->cursor.at = i;
    view->following |= view->moved;
    view->moved = false;
    if (!rows->len)
        return;
    const struct process_row *row = &rows->at[MIN_OF(view->cursor.at, rows->len - 1)];
    view->node = row->node;
    view->pid = row->process->pid;
    view->tid = row->process->tid;
    app_select_node(view->app, live->series->nodes.at[row->node].name);
}

static void draw_summary(const struct process_view *view, const struct live_snapshot *live, struct page *page)
{
    struct series_totals sum = series_totals(live->series, live->now);
    page_put(page, STYLE_PLAIN, " ");
    page_printf(page, STYLE_DIM, _("Processes: %lld  threads: %lld  running: %lld  waiting for I/O: %lld"),
                (long long)sum.process_count, (long long)sum.thread_count, (long long)sum.running,
                (long long)sum.blocked);
    if (view->filter)
        page_printf(page, STYLE_MATCH, " %s ", view->filter);
    page_newline(page);
    if (!live_lists_every_node(view->live) || live->reason) {
        page_put(page, STYLE_PLAIN, " ");
        page_wrapf(page, STYLE_INFO, _("Listing %s, one of %zu nodes. Press n or p for another."),
                   live->series->nodes.at[live_node(view->live)].name, live->series->nodes.len);
    } else if (sum.fresh_nodes < live->series->nodes.len) {
        page_put(page, STYLE_PLAIN, " ");
        page_wrapf(page, STYLE_WARNING, _("Only %zu of %zu nodes answer."), sum.fresh_nodes,
                   live->series->nodes.len);
    }
}

static void say(struct page *page, const char *text)
{
    page_put(page, STYLE_PLAIN, " ");
    page_wrap(page, STYLE_DIM, text);
}

static void draw(void *self, struct page *page)
{
    struct process_view *view = self;
    struct live_snapshot live = live_snapshot_of(view->live);
    if (live.source != FROM_PROBE) {
        say(page, _("Processes can be listed only from inside the job."));
        say(page, live.reason ? live.reason : "");
        return;
    }
    if (live.series->first_at <= 0) {
        say(page, _("Starting the probe..."));
        return;
    }
    struct process_choice filtered = choice;
    filtered.filter = view->filter;
    process_rows_list(&view->rows, &live, &filtered);
    draw_summary(view, &live, page);
    process_rows_titles(page, &view->rows, &choice);
    keep_selection(view, &live);
    size_t end = cursor_place(&view->cursor, view->rows.len, page, 0);
    for (size_t i = view->cursor.top; i < end; i++) {
        process_rows_draw(page, &live, &view->rows, i);
        if (i == view->cursor.at)
            page_select_line(page);
    }
    if (view->rows.len)
        return;
    int64_t count = live_lists_every_node(view->live)
                        ? series_totals(live.series, live.now).process_count
                        : live.series->nodes.at[live_node(view->live)].last.process_count;
    say(page, view->filter ? _("No command matches the filter.")
              : count      ? _("Waiting for the list of processes...")
                           : _("The job has no process here."));
}

static void set_filter(void *self, const char *text)
{
    struct process_view *view = self;
    free(view->filter);
    view->filter = *text ? xstrdup(text) : NULL;
}

static void set_sort(void *self, size_t index)
{
    (void)self;
    choice.sort = (enum process_sort)index;
    choice.inverted = false;
}

static void ask_sort(struct process_view *view)
{
    struct strings titles = {0};
    for (enum process_sort sort = 0; sort < PROCESS_SORT_COUNT; sort++)
        strings_add(&titles, process_sort_title(sort));
    app_choose(view->app, _("Sort by"), &titles, choice.sort, set_sort, view);
    strings_free(&titles);
}

static bool act(void *self, const struct input *input)
{
    struct process_view *view = self;
    size_t node = live_node(view->live);
    switch (input->action) {
    case ACTION_FILTER:
        app_prompt(view->app, _("Filter"), view->filter ? view->filter : "", true, set_filter, view);
        break;
    case ACTION_TREE:
        choice.tree = !choice.tree;
        break;
    case ACTION_SORT:
        ask_sort(view);
        break;
    case ACTION_INVERT:
        choice.inverted = !choice.inverted;
        break;
    case ACTION_THREADS:
        choice.threads = !choice.threads;
        look_at(view, node);
        break;
    case ACTION_NEXT_NODE:
    case ACTION_PREVIOUS_NODE:
        look_at(view, input->action == ACTION_NEXT_NODE ? node + 1 : node - 1);
        break;
    default:
        view->moved |= cursor_move(&view->cursor, input);
        return view->moved;
    }
    return true;
}

static const struct binding bindings[] = {
    {"F4 \\ F3 /", ACTION_FILTER, N_("Filter"), N_("show only the commands that hold some text")},
    {"F5", ACTION_TREE, N_("Tree"), N_("show processes under their parents, or as a list")},
    {"F6 < >", ACTION_SORT, N_("Sort"), N_("choose the column to sort by")},
    {"I", ACTION_INVERT, NULL, N_("invert the order")},
    {"H", ACTION_THREADS, N_("Threads"), N_("show or hide threads")},
    {"n", ACTION_NEXT_NODE, NULL, N_("on a wide job, list the next node")},
    {"p", ACTION_PREVIOUS_NODE, NULL, N_("on a wide job, list the previous node")},
    {0},
};

const struct view view_processes = {.title = N_("Processes"),
                                    .bindings = bindings,
                                    .applies = applies,
                                    .open = open_view,
                                    .draw = draw,
                                    .act = act,
                                    .close = close_view};
