/* An array's or a workflow's report, and the lists of its jobs. */
#include "judge/groups/array_pace.h"
#include "show/draw/widgets.h"
#include "show/pages/array_page.h"
#include "show/pages/results_page.h"
#include "ui/fix.h"
#include "ui/history.h"
#include "util/str.h"

#include <limits.h>

struct job_list {
    struct app *app;
    char *title;
    struct history_list list;
};

static void draw_jobs(void *self, struct page *page)
{
    struct job_list *jobs = self;
    page_wrap(page, STYLE_HEADING, jobs->title);
    history_list_draw(&jobs->list, page);
}

static bool act_on_jobs(void *self, const struct input *input)
{
    struct job_list *jobs = self;
    if (input->action == ACTION_OPEN || input->action == ACTION_LOG)
        history_list_open(&jobs->list, jobs->app, input->action == ACTION_LOG ? &view_output : NULL);
    else
        return false;
    return true;
}

static struct table *table_of_jobs(void *self)
{
    return &((struct job_list *)self)->list.table;
}

static void close_jobs(void *self)
{
    struct job_list *jobs = self;
    history_list_clear(&jobs->list);
    free(jobs->title);
    free(jobs);
}

static const enum action job_list_actions[] = {ACTION_OPEN, ACTION_LOG, ACTION_NONE};

static const struct view view_group_jobs = {.title = N_("Tasks"),
                                            .actions = job_list_actions,
                                            .draw = draw_jobs,
                                            .act = act_on_jobs,
                                            .table = table_of_jobs,
                                            .indented = true,
                                            .close = close_jobs};

struct array_view {
    struct app *app;
    struct array_report report;
    struct analysis *analysis;
    uint64_t revision; /* of the analysis that the report is of */
    enum group_kind kind;
    uint32_t member;    /* a job of the group, in the analysis's store */
    struct table table; /* of the tasks by a metric, or without one of the causes and outliers */
    uint64_t monitor_revision;
    char metric[METRIC_NAME];
};

/* With no cause, all of the group's jobs. */
static void open_jobs(const struct array_view *view, const struct failure_group *cause)
{
    struct job_list *jobs = xcalloc(1, sizeof *jobs);
    char *title = group_title(view->report.group);
    jobs->app = view->app;
    jobs->title = cause ? xasprintf("%s: %s", title, cause->words) : xstrdup(title);
    free(title);
    for (size_t i = 0; cause && i < cause->jobs.len; i++)
        VEC_PUSH(&jobs->list.rows, cause->jobs.at[i]);
    if (!cause)
        job_set_rows_of_group(view->report.set, view->report.group, &jobs->list.rows);
    history_list_show(&jobs->list, view->report.set);
    app_open_view(view->app, &view_group_jobs, jobs);
}

static const struct failure_group *cause_in(const struct array_view *view, size_t row)
{
    const struct array_summary *summary = &view->report.summary;
    return !view->report.results.len && row < summary->causes.len ? &summary->causes.at[row] : NULL;
}

/* The first, where the row has several. It holds until the next job is taken from the store. */
static const struct job *job_in(const struct array_view *view, size_t row)
{
    const struct array_summary *summary = &view->report.summary;
    if (row < view->report.results.len)
        return view->report.results.at[row].job;
    return job_store_get(view->report.set->store, cause_in(view, row) ? cause_in(view, row)->jobs.at[0]
                                                  : row == NO_ROW
                                                      ? view->report.group->example
                                                      : summary->outliers.at[row - summary->causes.len].job);
}

static struct label name_row(void *self, size_t row)
{
    struct label name;
    str_copy(name.text, sizeof name.text, job_in(self, row)->id);
    return name;
}

