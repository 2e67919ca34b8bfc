#include "ui/view_compare.h"

#include "show/pages/compare_page.h"
#include "source/recording/load.h"
#include "util/i18n.h"

struct compare_view {
    const struct config *config;
    VEC(struct analysis *) analyses; /* one for each cluster, until all are done */
    struct comparison comparison;
    struct recording_loader *loader;
    size_t loaded; /* the recordings of so many runs have been looked for */
};

static void drop_analyses(struct compare_view *view)
{
    VEC_EACH (analysis, &view->analyses)
        analysis_free(*analysis);
    VEC_FREE(&view->analyses);
}

static void take_recording(void *self, struct recording_summary *summary)
{
    struct compare_view *view = self;
    view->loader = NULL;
    view->comparison.runs.at[view->loaded++].recording = summary;
}

static void update(void *self)
{
    struct compare_view *view = self;
    bool done = view->analyses.len > 0;
    VEC_EACH (analysis, &view->analyses) {
        analysis_update(*analysis);
        done &= (*analysis)->stage == STAGE_DONE;
    }
    if (done) {
        VEC_EACH (analysis, &view->analyses)
            compare_add(&view->comparison, *analysis);
        compare_finish(&view->comparison, NULL);
        drop_analyses(view);
    }
    while (!view->loader && view->loaded < view->comparison.runs.len) {
        const struct job *job = view->comparison.runs.at[view->loaded].job;
        if (job->observed)
            view->loader = recording_load_start(view->config, job, take_recording, view);
        else
            view->loaded++;
    }
}

static void draw(void *self, struct page *page)
{
    const struct compare_view *view = self;
    if (view->comparison.runs.len)
        compare_page(page, &view->comparison);
    else
        page_wrap(page, STYLE_DIM, _("Asking Slurm..."));
}

static void close_view(void *self)
{
    struct compare_view *view = self;
    drop_analyses(view);
    recording_load_cancel(view->loader);
    comparison_free(&view->comparison);
    free(view);
}

static const struct view view_compare = {
    .title = N_("Compare"), .indented = true, .update = update, .draw = draw, .close = close_view};

void view_compare_open(struct app *app, const struct entries *targets)
{
    if (targets->len < 2 || targets->len > MAX_COMPARED_RUNS || !app_slurm(app)) {
        app_notify(app, STYLE_INFO, _("Tag 2 to %d jobs with %s first."), MAX_COMPARED_RUNS,
                   app_key(app, ACTION_TAG).text);
        return;
    }
    struct compare_view *view = xmalloc(sizeof *view);
    *view = (struct compare_view){.config = app_config(app)};
    VEC_EACH (monitor, app_monitors(app)) {
        struct analysis *analysis =
            analysis_new(monitor_source(*monitor), &(struct job_filter){0}, DEPTH_FINDINGS);
        VEC_EACH (entry, targets)
            if ((*entry)->monitor == *monitor)
                analysis_add(analysis, job_copy((*entry)->job));
        if (analysis->store->len)
            compare_prepare(analysis);
        VEC_PUSH(&view->analyses, analysis);
    }
    app_open_view(app, &view_compare, view);
}
