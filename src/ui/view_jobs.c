/* The job list. */
#include "analysis/array_results.h"
#include "monitor/dismissed.h"
#include "show/pages/job_preview.h"
#include "ui/history.h"
#include "ui/list_settings.h"
#include "ui/preview_log.h"
#include "ui/sections.h"
#include "ui/table.h"
#include "ui/view_work.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum {
    OPENING_MS = 1500,
    MEASURED_ROWS = 200,
    PREVIEW_FROM_HEIGHT = 14,
    BESIDE_FROM_WIDTH = 160,
    ROOMY_PREVIEW_LINES = 12,
    MAX_KEPT_PREVIEW_LINES = 18
};

struct list {
    struct app *app;
    const struct monitors *monitors;
    struct list_settings settings;
    struct job_rows rows;
    uint64_t revision; /* of the monitor, when the rows were built */
    struct table table;
    struct sections sections;
    struct preview_log log;
    bool shows_log;
    const struct monitor *selected_in;
    struct job_id selected; /* what the cursor is on, so that it stays there when the rows change */
    uint32_t selected_key;  /* of the fold that it is, or is in */
    bool has_selection, selected_fold;
    int64_t opened_ms;
    struct array_ids open;
    struct entries tagged; /* held */
};

static void untag_all(struct list *list)
{
    VEC_EACH (entry, &list->tagged) {
        (*entry)->tagged = false;
        monitor_release((*entry)->monitor, *entry);
    }
    VEC_FREE(&list->tagged);
}

static void close_list(void *self)
{
    struct list *list = self;
    untag_all(list);
    preview_log_close(&list->log);
    list_settings_free(&list->settings);
    job_rows_free(&list->rows);
    VEC_FREE(&list->open);
    table_clear(&list->table);
    free(list);
}

static struct row_options options_of(const struct list *list)
{
    return (struct row_options){.filter = list->table.filter,
                                .sort = list->settings.sort,
                                .reverse = list->settings.reverse,
                                .active_only = !monitor_scope(list->monitors->at[0])->since,
                                .by_work = true,
                                .open = &list->open};
}

static const struct job_row *current_row(const struct list *list)
{
    return list->table.cursor.at < list->rows.len ? &list->rows.at[list->table.cursor.at] : NULL;
}

static void note_selection(void *self)
{
    struct list *list = self;
    const struct job_row *row = current_row(list);
    if (!row)
        return;
    list->has_selection = true;
    list->selected_in = row->entry->monitor;
    list->selected = row->entry->job->key;
    list->selected_fold = row->fold;
    list->selected_key = entry_fold_key(row->entry, true);
}

/* The same job, else the row of its array. */
static void find_selection(struct list *list)
{
    int best = 0;
    for (size_t i = 0; i < list->rows.len && best < 2; i++) {
        const struct job_row *row = &list->rows.at[i];
        const struct job_id *id = &row->entry->job->key;
        if (row->entry->monitor != list->selected_in ||
            (id->base != list->selected.base && !(row->fold && row->fold->key == list->selected_key)))
            continue;
        bool same_job =
            id->kind == list->selected.kind && (id->index == list->selected.index || id->kind == ID_RANGE);
        int likeness = (row->fold ? list->selected_fold : !list->selected_fold && same_job) ? 2 : 1;
        if (likeness > best)
            list->table.cursor.at = i;
        best = MAX_OF(best, likeness);
    }
}

static void update_rows(struct list *list)
{
    if (list->revision == monitors_revision(list->monitors) && !list->settings.changed)
        return;
    list->revision = monitors_revision(list->monitors);
    list->settings.changed = false;
    struct row_options options = options_of(list);
    job_rows_build(&list->rows, list->monitors, &options);
    int64_t now = clock_now();
    list->settings.table.has_sections = !options.sort && !options.reverse;
    job_table_measure(&list->settings.table, list->rows.at, MIN_OF(list->rows.len, MEASURED_ROWS), now);
    sections_find(&list->sections, &list->rows, list->settings.table.has_sections);
    table_set_count(&list->table, list->rows.len);
    if (list->has_selection)
        find_selection(list);
}

