/* What a job made of what it reserved, so far or in the end, and what to ask for next time. */
#include "analysis/analysis.h"
#include "monitor/live.h"
#include "monitor/recording_watch.h"
#include "show/draw/log_text.h"
#include "show/draw/widgets.h"
#include "show/pages/answer_page.h"
#include "show/pages/job_page.h"
#include "show/pages/jobstats_page.h"
#include "show/pages/recording_page.h"
#include "ui/app.h"
#include "ui/preview_log.h"
#include "util/str.h"
#include <math.h>

struct efficiency_view {
    struct app *app;
    struct entry *entry;
    struct recording_watch *recording;
    struct log_tail tail;
    struct preview_log log;
    struct analysis *analysis; /* for its advice, once it has ended */
    int64_t analysed_start;
    bool has_room; /* for the end of its log, which a cause or its last errors would repeat */
    size_t index;  /* of the job there, or SIZE_MAX */
};

static bool applies(const struct app *app, const struct job *job)
{
    return job_phase(job) != PHASE_WAITING || !tab_needs_files(app, job);
}

static void *open_efficiency(struct app *app, struct entry *entry)
{
    struct efficiency_view *view = xcalloc(1, sizeof *view);
    view->app = app;
    view->entry = entry;

    view->recording = tab_needs_files(app, entry->job) ? recording_watch_open(app_monitor(app), entry) : NULL;
    return view;
}

static void close_efficiency(void *self)
{
    struct efficiency_view *view = self;
    recording_watch_close(view->recording);
    log_tail_close(&view->tail);
    preview_log_close(&view->log);
    analysis_free(view->analysis);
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

static void update(void *self)
{
    struct efficiency_view *view = self;
    struct job *job = view->entry->job;
    if (view->analysed_start != job->start) { /* a job that is requeued starts over */
        analysis_free(view->analysis);
        view->analysis = NULL;
    }
    bool is_final = job_phase(job) == PHASE_ENDED && job->accounted && job->files != FACT_LOADING;
    if (!view->analysis && (is_final || !app_slurm(view->app)) &&
        (!app_source(view->app)->snapshot || job_saved_files(job))) {
        view->analysis = analysis_of_jobs(app_source(view->app), &(struct jobs){&job, 1, 1}, false);
        view->analysed_start = job->start;
        view->index = SIZE_MAX;
    }
    if (view->analysis)
        analysis_update(view->analysis);
    if (view->analysis && view->index == SIZE_MAX)
        view->index = analysis_find(view->analysis, job);
    if (job->log && job->log->no_cause)
        log_tail_update(&view->tail, job);
    preview_log_update(&view->log, view->has_room ? view->entry : NULL);
}

static void draw(void *self, struct page *page)
{
    struct efficiency_view *view = self;
    const struct job *job = view->entry->job;
    struct verdict verdict;
    bool advised = view->analysis && view->analysis->stage == STAGE_DONE && view->index != SIZE_MAX;
    if (advised)
        analysis_verdict(view->analysis, view->index, &verdict);
    else
        verdict_of_job(app_source(view->app), job, &verdict);
    if (!answer_page(page, &verdict, &(struct answer_options){.max_words = INT16_MAX, .with_info = true}))
        answer_page_all_clear(page, &verdict);
    if (view->tail.lines.len && !verdict.assessment.cause)
        log_text_draw_tail(page, &view->tail, job);
    if (page->lines.len)
        page_newline(page);
    bool partial = verdict.facts.figures.basis == BASIS_PARTIAL;
    if (partial && app_slurm(view->app))
        draw_waiting(view, page);
    if (job_progress(job) && !isnan(job_progress(job)->pct))
        job_page_progress(page, job, clock_now());
    job_page_gauges(page, job, &verdict.assessment);
    jobstats_page(page, job, &verdict.assessment.figures);
    if (advised) {
        job_page_advice(page, &verdict.facts, &verdict.sizing);
    } else if (view->analysis && view->analysis->asked_runs) {
        widget_heading(page, _("Next time"));
        page_wrap(page, STYLE_DIM, _("Looking at its other runs..."));
    }

    if (!partial && job->steps.len && page_wants_more(page))
        job_page_steps(page, job);
    recording_draw(page, recording_watch_summary(view->recording), job, app_config(view->app));
    view->has_room = page_lines_left(page) > 3 && !verdict.assessment.cause && !view->tail.lines.len;
    log_text_draw_end(page, &view->log.window);
    verdict_free(&verdict);
}

static void copies(void *self, struct strings *texts)
{
    const struct efficiency_view *view = self;
    if (!view->analysis || view->index == SIZE_MAX)
        return;
    struct verdict verdict;
    struct buf lines = {0};
    analysis_verdict(view->analysis, view->index, &verdict);
    VEC_EACH (option, &verdict.advice)
        buf_printf(&lines, "#SBATCH %s\n", *option);
    if (lines.len)
        strings_add(texts, lines.data);
    buf_free(&lines);
    verdict_free(&verdict);
}

const struct view view_efficiency = {.title = N_("Efficiency"),
                                     .indented = true,
                                     .applies = applies,
                                     .open = open_efficiency,
                                     .update = update,
                                     .draw = draw,
                                     .copies = copies,
                                     .shows_time = true,
                                     .close = close_efficiency};
