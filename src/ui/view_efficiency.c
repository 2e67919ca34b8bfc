/* What a job made of what it reserved, so far or in the end, and what to ask for next time. */
#include "analysis/evidence.h"
#include "judge/sizing/size_limits.h"
#include "monitor/recording_watch.h"
#include "monitor/site_watch.h"
#include "show/draw/log_text.h"
#include "show/draw/widgets.h"
#include "show/pages/job_page.h"
#include "show/pages/recording_page.h"
#include "ui/history.h"
#include "util/str.h"

struct efficiency_view {
    struct app *app;
    struct entry *entry;
    struct recording_watch *recording;
    struct log_tail tail;
    struct site_watch site;
    struct evidence evidence; /* gathered once the job has ended, if it could change anything */
    size_t saved_index;       /* of the job in saved output, or SIZE_MAX */
};

static bool applies(const struct app *app, const struct job *job)
{
    return job_phase(job) != PHASE_WAITING || !app_slurm(app);
}

static size_t find_saved(const struct job *job)
{
    const struct job_set *set = history_saved_job_set();
    for (size_t i = 0; set && i < set->store->len; i++) {
        const struct job *saved = job_store_get(set->store, i);
        if (saved->id == job->id && saved->cluster == job->cluster && saved->start == job->start &&
            saved->elapsed_s == job->elapsed_s)
            return i;
    }
    return SIZE_MAX;
}

static void *open_efficiency(struct app *app, struct entry *entry)
{
    struct efficiency_view *view = xcalloc(1, sizeof *view);
    view->app = app;
    view->entry = entry;
    view->saved_index = find_saved(entry->job);
    view->recording = app_slurm(app) ? recording_watch_open(app_monitor(app), entry) : NULL;
    return view;
}

static void close_efficiency(void *self)
{
    struct efficiency_view *view = self;
    recording_watch_close(view->recording);
    log_tail_close(&view->tail);
    site_watch_stop(&view->site);
    evidence_close(&view->evidence);
    free(view);
}

static void draw_waiting(const struct efficiency_view *view, struct page *page)
{
    const struct feed *accounting = monitor_accounting_feed(app_monitor(view->app));
    if (accounting->status != QUERY_NO_ACCOUNTING && accounting->status != QUERY_NO_SLURM)
        page_wrap(page, STYLE_INFO, _("Waiting for accounting to record the job's figures..."));
    if (accounting->error)
        page_wrap(page, STYLE_WARNING, accounting->error);
}

static void draw_advice(struct efficiency_view *view, const struct job_facts *facts, struct page *page)
{
    struct slurm *slurm = app_slurm(view->app);
    struct sizing sizing;
    if (slurm && !view->evidence.job && evidence_matters(facts))
        evidence_gather(&view->evidence, slurm, facts->config, facts->job, NULL);
    if (view->evidence.job)
        site_watch_start(&view->site, app_monitor(view->app), size_limits_site_parts(site_shared()),
                         facts->job->user);
    if (view->saved_index != SIZE_MAX) {
        job_set_size(history_saved_job_set(), view->saved_index, facts, NULL, &sizing);
        job_page_advice(page, facts, &sizing);
    } else if (view->evidence.done && site_watch_settled(&view->site)) {
        evidence_size(&view->evidence, facts, NULL, site_shared(), &sizing);
        job_page_advice(page, facts, &sizing);
    } else if (view->evidence.job) {
        widget_heading(page, _("Next time"));
        page_wrap(page, STYLE_DIM, _("Looking at its script, its other runs and the partition's limits..."));
    }
}

static void draw(void *self, struct page *page)
{
    struct efficiency_view *view = self;
    struct job *job = view->entry->job;
    const struct config *config = app_config(view->app);
    /* A job that is requeued starts over. */
    if (view->evidence.job && view->evidence.job->start != job->start) {
        evidence_close(&view->evidence);
        site_watch_stop(&view->site);
    }
    /* First, since it lays the recording over what the live probe saw. */
    const struct recording_summary *summary =
        view->recording ? recording_watch_summary(view->recording) : NULL;
    submission_mark_job(&view->evidence.submission, job);
    struct job_facts facts;
    struct assessment assessment;
    job_facts_of(job, site_shared(), config, &facts);
    assess_explain(&facts, &assessment);
    if (facts.figures.basis == BASIS_PARTIAL && app_slurm(view->app))
        draw_waiting(view, page);
    job_page_gauges(page, job, &assessment);
    job_page_findings(page, &facts, &assessment);
    draw_advice(view, &facts, page);
    if (app_slurm(view->app)) {
        log_tail_update(&view->tail, job);
        log_text_draw_tail(page, &view->tail, job);
    }
    if (facts.figures.basis != BASIS_PARTIAL)
        job_page_steps(page, job);
    recording_draw(page, summary, job, config);
    assessment_free(&assessment);
}

const struct view view_efficiency = {.title = N_("Efficiency"),
                                     .indented = true,
                                     .applies = applies,
                                     .open = open_efficiency,
                                     .draw = draw,
                                     .close = close_efficiency};