/* The header speaks of a cluster that is in trouble, so the list goes by one that is not. */
static const struct monitor *best_monitor(const struct list *list)
{
    VEC_EACH (monitor, list->monitors)
        if (monitor_queue_feed(*monitor)->answered_at)
            return *monitor;
    return list->monitors->at[0];
}

static void draw_empty(const struct list *list, struct page *page)
{
    const struct feed *queue = monitor_queue_feed(best_monitor(list));
    const struct job_filter *scope = monitor_scope(list->monitors->at[0]);
    page_newline(page);
    page_pad(page, 2);
    if (!queue->answered_at && queue->error) {
        page_wrap(page, STYLE_WARNING, queue->error);
    } else if (!queue->answered_at) {
        int64_t waited_s = queue->query ? (clock_ms() - queue->asked_ms) / 1000 : 0;
        page_wrapf(page, STYLE_PLAIN,
                   waited_s < 3 ? _("Asking Slurm for the jobs...")
                                : _("Asking Slurm for the jobs... It is slow to answer; q quits."));
    } else if (!str_empty(list->table.filter)) {
        page_wrap(page, STYLE_PLAIN, _("No job matches the filter. Esc clears it."));
    } else if (str_eq(scope->user, app_slurm(list->app)->user)) {
        page_wrap(page, STYLE_PLAIN,
                  _("You have no jobs in the queue. Tab shows older jobs and free nodes."));
    } else {
        page_wrap(page, STYLE_PLAIN, _("No jobs here that you may see."));
    }
}

static void draw_status(const struct list *list, struct page *page)
{
    const struct feed *accounting = monitor_accounting_feed(best_monitor(list));
    unsigned long tagged = list->tagged.len;
    table_draw_status(&list->table, page);
    if (tagged)
        page_printf(page, STYLE_INFO, ngettext(" %lu tagged ", " %lu tagged ", tagged), tagged);
    if (!page->column && accounting->error && monitor_queue_feed(best_monitor(list))->answered_at)
        page_put(page, STYLE_DIM,
                 accounting->status == QUERY_NO_ACCOUNTING
                     ? _(" Accounting is off here: only jobs that end while sjtop runs are listed.")
                     : _(" Accounting does not answer: finished jobs may be missing."));
    if (page->column)
        page_newline(page);
}

static void update(void *self)
{
    struct list *list = self;
    update_rows(list);
    /* While the opening answers still reorder the list, the cursor keeps to the first row rather than to a
     * job. */
    if (list->has_selection ||
        (clock_ms() - list->opened_ms > OPENING_MS && monitor_queue_feed(best_monitor(list))->answered_at))
        note_selection(list);
    preview_log_update(&list->log, list->shows_log && current_row(list) ? current_row(list)->entry : NULL);
}

static void draw_table(struct list *list, struct page *page)
{
    struct job_table *table = &list->settings.table;
    struct sections *sections = &list->sections;
    int64_t now = clock_now();
    struct row_options options = options_of(list);
    draw_status(list, page);
    sections_fit(sections, (size_t)MAX_OF(page_lines_left(page) - 1, 1), list->table.cursor.at);
    list->table.cursor.rows = 1;
    for (const struct section_place *place = sections->places; place < sections->places + SECTION_COUNT;
         place++) {
        job_table_measure(table, list->rows.at + place->first + place->top, place->shown, now);
        list->table.cursor.rows = MAX_OF(list->table.cursor.rows, place->shown);
    }
    job_table_fit(table, page);
    job_table_draw_titles(table, &options, page);
    table_note_titles(&list->table, page);
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        const struct section_place *place = &sections->places[section];
        sections_draw_title(sections, section, page);
        for (size_t i = place->first + place->top; i < place->first + place->top + place->shown; i++) {
            const struct job_row *row = &list->rows.at[i];
            monitor_note_shown(row->entry);
            job_table_draw_row(table, row, row->entry->tagged, now, page);
            table_note_row(&list->table, page, i);
        }
    }
    sections_draw_end(sections, page);
}

