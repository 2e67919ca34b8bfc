/* Metrics as curves: a sparkline, or a plot with axes that holds one or several. */
#ifndef SJTOP_SHOW_DRAW_PLOT_H
#define SJTOP_SHOW_DRAW_PLOT_H

#include "model/metrics.h"
#include "show/draw/page.h"
#include "util/units.h"

struct plot_series {
    const char *label; /* for the legend, which is drawn where there are several */
    const struct metric *metric;
};

struct plot {
    const struct plot_series *series;
    size_t count;
    bool by_time;   /* heeded only where every series has times */
    bool log_scale; /* values of zero or less are then left out */
};

/* Whole lines, HEIGHT of them with the axis and the legend. The series need their points, as
 * job_metrics_detailed gives them. */
void plot_draw(struct page *page, const struct plot *plot, int height);
/* "loss 2.31 █▆▄▂▁×× nan", with a curve of at most WIDTH columns. It stays on the line. */
void plot_sparkline(struct page *page, const struct metric *metric, int width);
/* One line with the main one or two of METRICS, which may be NULL; nothing if there are none. */
void plot_main_metrics(struct page *page, const struct metrics *metrics);
/* Four significant digits. */
struct label format_metric(double value);

/* A plot's scales, for drawing it by other means too. */
struct plot_frame {
    enum metric_axis axis;
    bool by_time, log_scale;
    double left, right, bottom, top;
};

struct plot_frame plot_frame_of(const struct plot *plot);
/* From 0 at the left, and at the bottom, to 1. The second is NAN for a value that has no place. */
double plot_x(const struct plot_frame *frame, const struct metric_point *point);
double plot_y(const struct plot_frame *frame, double value);
struct label plot_x_label(const struct plot_frame *frame, double fraction);
struct label plot_y_label(const struct plot_frame *frame, double fraction);
/* Translated. */
const char *plot_x_title(const struct plot *plot, const struct plot_frame *frame);

#endif