static void add_row_jobs(void *self, size_t row, struct jobs *jobs)
{
    const struct array_view *view = self;
    const struct failure_group *cause = cause_in(view, row);
    for (size_t i = 0; i < (cause ? cause->jobs.len : 1); i++)
        jobs_add(jobs, job_copy(cause ? job_store_get(view->report.set->store, cause->jobs.at[i])
                                      : job_in(view, row)));
}

static void open_selected(const struct array_view *view, bool log)
{
    size_t row = table_selected(&view->table);
    const struct failure_group *cause = cause_in(view, row);
    bool has_curves = row < view->report.results.len && view->report.results.at[row].metric &&
                      job_in(view, row)->state != STATE_FAILED;
    if (row == NO_ROW || (cause && !log && cause->jobs.len > 1))
        open_jobs(view, cause);
    else
        app_open_job(view->app, job_in(view, row), log ? &view_output : has_curves ? &view_curves : NULL);
}

static void sort_results(struct array_view *view)
{
    struct grid grid = {0};
    array_results_free(&view->report.results);
    array_results_of(&view->report.tasks, view->metric, &view->report.results);
    if (view->report.results.len)
        results_page_grid(&grid, &view->report.results, SIZE_MAX);
    else
        array_page_troubles(&grid, &view->report, SIZE_MAX);
    table_set_grid(&view->table, &grid);
}

static void take_next_metric(struct array_view *view)
{
    const struct metrics *names = view->report.results.names;
    size_t at = (size_t)(metrics_find(names, view->report.results.name) - names->at);
    str_copy(view->metric, sizeof view->metric, names->at[(at + 1) % names->shown].name);
    view->table.cursor.at = 0;
    sort_results(view);
}

/* An analysis reads the logs once, but the monitor follows the tasks that have yet to end. */
static void follow_tasks(struct array_view *view)
{
    struct array_report *report = &view->report;
    if (!app_slurm(view->app) || !report->results.is_open || !report->results.len)
        return;
    const struct monitor *monitor = app_monitor_of(view->app, report->tasks.at[0]);
    if (view->monitor_revision == monitor_revision(monitor))
        return;
    view->monitor_revision = monitor_revision(monitor);
    struct jobs tasks = {0};
    VEC_EACH (task, &report->tasks)
        if (job_phase(*task) == PHASE_ENDED && !monitor_find(monitor, (*task)->id))
            jobs_add(&tasks, job_copy(*task));
    VEC_EACH (entry, monitor_entries(monitor))
        if ((*entry)->job->key.base == report->group->base &&
            ((*entry)->job->log || job_phase((*entry)->job) != PHASE_ENDED))
            jobs_add(&tasks, job_copy((*entry)->job));
    jobs_free(&report->tasks);
    report->tasks = tasks;
    int64_t remaining_s = array_remaining_s(&tasks);
    report->ends_at = remaining_s > 0 ? clock_now() + remaining_s : UNKNOWN;
    sort_results(view);
}

/* The limits that bound its advice may arrive after it opens. */
static void update(void *self)
{
    struct array_view *view = self;
    analysis_update(view->analysis);
    if (view->revision == view->analysis->revision) {
        follow_tasks(view);
        return;
    }
    view->monitor_revision = 0;
    view->revision = view->analysis->revision;
    array_report_free(&view->report);
    analysis_group(view->analysis, job_set_group(&view->analysis->set, view->member, view->kind),
                   &view->report);
    sort_results(view);
}

static void draw(void *self, struct page *page)
{
    enum { MAX_LISTED_CAUSES = 4, LINES_BELOW = 6 };
    struct array_view *view = self;
    const struct array_report *report = &view->report;
    struct grid troubles = {0};
    array_page_top(page, report);
    if (view->table.count)
        page_newline(page);
    table_draw(&view->table, page, report->results.len && !report->summary.causes.len ? 0 : LINES_BELOW);
    if (report->results.len)
        array_page_troubles(&troubles, report, MAX_LISTED_CAUSES);
    if (troubles.cells.len) {
        page_newline(page);
        grid_draw(&troubles, page);
    }
    array_page_cause_notes(page, &report->summary);
    if (cause_in(view, table_selected(&view->table)))
        array_page_example(page, report, cause_in(view, table_selected(&view->table)));
    array_page_bottom(page, report);
    results_page_curves(page, &report->results, table_selected(&view->table));
}

