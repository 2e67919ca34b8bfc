#include "show/pages/compare_page.h"

#include "judge/compare/same_input.h"
#include "show/draw/charts.h"
#include "show/draw/diff.h"
#include "show/draw/grid.h"
#include "show/draw/plot.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"

enum { TITLE_WIDTH = 15, MIN_RUN_WIDTH = 11, MAX_DIFF_LINES = 12, MAX_GRAPH_WIDTH = 100 };

static void draw_choice(struct page *page, const struct scaling *scaling)
{
    const struct scaling_size *best = &scaling->sizes.at[scaling->best];
    unsigned long size = (unsigned long)best->size;
    char *named = xasprintf(scaling->by_gpus ? ngettext("%lu GPU", "%lu GPUs", size)
                                             : ngettext("%lu CPU", "%lu CPUs", size),
                            size);
    if (scaling->best + 1 == scaling->sizes.len)
        page_wrapf(page, STYLE_BOLD, _("Use %s, or try more: each doubling was at least 1.5 times faster."),
                   named);
    else if (best[1].median_s >= best->median_s)
        page_wrapf(page, STYLE_BOLD, _("Use %s: %d are no faster."), named, best[1].size);
    else
        page_wrapf(page, STYLE_BOLD, _("Use %s: %d are only %.2f times faster."), named, best[1].size,
                   best->median_s / best[1].median_s);
    free(named);
}

/* The speed-up is the bar, and the ideal the dots behind it. */
static char *bar_against_ideal(const struct scaling *scaling, const struct scaling_size *size,
                               const struct page *page)
{
    enum { WIDTH = 22 };
    double fastest = 1;
    VEC_EACH (each, &scaling->sizes)
        fastest = fmax(fastest, each->speedup);
    double largest = (double)scaling->sizes.at[scaling->sizes.len - 1].size / scaling->sizes.at[0].size;
    double top = fmax(fastest, fmin(largest, 2 * fastest));
    double ideal = fmin((double)size->size / scaling->sizes.at[0].size, top);
    struct buf bar = {0};
    for (int i = 0; i < (int)ceil(fmax(size->speedup, ideal) / top * WIDTH); i++)
        buf_puts(&bar, i >= (int)ceil(size->speedup / top * WIDTH) ? "." : page->ascii ? "#" : "▇");
    return buf_take(&bar);
}

static double billing_s_of(const struct comparison *comparison, const struct scaling_size *size)
{
    VEC_EACH (run, &comparison->runs)
        if (run->job == size->job)
            return run->billing_s * size->median_s / (double)run->job->elapsed_s;
    return NAN;
}

static void draw_scaling(struct page *page, const struct comparison *comparison)
{
    const struct scaling *scaling = &comparison->scaling;
    struct grid grid = {0};
    grid_column(&grid, scaling->by_gpus ? _("GPUS") : _("CPUS"), GRID_RIGHT);
    grid_column(&grid, _("TIME"), 0);
    grid_column(&grid, _("EFFICIENCY"), GRID_RIGHT);
    grid_column(&grid, _("COST"), GRID_RIGHT);
    grid_column(&grid, _("SPEED-UP"), GRID_RIGHT);
    grid_column(&grid, _("(dots: ideal)"), GRID_OPTIONAL);
    VEC_EACH (size, &scaling->sizes) {
        enum style style = size == &scaling->sizes.at[scaling->best] ? STYLE_GOOD : STYLE_PLAIN;
        struct label median = format_span(llround(size->median_s));
        char *bar = bar_against_ideal(scaling, size, page);
        grid_printf(&grid, style, "%d", size->size);
        if (size->runs > 1)
            grid_printf(&grid, style, _("%s (%s to %s)"), median.text, format_span((int64_t)size->min_s).text,
                        format_span((int64_t)size->max_s).text);
        else
            grid_put(&grid, style, median.text);
        grid_put(&grid, style, format_pct(size->efficiency_pct).text);
        double cost = billing_s_of(comparison, size) / billing_s_of(comparison, scaling->sizes.at);
        grid_printf(&grid, style, isfinite(cost) ? "%.2fx" : "-", cost);
        grid_printf(&grid, style, "%.1fx", size->speedup);
        grid_put(&grid, style, bar);
        free(bar);
    }
    draw_choice(page, scaling);
    page_newline(page);
    grid_draw(&grid, page);
    if (comparison->input_unknown)
        page_wrap(page, STYLE_DIM, _("Their input is unknown, and is taken to be the same."));
}