/* Under the list, the preview takes what the rows leave; on a tall screen, up to a third is kept for it. */
static int preview_height(const struct list *list, int height)
{
    int spare = height - (int)MIN_OF(sections_height(&list->sections), (size_t)height) - 2;
    int least = height >= 3 * ROOMY_PREVIEW_LINES - 6 ? MIN_OF(height / 3, MAX_KEPT_PREVIEW_LINES)
                                                      : JOB_PREVIEW_MIN_LINES;
    return height < PREVIEW_FROM_HEIGHT ? 0 : MAX_OF(spare, least);
}

static void draw(void *self, struct page *page)
{
    struct list *list = self;
    if (!list->rows.len) {
        draw_status(list, page);
        draw_empty(list, page);
        return;
    }
    bool is_long = sections_height(&list->sections) + MAX_KEPT_PREVIEW_LINES > (size_t)page->height;
    bool beside = page->width >= BESIDE_FROM_WIDTH && is_long;
    struct page table;
    struct page preview;
    page_init_part(&preview, page, beside ? page->width * 2 / 5 : page->width,
                   beside ? page->height : preview_height(list, page->height));
    page_init_part(&table, page, page->width - (beside ? preview.width + 1 : 0),
                   page->height - (beside ? 0 : preview.height));
    list->shows_log = preview.height >= ROOMY_PREVIEW_LINES - 2;
    draw_table(list, &table);
    if (preview.height)
        job_preview_draw(current_row(list), clock_now(), &list->log.window, &preview);
    if (beside)
        page_side_by_side(page, &table, &preview);
    else
        page_one_above_other(page, &table, &preview);
    page_free(&table);
    page_free(&preview);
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
            VEC_PUSH(&list->tagged, monitor_hold((*entry)->monitor, (*entry)->job));
        (*entry)->tagged = tag;
    }
    size_t kept = 0;
    VEC_EACH (entry, &list->tagged) {
        if ((*entry)->tagged)
            list->tagged.at[kept++] = *entry;
        else
            monitor_release((*entry)->monitor, *entry);
    }
    list->tagged.len = kept;
    VEC_FREE(&members);
    cursor_move(&list->table.cursor, ACTION_DOWN);
}

static void toggle_fold(struct list *list, const struct job_row *row)
{
    uint32_t array = entry_fold_key(row->entry, true);
    size_t at = 0;
    while (at < list->open.len && list->open.at[at] != array)
        at++;
    if (at < list->open.len)
        VEC_REMOVE(&list->open, at);
    else if (row->fold)
        VEC_PUSH(&list->open, array);
    list->settings.changed = true;
}

static bool row_matches(void *self, size_t index, const struct strings *words)
{
    const struct job_row *row = &((const struct list *)self)->rows.at[index];
    for (size_t i = 0; row->fold && !row->fold->open && i < row->fold->members.len; i++)
        if (job_matches(row->fold->members.at[i]->job, row->fold->members.at[i]->note, words))
            return true;
    return job_matches(row->entry->job, job_row_note(row), words);
}

static void add_titles(void *self, struct strings *titles)
{
    (void)self;
    for (size_t i = 0; i < JOB_COLUMN_COUNT; i++)
        strings_add(titles, _(job_columns[i].title));
}

static void reorder(void *self)
{
    struct list *list = self;
    const struct job_column *sort = list->table.sort ? &job_columns[list->table.sort - 1] : NULL;
    if (sort != list->settings.sort || list->table.inverted != list->settings.reverse)
        list_settings_sort(&list->settings, sort, list->table.inverted);
    list->settings.changed = true;
    update_rows(list);
}

static void *open_list(struct app *app, struct entry *entry)
{
    static const struct table_source source = {
        .titles = add_titles, .matches = row_matches, .reorder = reorder, .moved = note_selection};
    (void)entry;
    struct list *list = xcalloc(1, sizeof *list);
    list->app = app;
    list->opened_ms = clock_ms();
    list->monitors = app_monitors(app);
    list_settings_load(&list->settings, app);
    list->table =
        (struct table){.source = &source,
                       .self = list,
                       .inverted = list->settings.reverse,
                       .sort = list->settings.sort ? (size_t)(list->settings.sort - job_columns) + 1 : 0};
    return list;
}

static struct table *table_of(void *self)
{
    struct list *list = self;
    update_rows(list);
    return &list->table;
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
        VEC_EACH (monitor, list->monitors)
            monitor_set_user(*monitor, everyone ? NULL : user);
        list_settings_reset_table(&list->settings);
    }
    free(copy);
}

