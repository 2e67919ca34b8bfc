/* A plot of any of the metrics in a job's log. */
#include "analysis/job_metrics.h"
#include "show/draw/plot.h"
#include "ui/app.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/str.h"
#include "wire/metrics_pack.h"

#include <stdio.h>

enum { READ_TIMEOUT_MS = 10000, INTERVAL_MS = 3000 };

struct curves {
    struct entry *entry;
    struct metrics *metrics; /* NULL until they are read */
    struct child *child;
    struct timer timer;
    char chosen[METRIC_NAME];
    bool log_scale, by_time;
};

static bool applies(const struct app *app, const struct job *job)
{
    (void)app;
    return job->log && job->log->metrics && job->log->metrics->shown;
}

static int read_in_child(void *context)
{
    const struct curves *curves = context;
    pack_metrics(job_metrics_detailed(curves->entry->job, curves->metrics));
    return fflush(stdout) != 0;
}

static void read_on(void *context);

static void take_metrics(void *context, const struct child_result *result)
{
    struct curves *curves = context;
    const char *from = result->output;
    curves->child = NULL;
    if (result->status == 0) {
        metrics_free(curves->metrics);
        curves->metrics = unpack_metrics(&from);
    }
    if (job_phase(curves->entry->job) == PHASE_RUNNING && !job_saved_files(curves->entry->job))
        timer_start(&curves->timer, INTERVAL_MS, read_on, curves);
}

static void read_on(void *context)
{
    ((struct curves *)context)->child = child_start(&(struct child_spec){.run = read_in_child,
                                                                         .deadline_ms = READ_TIMEOUT_MS,
                                                                         .keeps_output = true,
                                                                         .on_exit = take_metrics,
                                                                         .context = context});
}

static void *open_curves(struct app *app, struct entry *entry)
{
    (void)app;
    struct curves *curves = xcalloc(1, sizeof *curves);
    curves->entry = entry;
    read_on(curves);
    return curves;
}

static const struct metric *chosen_metric(const struct curves *curves)
{
    const struct metric *metric = metrics_find(curves->metrics, curves->chosen);
    metric = metric ? metric : metrics_diverged(curves->metrics);
    return metric || !curves->metrics || !curves->metrics->shown ? metric : curves->metrics->at;
}

static void draw_names(struct page *page, const struct metrics *metrics, const struct metric *chosen)
{
    const struct metric *first = chosen;
    for (int width = (int)strlen(chosen->name) + 6; first > metrics->at; first--)
        if ((width += (int)strlen(first[-1].name) + 2) > page->width)
            break;
    for (const struct metric *metric = first; metric < metrics->at + metrics->shown; metric++) {
        if (metric > chosen && page->column + (int)strlen(metric->name) + 3 > page->width) {
            page_put(page, STYLE_DIM, "...");
            break;
        }
        page_printf(page, metric == chosen ? STYLE_MATCH : STYLE_PLAIN, metric == chosen ? "[%s]" : " %s ",
                    metric->name);
    }
    page_newline(page);
}

static void draw(void *self, struct page *page)
{
    const struct curves *curves = self;
    const struct metric *metric = chosen_metric(curves);
    if (!metric) {
        page_wrap(page, STYLE_DIM,
                  curves->child && !curves->metrics ? _("Reading the log...")
                                                    : _("No named numbers could be read from its log."));
        return;
    }
    bool log_scale = curves->log_scale && metric->max > 0;
    draw_names(page, curves->metrics, metric);
    page_printf(page, isfinite(metric->last.value) ? STYLE_PLAIN : STYLE_CRITICAL,
                _("last %s, least %s, most %s"), format_metric(metric->last.value).text,
                format_metric(metric->min).text, format_metric(metric->max).text);
    if (curves->log_scale)
        page_printf(page, STYLE_DIM, "; %s",
                    log_scale ? _("log scale") : _("no log scale for values below zero"));
    if (curves->metrics->is_sampled)
        page_printf(page, STYLE_DIM, "; %s", _("from a sample of the log"));
    page_newline(page);
    plot_draw(page, &(struct plot){&(struct plot_series){.metric = metric}, 1, curves->by_time, log_scale},
              page_lines_left(page));
}

static bool act(void *self, const struct input *input)
{
    struct curves *curves = self;
    const struct metric *metric = chosen_metric(curves);
    if (metric &&
        (input->action == ACTION_METRIC || input->action == ACTION_DOWN || input->action == ACTION_UP)) {
        size_t count = curves->metrics->shown;
        size_t at = (size_t)(metric - curves->metrics->at) + (input->action == ACTION_UP ? count - 1 : 1);
        str_copy(curves->chosen, sizeof curves->chosen, curves->metrics->at[at % count].name);
        return true;
    }
    curves->log_scale ^= input->action == ACTION_LOG_SCALE;
    curves->by_time ^= input->action == ACTION_BY_TIME;
    return input->action == ACTION_LOG_SCALE || input->action == ACTION_BY_TIME;
}

static void close_curves(void *self)
{
    struct curves *curves = self;
    child_abandon(curves->child);
    timer_stop(&curves->timer);
    metrics_free(curves->metrics);
    free(curves);
}

static const enum action actions[] = {ACTION_METRIC, ACTION_LOG_SCALE, ACTION_BY_TIME, ACTION_NONE};

const struct view view_curves = {.title = N_("Curves"),
                                 .actions = actions,
                                 .indented = true,
                                 .applies = applies,
                                 .open = open_curves,
                                 .draw = draw,
                                 .act = act,
                                 .close = close_curves};