static bool sizes_differ(const struct comparison *comparison)
{
    const struct job *first = comparison->runs.at[0].job;
    VEC_EACH (run, &comparison->runs)
        if (run->job->cpus != first->cpus || run->job->gpus != first->gpus)
            return true;
    return false;
}

static void draw_exclusions(struct page *page, const struct comparison *comparison)
{
    static const char *const reasons[] = {
        [EXCLUDED_UNFINISHED] = N_("No evidence for a size, as it is not one whole run: %s."),
        [EXCLUDED_FAILED] = N_("No evidence for a size, as it did not complete: %s."),
        [EXCLUDED_OTHER_INPUT] = N_("No evidence for a size, as it had other input or commands: %s.")};
    for (enum exclusion exclusion = EXCLUDED_UNFINISHED; exclusion < COUNT_OF(reasons); exclusion++) {
        struct buf ids = {0};
        VEC_EACH (run, &comparison->runs)
            if (run->exclusion == exclusion)
                buf_join(&ids, ", ", run->job->id);
        if (ids.len)
            page_wrapf(page, STYLE_WARNING, _(reasons[exclusion]), ids.data);
        buf_free(&ids);
    }
}

/* Directories differ at their ends, so what they share is left out. */
static size_t shared_start(const struct difference *difference)
{
    const char *first = difference->values.at[0];
    size_t len = str_eq(difference->key, "directory") ? strlen(first) : 0;
    VEC_EACH (value, &difference->values)
        while (len && (first[len - 1] != '/' || strncmp(first, *value, len) != 0))
            len--;
    return len;
}

static void draw_differences(struct page *page, const struct comparison *comparison, size_t first, size_t end)
{
    struct grid grid = {0};
    grid_column(&grid, _("JOB"), 0);
    for (size_t i = first; i < end; i++)
        grid_column(&grid, comparison->runs.at[i].job->id, GRID_SHRINK);
    VEC_EACH (difference, &comparison->differences) {
        grid_put(&grid, STYLE_DIM, _(difference->title));
        for (size_t i = first; i < end; i++)
            grid_put(&grid, STYLE_PLAIN, str_or(difference->values.at[i] + shared_start(difference), NULL));
    }
    if (page->lines.len)
        page_newline(page);
    grid_draw(&grid, page);
}

static void draw_script_changes(struct page *page, const struct comparison *comparison)
{
    const char *first = NULL;
    char next = 'A';
    VEC_EACH (run, &comparison->runs) {
        if (run->script != next)
            continue;
        first = next++ == 'A' ? run_script(run->job) : first;
        struct buf diff = {0};
        struct strings lines = {0};
        diff_write(&diff, "script", first, run_script(run->job));
        strings_split(&lines, buf_str(&diff), "\n");
        if (lines.len) {
            page_newline(page);
            page_wrapf(page, STYLE_HEADING, _("Script %c against A"), run->script);
        }
        for (size_t i = 2, shown = 0; i < lines.len && shown <= MAX_DIFF_LINES; i++)
            if (strchr("+-", *lines.at[i]))
                page_wrap(page, *lines.at[i] == '+' ? STYLE_PLAIN : STYLE_DIM,
                          shown++ < MAX_DIFF_LINES ? lines.at[i] : "...");
        strings_free(&lines);
        buf_free(&diff);
    }
}

