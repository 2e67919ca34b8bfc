/* An array's or a workflow's report, and the lists of its jobs. */
#include "judge/groups/array_pace.h"
#include "show/draw/widgets.h"
#include "show/pages/array_page.h"
#include "show/pages/results_page.h"
#include "ui/fix.h"
#include "ui/history.h"
#include "util/str.h"

#include <limits.h>

enum { OUTPUT = ACTION_OWN, ALL_JOBS, METRIC, INVERT, EDIT, RESUBMIT };

struct job_list {
    struct app *app;
    const struct job_set *set;
    char *title;
    struct history_list list;
};

static void draw_jobs(void *self, struct page *page)
{
    struct job_list *jobs = self;
    page_wrap(page, STYLE_HEADING, jobs->title);
    history_list_draw(&jobs->list, jobs->set, page);
}

static bool act_on_jobs(void *self, const struct input *input)
{
    struct job_list *jobs = self;
    if (!cursor_opens(&jobs->list.cursor, input) && input->action != OUTPUT)
        return cursor_move(&jobs->list.cursor, input);
    history_list_open(&jobs->list, jobs->set, jobs->app, input->action == OUTPUT ? &view_output : NULL);
    return true;
}

static void close_jobs(void *self)
{
    struct job_list *jobs = self;
    history_list_clear(&jobs->list);
    free(jobs->title);
    free(jobs);
}

static const struct binding job_list_bindings[] = {
    {"Enter", ACTION_OPEN, N_("Open"), N_("open the job's efficiency")},
    {"o", OUTPUT, N_("Log"), N_("open the job's output")},
    {0},
};

static const struct view view_group_jobs = {.title = N_("Tasks"),
                                            .bindings = job_list_bindings,
                                            .draw = draw_jobs,
                                            .act = act_on_jobs,
                                            .close = close_jobs};

struct array_view {
    struct app *app;
    struct array_report report;
    struct analysis *analysis;
    uint64_t revision; /* of the analysis that the report is of */
    enum group_kind kind;
    uint32_t member;                              /* a job of the group, in the analysis's store */
    size_t selected;                              /* among the causes, then the results, then the outliers */
    size_t cause_line, result_line, outlier_line; /* where those were last drawn */
    size_t first_result, result_rows;             /* of those shown */
    uint64_t monitor_revision;
    char metric[METRIC_NAME];
    bool inverted;
};

static size_t choices_in(const struct array_view *view)
{
    return view->report.summary.causes.len + view->report.results.len + view->report.summary.outliers.len;
}

/* With no cause, all of the group's jobs. */
static void open_jobs(const struct array_view *view, const struct failure_group *cause)
{
    struct job_list *jobs = xcalloc(1, sizeof *jobs);
    char *title = group_title(view->report.group);
    jobs->app = view->app;
    jobs->set = view->report.set;
    jobs->title = cause ? xasprintf("%s: %s", title, cause->words) : xstrdup(title);
    free(title);
    for (size_t i = 0; cause && i < cause->jobs.len; i++)
        VEC_PUSH(&jobs->list.rows, cause->jobs.at[i]);
    if (!cause)
        job_set_rows_of_group(jobs->set, view->report.group, &jobs->list.rows);
    app_open_view(view->app, &view_group_jobs, jobs);
}

static void open_selected(const struct array_view *view, bool log)
{
    const struct array_summary *summary = &view->report.summary;
    const struct failure_group *cause =
        view->selected < summary->causes.len ? &summary->causes.at[view->selected] : NULL;
    if (!choices_in(view) || (cause && !log && cause->jobs.len > 1)) {
        open_jobs(view, cause);
        return;
    }
    const struct array_results *results = &view->report.results;
    size_t after = view->selected - summary->causes.len;
    if (!cause && after < results->len) {
        app_open_job(view->app, results->at[after].job,
                     log                         ? &view_output
                     : results->at[after].metric ? &view_curves
                                                 : NULL);
        return;
    }
    uint32_t index = cause ? cause->jobs.at[0] : summary->outliers.at[after - results->len].job;
    app_open_job(view->app, job_store_get(view->report.set->store, index), log ? &view_output : NULL);
}

static void sort_results(struct array_view *view)
{
    array_results_free(&view->report.results);
    array_results_of(&view->report.tasks, view->metric, &view->report.results);
    if (view->inverted)
        array_results_invert(&view->report.results);
    view->selected = MIN_OF(view->selected, MAX_OF(choices_in(view), 1) - 1);
}

