/* Finished jobs for any window: their totals, the jobs, and the names that waste most. */
#include "analysis/analysis.h"
#include "ui/history.h"
#include "util/intern.h"
#include "util/str.h"

/* After this long on other screens, more jobs have probably ended. */
enum { AWAY_MS = 60000 };
enum field { FIELD_USER, FIELD_ACCOUNT, FIELD_PARTITION, FIELD_STATE, FIELD_NAME, FIELD_MATCH, FIELD_COUNT };

static const char *const field_labels[] = {N_("User"),  N_("Account"), N_("Partition"),
                                           N_("State"), N_("Name"),    N_("Words")};

struct history {
    struct app *app;
    struct analysis *analysis;
    uint64_t revision; /* of the analysis that the rows are of */
    int64_t drawn_ms;
    const char *note;
    const char *window, *fields[FIELD_COUNT]; /* interned */
    int64_t since, until;
    const char *ids;
    enum field asking;
    bool by_name;
    struct history_list list;
    struct groups names;
    struct table name_table;
};

static void forget_rows(struct history *history)
{
    history_list_forget(&history->list);
    history->name_table.cursor.count = 0;
    VEC_FREE(&history->names);
}

static struct job_filter filter_of(const struct history *history)
{
    const char *const *fields = history->fields;
    bool saved = !app_slurm(history->app);
    struct job_filter filter = {.states = fields[FIELD_STATE],
                                .name = fields[FIELD_NAME],
                                .match = fields[FIELD_MATCH],
                                .ids = history->ids,
                                .since = history->since,
                                .until = history->until,
                                .ended_only = !saved && !fields[FIELD_STATE]};
    if (saved) {
        filter.user = fields[FIELD_USER];
        filter.account = fields[FIELD_ACCOUNT];
        filter.partition = fields[FIELD_PARTITION];
    }
    return filter;
}

static void list_rows(struct history *history)
{
    const struct job_set *set = &history->analysis->set;
    struct grid grid = {0};
    forget_rows(history);
    history->revision = history->analysis->revision;
    job_set_rows_of(set, &history->list.rows);
    job_set_fold_work(set, &history->list.rows);
    history_list_show(&history->list, set);
    if (history->by_name) {
        job_set_rank_names(set, RESOURCE_CPU, &history->names);
        job_set_page_names(&grid, set, &history->names, SIZE_MAX);
    }
    table_set_grid(&history->name_table, &grid);
}

static void choose_again(struct history *history)
{
    struct job_filter shown = filter_of(history);
    analysis_show(history->analysis, &shown);
}

/* A window is WHEN, or WHEN..WHEN. */
static bool read_window(const char *text, int64_t *since, int64_t *until)
{
    char *first = xstrdup(text);
    char *second = strstr(first, "..");
    if (second)
        *second = '\0';
    *since = parse_when(str_trim(first), clock_now());
    *until = second ? parse_when(str_trim(second + 2), clock_now()) : 0;
    free(first);
    return *since != UNKNOWN && (!second || *until > *since);
}

static void fetch(struct history *history)
{
    if (history->window)
        read_window(history->window, &history->since, &history->until);
    if (!app_slurm(history->app)) {
        choose_again(history);
        return;
    }
    forget_rows(history);
    analysis_free(history->analysis);
    struct job_filter shown = filter_of(history);
    history->analysis = analysis_new(app_source(history->app), &shown, DEPTH_FINDINGS);
    history->revision = 0;
    struct job_filter filter = {.user = history->fields[FIELD_USER],
                                .account = history->fields[FIELD_ACCOUNT],
                                .partition = history->fields[FIELD_PARTITION],
                                .since = history->since,
                                .until = history->until};
    analysis_fetch(history->analysis, &filter);
}

static void *open_history(struct app *app, struct entry *entry)
{
    (void)entry;
    struct history *history = xcalloc(1, sizeof *history);
    const struct job_filter *scope = monitor_scope(app_monitor(app));
    history->app = app;

    history->window = intern("7d");
    history->fields[FIELD_USER] = intern(scope->user);
    history->fields[FIELD_PARTITION] = intern(scope->partition);
    fetch(history);

    return history;
}

static void close_history(void *self)
{
    struct history *history = self;
    forget_rows(history);
    history_list_clear(&history->list);
    table_clear(&history->name_table);
    analysis_free(history->analysis);
    intern_release(history->window);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        intern_release(history->fields[i]);

    free(history);
}

static void draw_choice(const struct history *history, struct page *page)
{
    if (history->window) {
        page_printf(page, STYLE_DIM, "%s ", _("Window"));
        page_printf(page, STYLE_BOLD, "%s  ", history->window);
    }
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!history->fields[i])
            continue;
        page_printf(page, STYLE_DIM, "%s ", _(field_labels[i]));
        page_printf(page, STYLE_BOLD, "%s  ", history->fields[i]);
    }
    if (page->column)
        page_newline(page);
}

static void update(void *self)
{
    struct history *history = self;
    if (app_slurm(history->app) && history->drawn_ms && clock_ms() - history->drawn_ms > AWAY_MS)
        fetch(history);
    history->drawn_ms = clock_ms();
    analysis_update(history->analysis);
    if (history->revision != history->analysis->revision)
        list_rows(history);
}

