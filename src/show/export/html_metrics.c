#include "show/draw/plot.h"
#include "show/export/html.h"
#include "util/i18n.h"

enum { MAX_PLOTS = 12, OPEN_PLOTS = 2, ACROSS = 1000, HEIGHT = 110 };

static void put_curve(struct buf *out, const struct plot_frame *frame, const struct metric *metric)
{
    bool is_drawing = false;
    buf_puts(out, "<path class=edge stroke-linecap=round d=\"");
    VEC_EACH (point, &metric->points) {
        double y = plot_y(frame, point->value);
        if (!isnan(y))
            buf_printf(out, is_drawing ? "L%.0f %.1f" : "M%.0f %.1fh.1", ACROSS * plot_x(frame, point),
                       100 - 100 * y);
        is_drawing = !isnan(y);
    }
    buf_puts(out, "\"/><path class=limit d=\"");
    VEC_EACH (point, &metric->points)
        if (!isfinite(point->value))
            buf_printf(out, "M%.0f 0V100", ACROSS * plot_x(frame, point));
    buf_puts(out, "\"/></svg>");
}

static void put_metric(struct buf *out, const struct metric *metric)
{
    struct plot plot = {.series = &(struct plot_series){.metric = metric},
                        .count = 1,
                        .log_scale = metric->min > 0 && metric->max > 100 * metric->min};
    struct plot_frame frame = plot_frame_of(&plot);
    struct buf summary = {0};
    buf_printf(&summary, _("last %s, least %s, most %s"), format_metric(metric->last.value).text,
               format_metric(metric->min).text, format_metric(metric->max).text);
    if (plot.log_scale)
        buf_join(&summary, "; ", _("log scale"));
    html_open_figure(out, metric->name, summary.data, "mem", HEIGHT);
    html_open_plot(out, HEIGHT, ACROSS, 100);
    html_grid(out, ACROSS);
    put_curve(out, &frame, metric);
    html_label(out, HTML_LEFT_PCT - 0.7, HTML_TOP + 4, "end", false, plot_y_label(&frame, 1).text);
    html_label(out, HTML_LEFT_PCT - 0.7, HTML_TOP + HEIGHT + 4, "end", false, plot_y_label(&frame, 0).text);
    html_label(out, HTML_LEFT_PCT, HTML_TOP + HEIGHT + 16, "start", false, plot_x_label(&frame, 0).text);
    html_label(out, HTML_LEFT_PCT + HTML_WIDTH_PCT / 2.0, HTML_TOP + HEIGHT + 16, "middle", false,
               plot_x_title(&plot, &frame));
    html_label(out, HTML_LEFT_PCT + HTML_WIDTH_PCT, HTML_TOP + HEIGHT + 16, "end", false,
               plot_x_label(&frame, 1).text);
    buf_puts(out, "</svg></figure>\n");
    buf_free(&summary);
}

void html_metrics(struct buf *out, const struct metrics *metrics)
{
    size_t count = metrics ? MIN_OF(metrics->shown, (size_t)MAX_PLOTS) : 0;
    if (count)
        html_element(out, "h2", _("Curves"));
    if (count && metrics->is_sampled)
        html_element(out, "p class=dim", _("from a sample of the log"));
    for (size_t i = 0; i < count; i++) {
        if (i == OPEN_PLOTS) {
            buf_puts(out, "<details>");
            html_element(out, "summary", _("More curves"));
        }
        put_metric(out, &metrics->at[i]);
    }
    buf_puts(out, count > OPEN_PLOTS ? "</details>\n" : "");
}
