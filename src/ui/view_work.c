#include "ui/view_work.h"

#include "judge/sizing/size_limits.h"
#include "show/pages/work_page.h"
#include "source/site_watch.h"
#include "ui/cursor.h"
#include "util/i18n.h"

enum { OUTPUT = ACTION_OWN };

struct work_view {
    struct app *app;
    struct source *source;
    struct entry *entry; /* held; NULL where the jobs are copies */
    struct jobs jobs;
    struct work_report report;
    struct site_watch site;
    uint64_t revision;
    struct cursor cursor;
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
    view->cursor.count = view->report.parts.len;
    view->cursor.at = MIN_OF(view->cursor.at, MAX_OF(view->cursor.count, 1) - 1);
}

static void draw(void *self, struct page *page)
{
    enum { MIN_ROWS = 3 };
    struct work_view *view = self;
    update(view);
    if (!view->report.parts.len) {
        page_wrap(page, STYLE_PLAIN, _("Its other jobs have left the list."));
        return;
    }
    work_page_title(page, &view->report);
    size_t first_row = page->lines.len + 1;
    int below = MIN_OF(page->height / 2, page_lines_left(page) - 1 - MIN_ROWS);
    struct page rows = {.height = page_lines_left(page) - 1 - MAX_OF(below, 0)};
    size_t end = cursor_place(&view->cursor, view->report.parts.len, &rows, 0);
    work_page_table(page, &view->report, view->cursor.top, end - view->cursor.top);
    if (first_row + view->cursor.at - view->cursor.top < page->lines.len)
        page->lines.at[first_row + view->cursor.at - view->cursor.top].selected = page->width;
    work_page_part(page, &view->report, view->cursor.at);
    work_page_trouble(page, &view->report);
}

static bool act(void *self, const struct input *input)
{
    struct work_view *view = self;
    update(view);
    if (!view->report.parts.len || input->action == ACTION_CLICK)
        return false;
    if (input->action == ACTION_OPEN || input->action == OUTPUT)
        app_open_job(view->app, view->report.parts.at[view->cursor.at].lead,
                     input->action == OUTPUT ? &view_output : NULL);
    else if (input->action == ACTION_DOWN && view->cursor.at + 1 == view->cursor.count)
        return false; /* the page scrolls */
    else
        return (input->action != ACTION_UP || view->cursor.at) && cursor_move(&view->cursor, input);
    return true;
}

static void targets(void *self, struct entries *entries)
{
    const struct work_view *view = self;
    if (view->entry)
        monitor_work_of(view->entry, entries);
}

/* The keys for a list of jobs bring an "o" of their own. */
static bool offers(void *self, int action)
{
    return action != OUTPUT || !((const struct work_view *)self)->entry;
}

static void copies(void *self, struct strings *texts)
{
    struct work_view *view = self;
    update(view);
    char *advice = view->report.parts.len ? work_page_advice(&view->report.parts.at[view->cursor.at]) : NULL;
    if (advice)
        strings_add(texts, advice);
    free(advice);
}

static void close_work(void *self)
{
    struct work_view *view = self;
    site_watch_stop(&view->site);
    work_report_free(&view->report);
    if (view->entry) {
        monitor_release(view->entry->monitor, view->entry);
        VEC_FREE(&view->jobs);
    }
    jobs_free(&view->jobs);
    free(view);
}

static const struct binding bindings[] = {
    {"Enter", ACTION_OPEN, N_("Open"), N_("open the selected job, or the rule's that most needs a look")},
    {"o", OUTPUT, N_("Log"), N_("open the job's output")},
    {0},
};

static const struct view view_work = {.title = N_("Work"),
                                      .bindings = bindings,
                                      .indented = true,
                                      .update = update,
                                      .draw = draw,
                                      .act = act,
                                      .offers = offers,
                                      .close = close_work,
                                      .targets = targets,
                                      .copies = copies};

static void open_view(struct work_view view, const struct job *job)
{
    struct work_view *own = xmalloc(sizeof *own);
    *own = view;
    own->source = app_slurm(view.app) ? monitor_source(app_monitor_of(view.app, job)) : app_source(view.app);
    own->site.once = true;
    if (job->work.kind == WORK_WORKFLOW)
        site_watch_start(&own->site, own->source, SITE_FOR_SIZING, job->user);
    update(own);
    VEC_EACH (part, &own->report.parts)
        if (part->lead->key.base == own->report.row.lead->key.base)
            own->cursor.at = (size_t)(part - own->report.parts.at);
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
