/* The job list. */
#include "show/pages/job_caption.h"
#include "ui/cursor.h"
#include "ui/list_settings.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum {
    SEARCH = ACTION_OWN,
    SEARCH_NEXT,
    FILTER,
    FOLD,
    SORT,
    SORT_LEFT,
    SORT_RIGHT,
    INVERT,
    COLUMNS,
    USER,
    TAG,
    UNTAG,
    OUTPUT
};
enum { SETTLING_MS = 1500, MEASURED_ROWS = 200, CAPTION_FROM_HEIGHT = 14 };

struct list {
    struct app *app;
    struct monitor *monitor;
    struct list_settings settings;
    struct job_rows rows;
    uint64_t revision; /* of the monitor, when the rows were built */
    struct cursor cursor;
    struct job_id selected; /* what the cursor is on, so that it stays there when the rows change */
    bool has_selection, selected_fold;
    int64_t opened_ms;
    char *filter, *search;
    struct array_ids open;
    struct entries tagged; /* held */
};

static void *open_list(struct app *app, struct entry *entry)
{
    (void)entry;
    struct list *list = xcalloc(1, sizeof *list);
    list->app = app;
    list->opened_ms = clock_ms();
    list->monitor = app_monitor(app);
    list_settings_load(&list->settings, app);
    return list;
}

static void untag_all(struct list *list)
{
    VEC_EACH (entry, &list->tagged) {
        (*entry)->tagged = false;
        monitor_release(list->monitor, *entry);
    }
    VEC_FREE(&list->tagged);
}

static void close_list(void *self)
{
    struct list *list = self;
    untag_all(list);
    list_settings_free(&list->settings);
    job_rows_free(&list->rows);
    VEC_FREE(&list->open);
    free(list->filter);
    free(list->search);
    free(list);
}

static struct row_options options_of(const struct list *list)
{
    return (struct row_options){.source = monitor_source(list->monitor),
                                .filter = list->filter,
                                .sort = list->settings.sort,
                                .reverse = list->settings.reverse,
                                .active_only = !monitor_scope(list->monitor)->since,
                                .open = &list->open};
}

static const struct job_row *current_row(const struct list *list)
{
    return list->cursor.at < list->rows.len ? &list->rows.at[list->cursor.at] : NULL;
}

static void note_selection(struct list *list)
{
    const struct job_row *row = current_row(list);
    if (!row)
        return;
    list->has_selection = true;
    list->selected = row->entry->job->key;
    list->selected_fold = row->fold;
}

/* The same job, else the row of its array. */
static void find_selection(struct list *list)
{
    int best = 0;
    for (size_t i = 0; i < list->rows.len && best < 2; i++) {
        const struct job_row *row = &list->rows.at[i];
        const struct job_id *id = &row->entry->job->key;
        if (id->base != list->selected.base)
            continue;
        bool same_job =
            id->kind == list->selected.kind && (id->index == list->selected.index || id->kind == ID_RANGE);
        int likeness = (row->fold ? list->selected_fold : !list->selected_fold && same_job) ? 2 : 1;
        if (likeness > best)
            list->cursor.at = i;
        best = MAX_OF(best, likeness);
    }
}

static void update_rows(struct list *list)
{
    if (list->revision == monitor_revision(list->monitor) && !list->settings.changed)
        return;
    list->revision = monitor_revision(list->monitor);
    list->settings.changed = false;
    struct row_options options = options_of(list);
    job_rows_build(&list->rows, monitor_entries(list->monitor), &options);
    struct list_context context = {list->monitor, clock_now()};
    job_table_measure(&list->settings.table, list->rows.at, MIN_OF(list->rows.len, MEASURED_ROWS), &context);
    list->cursor.count = list->rows.len;
    list->cursor.at = MIN_OF(list->cursor.at, list->rows.len ? list->rows.len - 1 : 0);
    if (list->has_selection)
        find_selection(list);
}

static void draw_empty(const struct list *list, struct page *page)
{
    const struct feed *queue = monitor_queue_feed(list->monitor);
    const struct job_filter *scope = monitor_scope(list->monitor);
    page_newline(page);
    page_pad(page, 2);
    if (!queue->answered_at && queue->error) {
        page_wrap(page, STYLE_WARNING, queue->error);
    } else if (!queue->answered_at) {
        int64_t waited_s = queue->query ? (clock_ms() - queue->asked_ms) / 1000 : 0;
        page_wrapf(page, STYLE_PLAIN,
                   waited_s < 3 ? _("Asking Slurm for the jobs...")
                                : _("Asking Slurm for the jobs... It is slow to answer; q quits."));
    } else if (!str_empty(list->filter)) {
        page_wrap(page, STYLE_PLAIN, _("No job matches the filter. Esc clears it."));
    } else if (str_eq(scope->user, app_slurm(list->app)->user)) {
        page_wrap(page, STYLE_PLAIN,
                  _("You have no jobs in the queue. One that you submit with sbatch will appear here; Tab "
                    "shows older jobs and free nodes, and u other users' jobs."));
    } else {
        page_wrap(page, STYLE_PLAIN, _("No jobs here that you may see. Press u for another user."));
    }
}