static void change_results(struct array_view *view, int action)
{
    const struct metrics *names = view->report.results.names;
    size_t at = (size_t)(metrics_find(names, view->report.results.name) - names->at);
    str_copy(view->metric, sizeof view->metric, names->at[(at + (action == METRIC)) % names->shown].name);
    view->inverted ^= action == INVERT;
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

static void draw_results(struct array_view *view, struct page *page)
{
    size_t at = view->selected - view->report.summary.causes.len;
    bool is_selected = at < view->report.results.len;
    enum { MIN_ROWS = 4, OTHER_LINES = 3 };
    size_t rows = view->result_rows = (size_t)MAX_OF(page_lines_left(page) - OTHER_LINES, MIN_ROWS);
    view->first_result =
        MIN_OF(view->first_result, view->report.results.len - MIN_OF(rows, view->report.results.len));
    if (is_selected)
        view->first_result = MAX_OF(MIN_OF(view->first_result, at), at < rows ? 0 : at + 1 - rows);
    page_newline(page);
    view->result_line = page->lines.len + 1;
    results_page_table(page, &view->report.results, view->first_result, rows);
    if (is_selected)
        page->lines.at[view->result_line + at - view->first_result].selected = INT_MAX;
}

static void draw(void *self, struct page *page)
{
    struct array_view *view = self;

    const struct array_summary *summary = &view->report.summary;
    size_t choice = 0;
    array_page_top(page, &view->report);
    if (summary->causes.len)
        widget_heading(page, _("Failures, by cause and node"));
    view->cause_line = page->lines.len;
    VEC_EACH (cause, &summary->causes) {
        array_page_cause(page, cause);
        if (choice++ == view->selected)
            page_select_line(page);
    }
    array_page_cause_notes(page, summary);
    if (view->selected < summary->causes.len)
        array_page_example(page, &view->report, &summary->causes.at[view->selected]);
    if (view->report.results.len)
        draw_results(view, page);
    choice += view->report.results.len;
    if (summary->outliers.len)
        widget_heading(page, _("Outliers"));
    view->outlier_line = page->lines.len;
    VEC_EACH (outlier, &summary->outliers) {
        array_page_outlier(page, &view->report, outlier);
        if (choice++ == view->selected)
            page_select_line(page);
    }
    array_page_bottom(page, &view->report);
}

static bool take_click(struct array_view *view, size_t line)
{
    size_t causes = view->report.summary.causes.len;
    size_t results = view->report.results.len;
    size_t choice = line - view->cause_line;
    if (line - view->result_line < MIN_OF(results, view->result_rows))
        choice = causes + view->first_result + (line - view->result_line);
    else if (line - view->outlier_line < view->report.summary.outliers.len)
        choice = causes + results + (line - view->outlier_line);
    else if (choice >= causes)
        return false;
    if (choice == view->selected)
        open_selected(view, false);
    view->selected = choice;
    return true;
}

static void edit_or_resubmit(const struct array_view *view, int action)
{
    const struct array_report *report = &view->report;
    bool on_cause = view->selected < report->summary.causes.len;
    struct jobs jobs = {0};
    if (action == EDIT) {
        if (app_refuses_key(view->app))
            return;
        app_edit_script(
            view->app,
            job_store_get(report->set->store, on_cause ? report->summary.causes.at[view->selected].jobs.at[0]
                                                       : report->group->example));
        return;
    }
    for (uint32_t i = report->group->first; i != NO_JOB; i = report->set->members[i].next[view->kind])
        jobs_add(&jobs, job_copy(job_store_get(report->set->store, i)));
    app_resubmit(view->app, &jobs, true);
    jobs_free(&jobs);
}

static bool offers(void *self, int action)
{
    const struct array_view *view = self;
    if (action == METRIC || action == INVERT)
        return view->report.results.len;
    return action < EDIT || (view->kind == GROUP_ARRAY && app_slurm(view->app));
}

/* Past the last choice, the moving keys scroll the page. */
static bool act(void *self, const struct input *input)
{
    struct array_view *view = self;
    if (input->action == ACTION_OPEN || input->action == OUTPUT)
        open_selected(view, input->action == OUTPUT);
    else if (input->action >= EDIT && offers(view, input->action))
        edit_or_resubmit(view, input->action);
    else if ((input->action == METRIC || input->action == INVERT) && offers(view, input->action))
        change_results(view, input->action);
    else if (input->action == ALL_JOBS)
        open_jobs(view, NULL);
    else if (input->action == ACTION_DOWN && view->selected + 1 < choices_in(view))
        view->selected++;
    else if (input->action == ACTION_UP && view->selected > 0)
        view->selected--;
    else
        return input->action == ACTION_CLICK && take_click(view, (size_t)input->line);
    return true;
}

static void close_array(void *self)
{
    struct array_view *view = self;
    array_report_free(&view->report);
    analysis_free(view->analysis);
    free(view);
}

static const struct binding bindings[] = {
    {"Enter", ACTION_OPEN, N_("Open"), N_("open the selected tasks")},
    {"o", OUTPUT, N_("Log"), N_("open the output of the first of them")},
    {"m", METRIC, N_("Metric"), N_("sort the tasks by the next metric")},
    {"I", INVERT, NULL, N_("invert their order")},
    {"e", EDIT, N_("Edit"), N_("edit its script, in $VISUAL or $EDITOR")},
    {"R", RESUBMIT, N_("Resubmit"), N_("submit the tasks that did not complete again")},
    {"F5 a", ALL_JOBS, N_("All"), N_("list every job of the array or workflow")},
    {0},
};

static const struct view view_array = {.title = N_("Report"),
                                       .bindings = bindings,
                                       .update = update,
                                       .draw = draw,
                                       .act = act,
                                       .close = close_array,
                                       .offers = offers};

static void open_report(struct app *app, const struct jobs *jobs, enum group_kind kind, uint32_t member)
{
    struct array_view *view = xmalloc(sizeof *view);
    *view = (struct array_view){.app = app, .kind = kind, .member = member};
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
