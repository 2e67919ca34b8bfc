#include "show/pages/live_graphs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "show/draw/widgets.h"
#include "show/pages/live_parts.h"
#include "util/i18n.h"
#include "util/text.h"
#include "util/units.h"

enum { LABEL_WIDTH = 5, SCALE_WIDTH = 6, LEVELS = 8, MAX_COLUMNS = 512, NARROWEST_PANEL = 24 };

enum gauge { GAUGE_CPU, GAUGE_MEM, GAUGE_GPU };

static const struct {
    const char *label;
    enum style style;
    size_t offset;
} gauges[] = {{N_("CPU"), STYLE_CPU, offsetof(struct series_point, cpu_pct)},
              {N_("MEM"), STYLE_MEMORY, offsetof(struct series_point, mem_pct)},
              {N_("GPU"), STYLE_GPU, offsetof(struct series_point, gpu_pct)}};

int live_gauge_count(const struct job *job)
{
    return job->gpus > 0 ? 3 : 2;
}

int live_meter_width(const struct page *page)
{
    return MIN_OF(MAX_OF(page->width / 3, 13), 50);
}

static double seen_seconds(const struct live_series *series)
{
    if (!series->points.len)
        return 0;
    const struct series_point *first = &series->points.at[0];
    return series->points.at[series->points.len - 1].at - first->at + first->span_s;
}

static void resample(const struct live_series *series, size_t offset, int width, double *columns)
{
    double weights[MAX_COLUMNS] = {0};
    double column_s = fmax(seen_seconds(series), 0.1) / MAX_OF(width, 1);
    memset(columns, 0, (size_t)width * sizeof *columns);
    VEC_EACH (point, &series->points) {
        double value = *(const double *)((const char *)point + offset);
        double to = width - (series->points.at[series->points.len - 1].at - point->at) / column_s;
        double from = to - point->span_s / column_s;
        for (int i = (int)fmin(fmax(from, 0), width); !isnan(value) && i < width && i < to; i++) {
            double overlap = fmin(to, i + 1) - fmax(from, i);
            columns[i] += value * overlap;
            weights[i] += overlap;
        }
    }
    for (int i = 0; i < width; i++)
        columns[i] = weights[i] > 0.25 ? columns[i] / weights[i] : NAN;
}

/* ROW counts from the bottom. A dot stands for a time with no sample. */
static void graph_row(struct page *page, const struct live_series *series, enum gauge gauge,
                      const double *columns, int width, int row, int rows)
{
    for (int i = 0; i < width; i++) {
        double pct = columns[i] * rows - 100.0 * row;
        if (isnan(pct) && !row && series->points.len)
            page_put(page, STYLE_DIM, page->ascii ? " " : "·");
        else
            widget_level(page, gauges[gauge].style, row && pct < 100.0 / LEVELS / 2 ? NAN : pct);
    }
}

static void draw_meter(struct page *page, enum gauge gauge, int width, const struct series_totals *sum)
{
    page_cell(page, STYLE_PLAIN, 1, ALIGN_LEFT, "");
    page_cell(page, STYLE_HEADING, LABEL_WIDTH - 1, ALIGN_LEFT, _(gauges[gauge].label));
    if (gauge == GAUGE_MEM && sum->fullest.limit_bytes) {
        live_mem_meter(page, width, sum->fullest.used_bytes, UNKNOWN, sum->fullest.limit_bytes);
        return;
    }
    if (gauge == GAUGE_MEM) {
        live_mem_meter(page, width, sum->mem_used_bytes, sum->mem_cache_bytes, sum->mem_limit_bytes);
        return;
    }
    bool cpu = gauge == GAUGE_CPU;
    char *label = xasprintf(_("%s of %lld"), format_pct(cpu ? sum->cpu_pct : sum->gpu_pct).text,
                            (long long)(cpu ? sum->cpus : sum->gpus));
    if (cpu)
        live_cpu_meter(page, width, &sum->parts, isnan(sum->cpu_pct) ? "-" : label);
    else
        widget_meter(page, width, &(struct meter_part){sum->gpu_pct, STYLE_GPU}, 1,
                     isnan(sum->gpu_pct) ? "-" : label);
    free(label);
}

static bool has_graphs(const struct page *page, const struct live_snapshot *live)
{
    return page->height || live->series->points.len > 2;
}

