#include "ui/view_work.h"

#include "judge/sizing/size_limits.h"
#include "show/pages/work_page.h"
#include "source/site_watch.h"
#include "ui/table.h"
#include "util/i18n.h"
#include "util/str.h"

struct work_view {
    struct app *app;
    struct source *source;
    struct entry *entry; /* held; NULL where the jobs are copies */
    struct jobs jobs;
    struct work_report report;
    struct site_watch site;
    uint64_t revision;
    struct table table;
};

static void update(void *self)
{
    struct work_view *view = self;
    uint64_t revision =
        1 + view->source->site->revision + (view->entry ? monitor_revision(view->entry->monitor) : 0);
    if (revision == view->revision)
        return;
    view->revision = revision;
    work_report_free(&view->report);
    if (view->entry) {
        struct entries members = {0};
        monitor_work_of(view->entry, &members);
        view->jobs.len = 0;
        VEC_EACH (member, &members)
            jobs_add(&view->jobs, (*member)->job);
        VEC_FREE(&members);
    }
    if (view->jobs.len)
        work_report_of(view->source, &view->jobs, clock_now(), &view->report);
    struct grid grid = {0};
    if (view->report.parts.len)
        work_page_grid(&grid, &view->report, 0, view->report.parts.len, app_is_ascii(view->app));
    table_set_grid(&view->table, &grid);
}

static void draw(void *self, struct page *page)
{
    struct work_view *view = self;
    update(view);
    if (!view->report.parts.len) {
        page_wrap(page, STYLE_PLAIN, _("Its other jobs have left the list."));
        return;
    }
    work_page_title(page, &view->report);
    table_draw(&view->table, page, page->height / 2);
    if (table_selected(&view->table) != NO_ROW)
        work_page_part(page, &view->report, table_selected(&view->table));
    work_page_trouble(page, &view->report);
}

static struct table *table_of(void *self)
{
    update(self);
    return &((struct work_view *)self)->table;
}

static struct label name_part(void *self, size_t row)
{
    const struct work_part *part = &((const struct work_view *)self)->report.parts.at[row];
    struct label name = format_count(part->lead->key.base);
    if (part->lead->work.kind == WORK_WORKFLOW)
        str_copy(name.text, sizeof name.text, str_or(part->name, "-"));
    return name;
}

/* Of a rule, the job that most needs a look. */
static void add_part_jobs(void *self, size_t row, struct jobs *jobs)
{
    const struct work_view *view = self;
    VEC_EACH (job, &view->jobs)
        if ((*job)->key.base == view->report.parts.at[row].lead->key.base)
            jobs_add(jobs, job_copy(*job));
}

static bool act(void *self, const struct input *input)
{
    const struct work_view *view = self;
    size_t row = table_selected(&view->table);
    if (row == NO_ROW || (input->action != ACTION_OPEN && input->action != ACTION_LOG))
        return false;
    app_open_job(view->app, view->report.parts.at[row].lead,
                 input->action == ACTION_LOG ? &view_output : NULL);
    return true;
}

static struct row_verdict verdict_of(void *self)
{
    struct row_verdict verdict = ((const struct work_view *)self)->report.row.verdict;
    verdict.note = verdict.note ? xstrdup(verdict.note) : NULL;
    return verdict;
}

static void targets(void *self, struct entries *entries)
{
    const struct work_view *view = self;
    if (view->entry)
        monitor_work_of(view->entry, entries);
}

static void copies(void *self, struct strings *texts)
{
    struct work_view *view = self;
    update(view);
    size_t row = table_selected(&view->table);
    char *advice = row == NO_ROW ? NULL : work_page_advice(&view->report.parts.at[row]);
    if (advice)
        strings_add(texts, advice);
    free(advice);
}

static void close_work(void *self)
{
    struct work_view *view = self;
    table_clear(&view->table);
    site_watch_stop(&view->site);
    work_report_free(&view->report);
    if (view->entry) {
        monitor_release(view->entry->monitor, view->entry);
        VEC_FREE(&view->jobs);
    }
    jobs_free(&view->jobs);
    free(view);
}

static const enum action actions[] = {ACTION_OPEN, ACTION_LOG, ACTION_NONE};

static const struct view view_work = {.title = N_("Work"),
                                      .actions = actions,
                                      .indented = true,
                                      .update = update,
                                      .draw = draw,
                                      .act = act,
                                      .table = table_of,
                                      .verdict = verdict_of,
                                      .close = close_work,
                                      .targets = targets,
                                      .copies = copies};

static void open_view(struct work_view view, const struct job *job)
{
    struct work_view *own = xmalloc(sizeof *own);
    static const struct table_source source = {.name = name_part, .jobs = add_part_jobs};
    *own = view;
    own->table = (struct table){.source = &source, .self = own};
    own->source = app_slurm(view.app) ? monitor_source(app_monitor_of(view.app, job)) : app_source(view.app);
    own->site.once = true;
    if (job->work.kind == WORK_WORKFLOW)
        site_watch_start(&own->site, own->source, SITE_FOR_SIZING, job->user);
    update(own);
    VEC_EACH (part, &own->report.parts)
        if (part->lead->key.base == own->report.row.lead->key.base)
            table_select(&own->table, (size_t)(part - own->report.parts.at));
    app_open_view(view.app, &view_work, own);
}

void view_work_open(struct app *app, struct entry *entry)
{
    open_view((struct work_view){.app = app, .entry = monitor_hold(entry->monitor, entry->job)}, entry->job);
}

void view_work_open_jobs(struct app *app, struct jobs *jobs)
{
    open_view((struct work_view){.app = app, .jobs = *jobs}, jobs->at[0]);
    *jobs = (struct jobs){0};
}