/* The largest value in that part of the recording, where FROM and TO are milliseconds since its start. */
static double value_between(const struct compared_run *run, enum series series, double from, double to)
{
    const struct recording_summary *summary = run->recording;
    double column_ms = (double)MAX_OF(summary->last_ms - summary->first_ms, 1) / (double)summary->columns;
    double value = NAN;
    for (size_t i = (size_t)(from / column_ms); i < summary->columns && (double)i * column_ms < to; i++)
        value = fmax(value, summary->series[series][i]);
    return series == SERIES_CPU ? value / 100 * run->job->cpus : value;
}

static void draw_graphs(struct page *page, const struct comparison *comparison, enum series series)
{
    double top = 0;
    double span_ms = 0;
    VEC_EACH (run, &comparison->runs) {
        if (run->recording && run->recording->columns) {
            top = fmax(top, value_between(run, series, 0, INFINITY));
            span_ms = fmax(span_ms, (double)(run->recording->last_ms - run->recording->first_ms));
        }
    }
    if (!(top > 0) || !(span_ms > 0))
        return;
    struct label span = format_span(llround(span_ms / 1000));
    page_newline(page);
    if (series == SERIES_CPU)
        page_wrapf(page, STYLE_HEADING, _("Busy CPUs, up to %.1f, over %s"), top, span.text);
    else if (series == SERIES_MEM)
        page_wrapf(page, STYLE_HEADING, _("Memory, up to %s, over %s"), format_bytes(top).text, span.text);
    else
        page_wrapf(page, STYLE_HEADING, _("GPU use, up to %s, over %s"), format_pct(top).text, span.text);
    int width = MIN_OF(page->width - TITLE_WIDTH - 1, MAX_GRAPH_WIDTH);
    enum style style = series == SERIES_CPU ? STYLE_CPU : series == SERIES_MEM ? STYLE_MEMORY : STYLE_GPU;
    VEC_EACH (run, &comparison->runs) {
        if (!run->recording || !run->recording->columns)
            continue;
        page_cell(page, STYLE_DIM, TITLE_WIDTH, ALIGN_LEFT, run->job->id);
        for (int x = 0; x < width; x++)
            widget_level(page, style,
                         100 * value_between(run, series, span_ms * x / width, span_ms * (x + 1) / width) /
                             top);
        page_newline(page);
    }
}

/* The main metric of the first run that has one, over all the runs that print it. */
static void draw_curves(struct page *page, const struct comparison *comparison)
{
    enum { HEIGHT = 12, MAX_CURVES = 6 };
    struct plot_series series[MAX_CURVES];
    struct plot plot = {.series = series};
    VEC_EACH (run, &comparison->runs) {
        const struct metrics *metrics = run->job->log ? run->job->log->metrics : NULL;
        if (!metrics || !metrics->shown || plot.count == MAX_CURVES)
            continue;
        const struct metric *metric = plot.count ? metrics_find(metrics, series->metric->name) : metrics->at;
        if (metric && metric->points.len > 1)
            series[plot.count++] = (struct plot_series){run->job->id, metric};
    }
    if (plot.count < 2)
        return;
    widget_heading(page, series->metric->name);
    plot_draw(page, &plot, HEIGHT);
}

void compare_page(struct page *page, const struct comparison *comparison)
{
    if (comparison->scaling.sizes.len)
        draw_scaling(page, comparison);
    if (sizes_differ(comparison))
        draw_exclusions(page, comparison);
    if (!comparison->differences.len)
        page_wrap(page, STYLE_PLAIN, _("Nothing that is known of these runs differs."));
    size_t across = (size_t)MAX_OF((page->width - TITLE_WIDTH) / MIN_RUN_WIDTH, 2);
    for (size_t first = 0; comparison->differences.len && first < comparison->runs.len; first += across)
        draw_differences(page, comparison, first, MIN_OF(first + across, comparison->runs.len));
    draw_curves(page, comparison);
    draw_script_changes(page, comparison);
    static const enum series graphed[] = {SERIES_CPU, SERIES_MEM, SERIES_GPU};
    for (size_t i = 0; i < COUNT_OF(graphed); i++)
        draw_graphs(page, comparison, graphed[i]);
}