static void draw_beside(struct page *page, const struct live_snapshot *live, const struct series_totals *sum,
                        enum gauge gauge, int rows)
{
    int width = MIN_OF(MAX_OF(page->width - LABEL_WIDTH - live_meter_width(page) - 3, 0), MAX_COLUMNS);
    double columns[MAX_COLUMNS];
    resample(live->series, gauges[gauge].offset, width, columns);
    for (int row = rows - 1; row >= 0; row--) {
        if (row == rows - 1)
            draw_meter(page, gauge, live_meter_width(page), sum);
        if (has_graphs(page, live)) {
            page_pad(page, LABEL_WIDTH + live_meter_width(page) + 1);
            page_put(page, STYLE_DIM, page->ascii ? "|" : "│");
            graph_row(page, live->series, gauge, columns, width, row, rows);
        }
        page_newline(page);
    }
}

/* The value at the upper edge of ROW, for the first row and the middle one. */
static struct label scale_at(enum gauge gauge, const struct series_totals *sum, int row, int rows)
{
    double share = (row + 1.0) / rows;
    if (row != rows - 1 && (rows < 4 || row != (rows + 1) / 2 - 1))
        return (struct label){""};
    if (gauge == GAUGE_MEM && sum->mem_limit_bytes > 0)
        return format_size_short(llround(share * (double)sum->mem_limit_bytes));
    return format_pct(100 * share);
}

static void draw_time_axis(struct page *page, const struct live_series *series, int width)
{
    char *since = xasprintf(_("%s ago"), format_span(llround(seen_seconds(series))).text);
    page_cell(page, STYLE_DIM, SCALE_WIDTH, ALIGN_RIGHT, "0");
    page_printf(page, STYLE_DIM, "%s%s ", page->ascii ? "+ " : "└ ", series->points.len ? since : "");
    page_repeat(page, STYLE_DIM, page->ascii ? "-" : "─",
                SCALE_WIDTH + width - page->column - text_width(_("now")));
    page_printf(page, STYLE_DIM, " %s", _("now"));
    page_newline(page);
    free(since);
}

/* Fills PAGE: the meter, the graph with its scale, and the time. */
static void draw_panel(struct page *page, const struct live_snapshot *live, const struct series_totals *sum,
                       enum gauge gauge)
{
    int width = MIN_OF(page->width - SCALE_WIDTH - 2, MAX_COLUMNS);
    int rows = page->height - 2;
    double columns[MAX_COLUMNS];
    resample(live->series, gauges[gauge].offset, width, columns);
    draw_meter(page, gauge, page->width - LABEL_WIDTH - 1, sum);
    page_newline(page);
    for (int row = rows - 1; row >= 0; row--) {
        struct label scale = scale_at(gauge, sum, row, rows);
        page_cell(page, STYLE_DIM, SCALE_WIDTH, ALIGN_RIGHT, scale.text);
        page_put(page, STYLE_DIM, page->ascii ? "|" : *scale.text ? "┤" : "│");
        graph_row(page, live->series, gauge, columns, width, row, rows);
        page_newline(page);
    }
    draw_time_axis(page, live->series, width);
}

static bool has_panels(const struct page *page, const struct job *job, int lines)
{
    return lines > 1 && page->width / live_gauge_count(job) >= NARROWEST_PANEL;
}

void live_graphs(struct page *page, const struct live_snapshot *live, const struct series_totals *sum,
                 int lines)
{
    int count = live_gauge_count(live->job);
    if (!has_panels(page, live->job, lines)) {
        for (int i = 0; i < count; i++)
            draw_beside(page, live, sum, (enum gauge)i, lines);
        return;
    }
    struct page panels[COUNT_OF(gauges)];
    for (int i = 0; i < count; i++) {
        page_init(&panels[i], page->width / count, count * lines, page->ascii);
        draw_panel(&panels[i], live, sum, (enum gauge)i);
    }
    for (int line = 0; line < count * lines; line++) {
        for (int i = 0; i < count; i++) {
            page_pad(page, i * (page->width / count));
            page_put_line(page, &panels[i], (size_t)line);
        }
        page_newline(page);
    }
    for (int i = 0; i < count; i++)
        page_free(&panels[i]);
}

char *live_graphs_span(const struct page *page, const struct live_snapshot *live, int lines)
{
    if (!has_graphs(page, live) || has_panels(page, live->job, lines) || !live->series->points.len)
        return NULL;
    return xasprintf(_("last %s"), format_span(llround(seen_seconds(live->series))).text);
}