static void draw_status(const struct list *list, struct page *page)
{
    const struct feed *accounting = monitor_accounting_feed(list->monitor);
    unsigned long tagged = list->tagged.len;
    if (!str_empty(list->filter))
        page_printf(page, STYLE_INFO, _(" Filter: %s (Esc clears it) "), list->filter);
    if (tagged)
        page_printf(page, STYLE_WARNING,
                    ngettext(" %lu tagged (T untags) ", " %lu tagged (T untags) ", tagged), tagged);
    if (!page->column && accounting->error && monitor_queue_feed(list->monitor)->answered_at)
        page_put(page, STYLE_DIM,
                 accounting->status == QUERY_NO_ACCOUNTING
                     ? _(" Accounting is off here: only jobs that end while sjtop runs are listed.")
                     : _(" Accounting does not answer: finished jobs may be missing."));
    if (page->column)
        page_newline(page);
}

static void draw(void *self, struct page *page)
{
    struct list *list = self;
    update_rows(list);
    /* While the opening answers still reorder the list, the cursor keeps to the first row rather than to a
     * job. */
    if (list->has_selection || clock_ms() - list->opened_ms > SETTLING_MS)
        note_selection(list);
    draw_status(list, page);
    if (!list->rows.len) {
        draw_empty(list, page);
        return;
    }
    int caption = page->height >= CAPTION_FROM_HEIGHT ? JOB_CAPTION_LINES : 0;
    struct job_table *table = &list->settings.table;
    struct list_context context = {list->monitor, clock_now()};
    struct row_options options = options_of(list);
    size_t end = cursor_place(&list->cursor, list->rows.len, page, caption + 1);
    list->cursor.first_line++; /* the titles, which need the rows measured first */
    job_table_measure(table, list->rows.at + list->cursor.top, end - list->cursor.top, &context);
    job_table_fit(table, page);
    job_table_draw_titles(table, &options, page);
    for (size_t i = list->cursor.top; i < end; i++) {
        const struct job_row *row = &list->rows.at[i];
        monitor_note_shown(row->entry);
        job_table_draw_row(table, row, row->entry->tagged, &context, page);
        if (i == list->cursor.at)
            page_select_line(page);
    }
    while (caption && page_lines_left(page) > caption)
        page_newline(page);
    if (caption)
        job_caption_draw(current_row(list), &context, page);
}

static void add_members(const struct job_row *row, struct entries *entries)
{
    if (row && !row->fold)
        VEC_PUSH(entries, row->entry);
    for (size_t i = 0; row && row->fold && i < row->fold->members.len; i++)
        VEC_PUSH(entries, row->fold->members.at[i]);
}

static void targets(void *self, struct entries *entries)
{
    struct list *list = self;
    update_rows(list);
    VEC_EACH (entry, &list->tagged)
        VEC_PUSH(entries, *entry);
    if (!list->tagged.len)
        add_members(current_row(list), entries);
}

static void toggle_tag(struct list *list, const struct job_row *row)
{
    struct entries members = {0};
    add_members(row, &members);
    bool tag = !row->entry->tagged;
    VEC_EACH (entry, &members) {
        if (tag && !(*entry)->tagged)
            VEC_PUSH(&list->tagged, monitor_hold(list->monitor, (*entry)->job));
        (*entry)->tagged = tag;
    }
    size_t kept = 0;
    VEC_EACH (entry, &list->tagged) {
        if ((*entry)->tagged)
            list->tagged.at[kept++] = *entry;
        else
            monitor_release(list->monitor, *entry);
    }
    list->tagged.len = kept;
    VEC_FREE(&members);
    cursor_move(&list->cursor, &(struct input){.action = ACTION_DOWN});
}

static void toggle_fold(struct list *list, const struct job_row *row)
{
    uint32_t array = row->entry->job->key.base;
    size_t at = 0;
    while (at < list->open.len && list->open.at[at] != array)
        at++;
    if (at < list->open.len)
        VEC_REMOVE(&list->open, at);
    else if (row->fold)
        VEC_PUSH(&list->open, array);
    list->settings.changed = true;
}

static bool row_matches(const struct job_row *row, const struct strings *words)
{
    for (size_t i = 0; row->fold && !row->fold->open && i < row->fold->members.len; i++)
        if (entry_matches(row->fold->members.at[i], words))
            return true;
    return entry_matches(row->entry, words);
}

static bool find_from(struct list *list, size_t start)
{
    struct strings words = {0};
    strings_split(&words, str_or(list->search, ""), " ");
    bool found = !words.len;
    for (size_t i = 0; !found && i < list->rows.len; i++) {
        found = row_matches(&list->rows.at[(start + i) % list->rows.len], &words);
        if (found)
            list->cursor.at = (start + i) % list->rows.len;
    }
    strings_free(&words);
    note_selection(list);
    return found;
}