static bool can_dismiss(const struct job_row *row)
{
    return row && row->section == SECTION_ENDED && job_row_severity(row) >= SEVERITY_WARNING;
}

static void dismiss(struct list *list, bool all)
{
    const struct job_row *row = current_row(list);
    const struct job *job = row->entry->job;
    struct entries members = {0};
    targets(list, &members);
    if (all)
        VEC_EACH (monitor, list->monitors)
            dismissed_add(str_or(monitor_slurm(*monitor)->name, job->cluster), "*", clock_now());
    else if (row->fold && !row->fold->title && !list->tagged.len)
        dismissed_add(job->cluster, format_count(job->key.base).text, clock_now());
    else
        VEC_EACH (entry, &members)
            if (job_phase((*entry)->job) == PHASE_ENDED && (*entry)->severity >= SEVERITY_WARNING)
                dismissed_add((*entry)->job->cluster, (*entry)->job->id, clock_now());
    VEC_FREE(&members);
    VEC_EACH (monitor, list->monitors)
        VEC_EACH (entry, monitor_entries(*monitor))
            if ((*entry)->severity >= SEVERITY_WARNING && job_phase((*entry)->job) == PHASE_ENDED)
                monitor_reassess((*entry)->monitor, *entry);
    /* The cursor stays where it is, and so comes to the next that needs a look. */
    list->has_selection = false;
    list->settings.changed = true;
    update_rows(list);
}

static void open_row(struct list *list, const struct job_row *row)
{
    struct jobs tasks = {0};
    bool has_causes = row->fold && !row->fold->title && row->fold->failed + row->fold->timed_out > 0;
    for (size_t i = 0; row->fold && i < row->fold->members.len; i++)
        jobs_add(&tasks, row->fold->members.at[i]->job);
    struct array_results results;
    array_results_of(&tasks, NULL, &results);
    bool has_results = results.len && row->fold && !row->fold->title;
    array_results_free(&results);
    if (tasks.len > 1 && (has_causes || has_results))
        history_open_array(list->app, &tasks);
    else if (row->fold && row->fold->title)
        view_work_open(list->app, row->entry);
    else if (row->fold)
        toggle_fold(list, row);
    else
        app_open_job(list->app, row->entry->job, NULL);
    VEC_FREE(&tasks);
}

static bool offers(void *self, int action)
{
    const struct job_row *row = current_row(self);
    if (action == ACTION_DISMISS)
        return can_dismiss(row);
    return action != ACTION_FOLD || (row && (row->fold || row->nested));
}

static bool act(void *self, const struct input *input)
{
    struct list *list = self;
    const struct job_row *row = current_row(list);
    note_selection(list);
    if (input->action == ACTION_USER)
        app_prompt(list->app, _("User (* for all, empty for you):"), "", false, take_user, list);
    else if (input->action == ACTION_COLUMNS)
        list_settings_choose_columns(&list->settings);
    else if (input->action == ACTION_UNTAG)
        untag_all(list);
    else if (row && input->action == ACTION_FOLD)
        toggle_fold(list, row);
    else if (row && input->action == ACTION_OPEN)
        open_row(list, row);
    else if (row && input->action == ACTION_TAG)
        toggle_tag(list, row);
    else if (row && (input->action == ACTION_DISMISS || input->action == ACTION_DISMISS_ALL))
        dismiss(list, input->action == ACTION_DISMISS_ALL);
    else
        return false;
    note_selection(list);
    return true;
}

static const enum action actions[] = {ACTION_OPEN,   ACTION_DISMISS,     ACTION_FOLD, ACTION_SEARCH,
                                      ACTION_FILTER, ACTION_SORT,        ACTION_USER, ACTION_COLUMNS,
                                      ACTION_TAG,    ACTION_DISMISS_ALL, ACTION_NONE};

const struct view view_jobs = {
    .title = N_("Jobs"),
    .actions = actions,
    .open = open_list,
    .update = update,
    .draw = draw,
    .offers = offers,
    .act = act,
    .table = table_of,
    .close = close_list,
    .targets = targets,
    .lasting = true,
};