/* Without tags it is the whole array that is submitted again. */
static void resubmit_all(const struct array_view *view)
{
    const struct array_report *report = &view->report;
    struct jobs jobs = {0};
    for (uint32_t i = report->group->first; i != NO_JOB; i = report->set->members[i].next[view->kind])
        jobs_add(&jobs, job_copy(job_store_get(report->set->store, i)));
    app_resubmit(view->app, &jobs, true);
    jobs_free(&jobs);
}

static bool offers(void *self, int action)
{
    const struct array_view *view = self;
    if (action == ACTION_METRIC)
        return view->report.results.len;
    return (action != ACTION_EDIT && action != ACTION_RESUBMIT) || view->kind == GROUP_ARRAY;
}

static bool act(void *self, const struct input *input)
{
    struct array_view *view = self;
    if (!offers(view, input->action))
        return true;
    if (input->action == ACTION_OPEN || input->action == ACTION_LOG)
        open_selected(view, input->action == ACTION_LOG);
    else if (input->action == ACTION_EDIT)
        app_edit_script(view->app, job_in(view, table_selected(&view->table)));
    else if (input->action == ACTION_RESUBMIT && !view->table.tags.len)
        resubmit_all(view);
    else if (input->action == ACTION_METRIC)
        take_next_metric(view);
    else if (input->action == ACTION_FOLD)
        open_jobs(view, NULL);
    else
        return false;
    return true;
}

static struct table *table_of(void *self)
{
    return &((struct array_view *)self)->table;
}

static struct row_verdict verdict_of(void *self)
{
    const struct array_view *view = self;
    return row_verdict_of_group(view->report.group, view->report.set->config);
}

static void close_array(void *self)
{
    struct array_view *view = self;
    table_clear(&view->table);
    array_report_free(&view->report);
    analysis_free(view->analysis);
    free(view);
}

static const enum action actions[] = {ACTION_OPEN,     ACTION_LOG,  ACTION_METRIC, ACTION_EDIT,
                                      ACTION_RESUBMIT, ACTION_FOLD, ACTION_NONE};

static const struct view view_array = {.title = N_("Report"),
                                       .actions = actions,
                                       .update = update,
                                       .draw = draw,
                                       .act = act,
                                       .table = table_of,
                                       .indented = true,
                                       .close = close_array,
                                       .verdict = verdict_of,
                                       .offers = offers};

static void open_report(struct app *app, const struct jobs *jobs, enum group_kind kind, uint32_t member)
{
    static const struct table_source source = {.name = name_row, .jobs = add_row_jobs};
    struct array_view *view = xmalloc(sizeof *view);
    *view = (struct array_view){
        .app = app, .kind = kind, .member = member, .table = {.source = &source, .self = view}};
    view->analysis =
        analysis_of_jobs(jobs->len ? monitor_source(app_monitor_of(app, jobs->at[0])) : app_source(app), jobs,
                         kind == GROUP_ARRAY);
    update(view);
    app_open_view(app, &view_array, view);
}

void history_open_array(struct app *app, const struct jobs *tasks)
{
    open_report(app, tasks, GROUP_ARRAY, 0);
}

void history_open_group(struct app *app, const struct job_set *set, const struct group *group)
{
    struct jobs jobs = {0};
    for (uint32_t i = group->first; app_slurm(app) && i != NO_JOB; i = set->members[i].next[group->kind])
        jobs_add(&jobs, job_copy(job_store_get(set->store, i)));
    open_report(app, &jobs, group->kind, jobs.len ? 0 : group->first);
    jobs_free(&jobs);
}