static void draw(void *self, struct page *page)
{
    struct history *history = self;
    const struct analysis *analysis = history->analysis;
    draw_choice(history, page);
    if (analysis->stage == STAGE_RECORDS) {
        page_wrapf(page, STYLE_INFO,
                   ngettext("Asking accounting... %zu job so far.", "Asking accounting... %zu jobs so far.",
                            analysis->store->len),
                   analysis->store->len);
        return;
    }

    if (analysis->error || history->note)
        page_wrap(page, STYLE_WARNING, analysis->error ? analysis->error : history->note);
    if (!history->analysis->set.chosen) {
        if (!analysis->error)
            page_wrap(page, STYLE_PLAIN, _("No finished job matches."));
        return;
    }
    if (page->height >= 14)
        job_set_page_totals(page, &history->analysis->set.totals);
    if (history->by_name)
        table_draw(&history->name_table, page, 0);
    else
        history_list_draw(&history->list, page);
}

static void set_window(void *context, const char *text)
{
    struct history *history = context;
    int64_t since;
    int64_t until;
    if (!read_window(text, &since, &until)) {
        app_notify(history->app, STYLE_WARNING,
                   _("Write a span such as 30d, a date, or two of them as 2025-06-01..2025-07-01."));
        return;
    }
    intern_set(&history->window, text);
    fetch(history);
}

static void set_field(void *context, const char *text)
{
    struct history *history = context;
    enum field field = history->asking;
    if (field == FIELD_USER && !*text && app_slurm(history->app) &&
        !app_config(history->app)->site_all_users) {
        app_notify(history->app, STYLE_WARNING,
                   _("This site has switched off the list of every user's jobs."));
        return;
    }
    intern_set(&history->fields[field], text);
    history->list.table.cursor.at = history->name_table.cursor.at = 0;
    if (field < FIELD_STATE)
        fetch(history);
    else
        choose_again(history);
}

static void ask_field(void *context, size_t field)
{
    static const char *const questions[] = {
        N_("User (empty for all):"),      N_("Account (empty for all):"),
        N_("Partition (empty for all):"), N_("States, as FAILED,TIMEOUT,OOM:"),
        N_("Name (* matches anything):"), N_("Words in its name, directory, arguments, comment or cause:")};
    struct history *history = context;
    history->asking = (enum field)field;
    app_prompt(history->app, _(questions[field]), "", false, set_field, history);
}

static void choose_field(struct history *history)
{
    struct strings items = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        strings_add(&items, _(field_labels[i]));
    app_choose(history->app, _("Choose by"), &items, 0, ask_field, history);
    strings_free(&items);
}

static struct table *table_of(void *self)
{
    struct history *history = self;
    if (history->revision != history->analysis->revision)
        list_rows(history);
    return history->by_name ? &history->name_table : &history->list.table;
}

/* Of saved jobs, which the header does not count. */
static struct row_verdict verdict_of(void *self)
{
    return row_verdict_of_totals(&((const struct history *)self)->analysis->set.totals);
}

static void open_selected(struct history *history, const struct view *tab)
{
    size_t name = table_selected(&history->name_table);
    if (!history->by_name)
        history_list_open(&history->list, history->app, tab);
    else if (name < history->names.len)
        history_open_group(history->app, &history->analysis->set, history->names.at[name]);
}

static bool act(void *self, const struct input *input)
{
    struct history *history = self;
    switch (input->action) {
    case ACTION_WINDOW:
        app_prompt(history->app, _("Since (30d, a date, or FROM..TO):"), "", false, set_window, history);
        return true;
    case ACTION_CHOOSE:
        choose_field(history);
        return true;
    case ACTION_USER:
        ask_field(history, FIELD_USER);
        return true;
    case ACTION_BY_NAME:
        history->by_name = !history->by_name;
        if (history->revision)
            list_rows(history);
        return true;
    case ACTION_REFRESH:
        fetch(history);
        return true;
    case ACTION_OPEN:
    case ACTION_LOG:
        open_selected(history, input->action == ACTION_LOG ? &view_output : NULL);
        return true;
    default:
        return false;
    }
}

static const enum action actions[] = {ACTION_OPEN,    ACTION_WINDOW, ACTION_FILTER,
                                      ACTION_BY_NAME, ACTION_SORT,   ACTION_CHOOSE,
                                      ACTION_USER,    ACTION_LOG,    ACTION_NONE};

const struct view view_history = {.title = N_("History"),
                                  .indented = true,
                                  .actions = actions,
                                  .open = open_history,
                                  .update = update,
                                  .draw = draw,
                                  .act = act,
                                  .table = table_of,
                                  .verdict = verdict_of,
                                  .close = close_history,
                                  .lasting = true};

void history_open_saved(struct app *app, const struct job_filter *filter, const char *note)
{
    struct history *history = xcalloc(1, sizeof *history);
    history->app = app;
    history->analysis = app_source(app)->of_saved;
    history->note = note;
    history->ids = filter->ids;
    history->fields[FIELD_USER] = intern(filter->user);
    history->fields[FIELD_PARTITION] = intern(filter->partition);

    app_open_view(app, &view_history, history);
}