static void take_search(void *self, const char *text)
{
    struct list *list = self;
    free(list->search);
    list->search = xstrdup(text);
    update_rows(list);
    if (!find_from(list, list->cursor.at))
        app_notify(list->app, STYLE_WARNING, _("No job matches \"%s\"."), text);
}

static void take_filter(void *self, const char *text)
{
    struct list *list = self;
    free(list->filter);
    list->filter = xstrdup(text);
    list->settings.changed = true;
}

static void take_user(void *self, const char *text)
{
    struct list *list = self;
    char *copy = xstrdup(text);
    const char *user = str_or(str_trim(copy), app_slurm(list->app)->user);
    bool everyone = str_eq(user, "*") || str_eq(user, "all");
    if (everyone && !app_config(list->app)->site_all_users) {
        app_notify(list->app, STYLE_WARNING, "%s",
                   _("This site has switched off the list of all users' jobs."));
    } else {
        untag_all(list);
        monitor_set_user(list->monitor, everyone ? NULL : user);
        list_settings_reset_table(&list->settings);
    }
    free(copy);
}

static bool act_on_row(struct list *list, const struct job_row *row, const struct input *input)
{
    bool opens = cursor_opens(&list->cursor, input);
    if (input->action == FOLD || (opens && row->fold))
        toggle_fold(list, row);
    else if (opens || input->action == OUTPUT)
        app_open_job(list->app, row->entry->job, opens ? NULL : &view_output);
    else if (input->action == TAG)
        toggle_tag(list, row);
    else if (input->action == SEARCH_NEXT)
        find_from(list, list->cursor.at + 1);
    else if (!cursor_move(&list->cursor, input))
        return false;
    note_selection(list);
    return true;
}

static bool act(void *self, const struct input *input)
{
    struct list *list = self;
    struct list_settings *settings = &list->settings;
    update_rows(list);
    note_selection(list);
    if (current_row(list) && act_on_row(list, current_row(list), input))
        return true;
    const struct job_column *clicked = job_table_column_at(&settings->table, input->column);
    switch (input->action) {
    case ACTION_CLICK:
        if (clicked && (size_t)input->line + 1 == list->cursor.first_line)
            list_settings_sort(settings, clicked, clicked == settings->sort && !settings->reverse);
        return true;
    case ACTION_BACK:
        take_filter(list, "");
        return true;
    case SEARCH:
        app_prompt(list->app, _("Search:"), "", true, take_search, list);
        return true;
    case FILTER:
        app_prompt(list->app, _("Filter:"), list->filter, true, take_filter, list);
        return true;
    case USER:
        app_prompt(list->app, _("User (* for all, empty for you):"), "", false, take_user, list);
        return true;
    case SORT:
        list_settings_choose_sort(settings);
        return true;
    case SORT_LEFT:
    case SORT_RIGHT:
        list_settings_step_sort(settings, input->action == SORT_RIGHT ? 1 : -1);
        return true;
    case INVERT:
        list_settings_sort(settings, settings->sort, !settings->reverse);
        return true;
    case COLUMNS:
        list_settings_choose_columns(settings);
        return true;
    case UNTAG:
        untag_all(list);
        return true;
    default:
        return false;
    }
}

static const struct binding bindings[] = {
    {"Enter", ACTION_OPEN, N_("Open"), N_("open the job: why it waits, its cores live, or its efficiency")},
    {"F3 /", SEARCH, N_("Search"), N_("go to a job by id, name, state, node or note")},
    {"n", SEARCH_NEXT, NULL, N_("the next match")},
    {"F4 \\", FILTER, N_("Filter"), N_("list only the jobs that match")},
    {"F6", SORT, N_("Sort"), N_("choose the order; a click on a title does too")},
    {"<", SORT_LEFT, NULL, N_("sort by the column to the left")},
    {">", SORT_RIGHT, NULL, N_("sort by the column to the right")},
    {"I", INVERT, NULL, N_("invert the order")},
    {"F5 + -", FOLD, N_("Fold"), N_("show or hide an array's tasks")},
    {"o", OUTPUT, N_("Log"), N_("open the job's output")},
    {"u", USER, N_("User"), N_("another user's jobs, or everyone's")},
    {"F2", COLUMNS, N_("Columns"), N_("choose the columns")},
    {"Space", TAG, N_("Tag"), N_("tag the job, to act on several at once")},
    {"T", UNTAG, NULL, N_("untag all")},
    {0},
};

const struct view view_jobs = {
    .title = N_("Jobs"),
    .bindings = bindings,
    .open = open_list,
    .draw = draw,
    .act = act,
    .close = close_list,
    .targets = targets,
    .lasting = true,
};
