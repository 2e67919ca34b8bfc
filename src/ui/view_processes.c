/* The Processes tab: htop's table for the job alone, across its nodes. */
#include "monitor/live.h"
#include "show/pages/process_rows.h"
#include "ui/app.h"
#include "ui/table.h"
#include "util/i18n.h"
#include "util/units.h"
#include <stdio.h>
#include <string.h>

struct process_view {
    struct app *app;
    struct live *live;
    struct process_rows rows;
    struct table table;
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

/* The rows point into the samples, so they are listed again before every use. */
static struct table *table_of(void *self)
{
    struct process_view *view = self;
    struct live_snapshot live = live_snapshot_of(view->live);
    choice.sort = view->table.sort ? (enum process_sort)(view->table.sort - 1) : BY_CPU;
    choice.inverted = view->table.inverted;
    struct process_choice filtered = choice;
    filtered.filter = view->table.filter;
    process_rows_list(&view->rows, &live, &filtered);
    table_set_count(&view->table, view->rows.len);
    return &view->table;
}

static void reorder(void *self)
{
    table_of(self);
}

static void add_titles(void *self, struct strings *titles)
{
    (void)self;
    for (enum process_sort sort = 0; sort < PROCESS_SORT_COUNT; sort++)
        strings_add(titles, process_sort_title(sort));
}

static bool matches(void *self, size_t row, const struct strings *words)
{
    const struct process *process = ((const struct process_view *)self)->rows.at[row].process;
    VEC_EACH (word, words)
        if (!strcasestr(process->command, *word) && parse_count(*word) != process->pid)
            return false;
    return true;
}

static struct label name_row(void *self, size_t row)
{
    const struct process_view *view = self;
    const struct process_row *process = &view->rows.at[row];
    const struct live_series *series = live_snapshot_of(view->live).series;
    struct label name;
    snprintf(name.text, sizeof name.text, "%.25s%s%lld",
             series->nodes.len > 1 ? series->nodes.at[process->node].name : "",
             series->nodes.len > 1 ? ":" : "",
             (long long)MAX_OF(process->process->pid, process->process->tid));
    return name;
}

static void *open_view(struct app *app, struct entry *entry)
{
    static const struct table_source source = {
        .titles = add_titles, .matches = matches, .name = name_row, .reorder = reorder};
    struct process_view *view = xcalloc(1, sizeof *view);
    view->app = app;
    view->live = live_open(entry);
    view->table = (struct table){
        .source = &source, .self = view, .sort = (size_t)choice.sort + 1, .inverted = choice.inverted};
    look_at(view, live_node(view->live));
    return view;
}

static void close_view(void *self)
{
    struct process_view *view = self;
    live_close(view->live);
    VEC_FREE(&view->rows);
    table_clear(&view->table);
    free(view);
}

static void draw_summary(const struct process_view *view, const struct live_snapshot *live, struct page *page)
{
    struct series_totals sum = series_totals(live->series, live->now);
    page_put(page, STYLE_PLAIN, " ");
    page_printf(page, STYLE_DIM, _("Processes: %lld  threads: %lld  running: %lld  waiting for I/O: %lld"),
                (long long)sum.process_count, (long long)sum.thread_count, (long long)sum.running,
                (long long)sum.blocked);
    table_draw_status(&view->table, page);
    page_newline(page);
    if (!live_lists_every_node(view->live) || live->reason) {
        page_put(page, STYLE_PLAIN, " ");
        page_wrapf(page, STYLE_INFO, _("Listing %s, one of %zu nodes."),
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
    struct table *table = table_of(view);
    draw_summary(view, &live, page);
    process_rows_titles(page, &view->rows, &choice);
    table_note_titles(table, page);
    size_t end = cursor_place(&table->cursor, view->rows.len, page_lines_left(page));
    for (size_t i = table->cursor.top; i < end; i++) {
        process_rows_draw(page, &live, &view->rows, i);
        table_note_row(table, page, i);
        if (i == table->cursor.at)
            app_select_node(view->app, live.series->nodes.at[view->rows.at[i].node].name);
    }
    if (view->rows.len)
        return;
    int64_t count = live_lists_every_node(view->live)
                        ? series_totals(live.series, live.now).process_count
                        : live.series->nodes.at[live_node(view->live)].last.process_count;
    say(page, table->filter ? _("No command matches the filter.")
              : count       ? _("Waiting for the list of processes...")
                            : _("The job has no process here."));
}

static bool act(void *self, const struct input *input)
{
    struct process_view *view = self;
    size_t node = live_node(view->live);
    choice.tree ^= input->action == ACTION_TREE;
    choice.threads ^= input->action == ACTION_THREADS;
    if (input->action == ACTION_THREADS || input->action == ACTION_NEXT_NODE ||
        input->action == ACTION_LAST_NODE)
        look_at(view, node + (input->action == ACTION_NEXT_NODE) - (input->action == ACTION_LAST_NODE));
    return input->action > ACTION_NONE && input->action < ACTION_COUNT &&
           action_kinds[input->action].place == IN_VIEW;
}

static bool offers(void *self, int action)
{
    return action != ACTION_NEXT_NODE || !live_lists_every_node(((struct process_view *)self)->live);
}

static const enum action actions[] = {ACTION_FILTER,    ACTION_TREE,      ACTION_SORT, ACTION_THREADS,
                                      ACTION_NEXT_NODE, ACTION_LAST_NODE, ACTION_NONE};

const struct view view_processes = {.title = N_("Processes"),
                                    .actions = actions,
                                    .applies = applies,
                                    .open = open_view,
                                    .draw = draw,
                                    .act = act,
                                    .offers = offers,
                                    .table = table_of,
                                    .close = close_view};
