/* Finished jobs for any window: their totals, the jobs, and the names that waste most. */
#include "analysis/analysis.h"
#include "ui/history.h"
#include "util/intern.h"
#include "util/str.h"

enum { WINDOW = ACTION_OWN, FILTER, NAME, USER, NAMES, SORT, OUTPUT };
/* After this long on other screens, more jobs have probably ended. */
enum { AWAY_MS = 60000 };
enum field { FIELD_USER, FIELD_ACCOUNT, FIELD_PARTITION, FIELD_STATE, FIELD_NAME, FIELD_MATCH, FIELD_COUNT };
enum order { ORDER_NEWEST, ORDER_CPU, ORDER_MEM, ORDER_GPU, ORDER_COUNT };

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
    enum order order;
    bool by_name;
    struct history_list list;
    struct groups names;
    struct cursor name_cursor;
};

struct ranked {
    double unused;
    uint32_t index;
};

static int most_unused_first(const void *a, const void *b)
{
    const struct ranked *one = a;
    const struct ranked *other = b;
    return one->unused != other->unused ? COMPARE(other->unused, one->unused)
                                        : COMPARE(other->index, one->index);
}

static void sort_rows(struct history *history, enum resource resource)
{
    VEC(struct ranked) ranks = {0};
    VEC_EACH (index, &history->list.rows) {
        const struct group *group = job_set_fold(&history->analysis->set, *index);
        struct usage_totals own = {0};
        struct job_facts facts;
        job_set_facts(&history->analysis->set, *index, &facts);
        usage_totals_add(&own, &facts);
        VEC_PUSH(&ranks,
                 ((struct ranked){
                     fmax(spending_unused(&(group ? &group->totals : &own)->spent[resource]), -1), *index}));
    }
    VEC_SORT(&ranks, most_unused_first);
    for (size_t i = 0; i < ranks.len; i++)
        history->list.rows.at[i] = ranks.at[i].index;
    VEC_FREE(&ranks);
}

static void forget_rows(struct history *history)
{
    history_list_clear(&history->list);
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
    forget_rows(history);
    history->revision = history->analysis->revision;
    enum resource resource = history->order ? (enum resource)(history->order - ORDER_CPU) : RESOURCE_CPU;
    job_set_rows_of(&history->analysis->set, &history->list.rows);
    job_set_fold_work(&history->analysis->set, &history->list.rows);
    job_set_rank_names(&history->analysis->set, resource, &history->names);
    if (history->order)
        sort_rows(history, resource);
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

static void draw_names(struct history *history, struct page *page)
{
    job_set_page_name_titles(page);
    size_t end = cursor_place(&history->name_cursor, history->names.len, page, 0);
    for (size_t at = history->name_cursor.top; at < end; at++) {
        job_set_page_name(page, &history->analysis->set, history->names.at[at]);
        if (at == history->name_cursor.at)
            page_select_line(page);
    }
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
            page_wrap(page, STYLE_PLAIN,
                      _("No finished job matches. Press w for another window, or F4 to change the filter."));
        return;
    }
    if (page->height >= 14)
        job_set_page_totals(page, &history->analysis->set.totals);
    if (history->by_name)
        draw_names(history, page);
    else
        history_list_draw(&history->list, &history->analysis->set, page);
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
    history->list.cursor = history->name_cursor = (struct cursor){0};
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

static void set_order(void *context, size_t order)
{
    struct history *history = context;
    history->order = (enum order)order;
    history->list.cursor = history->name_cursor = (struct cursor){0};
    history->revision = 0;
}

static void choose(struct history *history, const char *title, const char *const *labels, size_t count,
                   size_t first, dialog_choice *on_choice)
{
    struct strings items = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(&items, _(labels[i]));
    app_choose(history->app, title, &items, first, on_choice, history);
    strings_free(&items);
}

static bool act_on_list(struct history *history, const struct input *input)
{
    struct cursor *cursor = history->by_name ? &history->name_cursor : &history->list.cursor;
    if (!cursor_opens(cursor, input) && input->action != OUTPUT)
        return cursor_move(cursor, input);
    if (!history->by_name)
        history_list_open(&history->list, &history->analysis->set, history->app,
                          input->action == OUTPUT ? &view_output : NULL);
    else if (cursor->at < history->names.len)
        history_open_group(history->app, &history->analysis->set, history->names.at[cursor->at]);
    return true;
}

static bool act(void *self, const struct input *input)
{
    static const char *const orders[ORDER_COUNT] = {N_("Newest"), N_("Idle core-hours"), N_("Unused memory"),
                                                    N_("Idle GPU-hours")};
    struct history *history = self;
    switch (input->action) {
    case WINDOW:
        app_prompt(history->app, _("Since (30d, a date, or FROM..TO):"), "", false, set_window, history);
        return true;
    case FILTER:
        choose(history, _("Filter by"), field_labels, FIELD_COUNT, 0, ask_field);
        return true;
    case NAME:
    case USER:
        ask_field(history, input->action == NAME ? FIELD_NAME : FIELD_USER);
        return true;
    case SORT:
        choose(history, _("Sort by"), orders, ORDER_COUNT, history->order, set_order);
        return true;
    case NAMES:
        history->by_name = !history->by_name;
        return true;
    case ACTION_REFRESH:
        fetch(history);
        return true;
    default:
        return act_on_list(history, input);
    }
}

static const struct binding bindings[] = {
    {"Enter", ACTION_OPEN, N_("Open"), N_("open the report on a job, an array or a name")},
    {"w", WINDOW, N_("Window"), N_("choose the stretch of time")},
    {"F4 \\", FILTER, N_("Filter"), N_("only a user, account, partition, state or name")},
    {"F5", NAMES, N_("Names"), N_("switch between the jobs and the names that waste most")},
    {"F6", SORT, N_("Sort"), N_("the newest first, or those that waste most")},
    {"F3 /", NAME, NULL, N_("only jobs of a name")},
    {"u", USER, NULL, N_("another user's jobs, or everyone's")},
    {"o", OUTPUT, NULL, N_("open the job's output")},
    {0},
};

const struct view view_history = {.title = N_("History"),
                                  .indented = true,
                                  .bindings = bindings,
                                  .open = open_history,
                                  .update = update,
                                  .draw = draw,
                                  .act = act,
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
