#include "show/draw/plot.h"

#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/text.h"

enum { MAX_SPARK = 20, MAX_DIGITS = 12 };

/* Without colour, series differ by their marks. */
static const struct {
    enum style style;
    const char *mark;
} pens[] = {{STYLE_CPU, "*"}, {STYLE_MEMORY, "o"}, {STYLE_SYSTEM, "+"},
            {STYLE_GPU, "#"}, {STYLE_INFO, "@"},   {STYLE_PLAIN, "%"}};

struct dots {
    uint8_t bits; /* of a Braille character, two dots wide and four high */
    uint8_t pen;
    bool is_bad;
};

static struct label format_digits(double value, int digits)
{
    struct label label;
    bool is_long = fabs(value) >= 1e4 && fabs(value) < 1e7;
    snprintf(label.text, sizeof label.text, "%.*g",
             is_long ? MAX_OF(digits, (int)log10(fabs(value)) + 1) : digits,
             isnan(value) ? fabs(value) : value);
    return label;
}

struct label format_metric(double value)
{
    return format_digits(value, 4);
}

static double along(const struct plot_frame *frame, const struct metric_point *point)
{
    return frame->by_time ? point->seconds : frame->axis == AXIS_LOG ? point->offset : point->step;
}

static double scaled(const struct plot_frame *frame, double value)
{
    value = frame->log_scale ? log10(value) : value;
    return fabs(value) < 1e300 ? value : NAN;
}

struct plot_frame plot_frame_of(const struct plot *plot)
{
    struct plot_frame frame = {plot->count ? plot->series->metric->axis : AXIS_LOG,
                               plot->by_time,
                               plot->log_scale,
                               NAN,
                               NAN,
                               NAN,
                               NAN};
    for (size_t i = 0; i < plot->count; i++) {
        frame.axis = plot->series[i].metric->axis == frame.axis ? frame.axis : AXIS_LOG;
        VEC_EACH (point, &plot->series[i].metric->points)
            frame.by_time &= !isnan(point->seconds);
    }
    for (size_t i = 0; i < plot->count; i++) {
        VEC_EACH (point, &plot->series[i].metric->points) {
            frame.left = fmin(frame.left, along(&frame, point));
            frame.right = fmax(frame.right, along(&frame, point));
            frame.bottom = fmin(frame.bottom, scaled(&frame, point->value));
            frame.top = fmax(frame.top, scaled(&frame, point->value));
        }
    }
    return frame;
}

double plot_x(const struct plot_frame *frame, const struct metric_point *point)
{
    double x = (along(frame, point) - frame->left) / (frame->right - frame->left);
    return x >= 0 ? x : 0;
}

double plot_y(const struct plot_frame *frame, double value)
{
    double above = scaled(frame, value) - frame->bottom;
    return frame->top > frame->bottom ? above / (frame->top - frame->bottom) : above + 0.5;
}

struct label plot_x_label(const struct plot_frame *frame, double fraction)
{
    double x = frame->left + fraction * (frame->right - frame->left);
    if (frame->by_time)
        return format_span(x >= 0 && x < 1e9 ? (int64_t)x : UNKNOWN);
    return frame->axis == AXIS_LOG ? format_pct(100 * fraction) : format_metric(x);
}

struct label plot_y_label(const struct plot_frame *frame, double fraction)
{
    double span = frame->top - frame->bottom;
    double y = frame->bottom + fraction * span;
    /* An energy may change only in its eighth digit. */
    double digits =
        span > 0 && !frame->log_scale ? log10(fmax(fabs(frame->top), fabs(frame->bottom)) / span) + 3 : 4;
    return format_digits(frame->log_scale ? pow(10, y) : y, (int)fmin(fmax(digits, 3), MAX_DIGITS));
}

const char *plot_x_title(const struct plot *plot, const struct plot_frame *frame)
{
    static const char *const titles[] = {
        [AXIS_LOG] = N_("place in the log"), [AXIS_STEP] = N_("step"), [AXIS_EPOCH] = N_("epoch")};
    if (!frame->by_time)
        return _(titles[frame->axis]);
    return plot->count && plot->series->metric->is_stamped ? _("time") : _("time, estimated");
}

static void trace(struct dots *cells, int width, int height, const struct plot_frame *frame,
                  const struct metric *metric, uint8_t pen)
{
    static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    double last_x = NAN;
    double last_y = NAN;
    VEC_EACH (point, &metric->points) {
        double x = plot_x(frame, point) * (2 * width - 1);
        double y = (1 - plot_y(frame, point->value)) * (4 * height - 1);
        if (!isfinite(point->value))
            cells[lround(x) / 2].is_bad = true;
        int steps = isnan(y - last_y) ? 0 : (int)ceil(fmax(fabs(x - last_x), fabs(y - last_y)));
        for (int i = 0; i <= steps && !isnan(y); i++) {
            long across = lround(i ? x + (last_x - x) * i / steps : x);
            long down = lround(i ? y + (last_y - y) * i / steps : y);
            struct dots *cell = &cells[down / 4 * width + across / 2];
            cell->bits |= bits[down % 4][across % 2];
            cell->pen = pen;
        }
        last_x = x;
        last_y = y;
    }
}

static void put_bad(struct page *page)
{
    page_put(page, STYLE_CRITICAL, page->ascii ? "x" : "×");
}

static void put_dots(struct page *page, const struct dots *cell, bool by_marks)
{
    const char braille[] = {'\xE2', (char)(0xA0 | cell->bits >> 6), (char)(0x80 | (cell->bits & 63)), '\0'};
    if (cell->is_bad)
        put_bad(page);
    else
        page_put(page, pens[cell->pen].style, !cell->bits ? " " : by_marks ? pens[cell->pen].mark : braille);
}

static void draw_axis(struct page *page, const struct plot *plot, const struct plot_frame *frame, int margin,
                      int width)
{
    page_pad(page, margin);
    page_put(page, STYLE_DIM, page->ascii ? "+" : "└");
    page_repeat(page, STYLE_DIM, page->ascii ? "-" : "─", width);
    page_newline(page);
    const char *title = plot_x_title(plot, frame);
    page_pad(page, margin + 1);
    page_put(page, STYLE_DIM, plot_x_label(frame, 0).text);
    page_pad(page, MAX_OF(margin + (width - text_width(title)) / 2, page->column + 1));
    page_put(page, STYLE_DIM, title);
    page_cell(page, STYLE_DIM, MAX_OF(margin + 1 + width - page->column, 0), ALIGN_RIGHT,
              plot_x_label(frame, 1).text);
    page_newline(page);
}

void plot_draw(struct page *page, const struct plot *plot, int height)
{
    struct plot_frame frame = plot_frame_of(plot);
    int rows = MAX_OF(height - 2 - (plot->count > 1), 2);
    int middle = rows > 4 ? rows / 2 : 0;
    struct label labels[] = {plot_y_label(&frame, 1), plot_y_label(&frame, 1 - (double)middle / (rows - 1)),
                             plot_y_label(&frame, 0)};
    int margin =
        1 + (int)MAX_OF(MAX_OF(strlen(labels[0].text), strlen(labels[1].text)), strlen(labels[2].text));
    int width = MAX_OF(page->width - margin - 2, 2);
    struct dots *cells = xcalloc((size_t)rows * (size_t)width, sizeof *cells);
    for (size_t i = 0; i < plot->count; i++)
        trace(cells, width, rows, &frame, plot->series[i].metric, (uint8_t)(i % COUNT_OF(pens)));
    for (int row = 0; row < rows; row++) {
        const char *label = !row              ? labels[0].text
                            : row == rows - 1 ? labels[2].text
                            : row == middle   ? labels[1].text
                                              : "";
        page_cell(page, STYLE_DIM, margin - 1, ALIGN_RIGHT, label);
        page_put(page, STYLE_DIM, page->ascii ? " |" : *label ? " ┤" : " │");
        for (int column = 0; column < width; column++)
            put_dots(page, &cells[row * width + column], page->ascii || plot->count > 1);
        page_newline(page);
    }
    free(cells);
    draw_axis(page, plot, &frame, margin, width);
    if (plot->count < 2)
        return;
    page_pad(page, margin + 1);
    for (size_t i = 0; i < plot->count; i++)
        page_printf(page, pens[i % COUNT_OF(pens)].style, "%s %s  ", pens[i % COUNT_OF(pens)].mark,
                    plot->series[i].label);
    page_newline(page);
}

void plot_sparkline(struct page *page, const struct metric *metric, int width)
{
    struct plot_frame frame =
        plot_frame_of(&(struct plot){.series = &(struct plot_series){.metric = metric}, .count = 1});
    size_t len = metric->points.len;
    size_t columns = MIN_OF((size_t)MAX_OF(width, 0), len);
    page_printf(page, STYLE_BOLD, "%s ", metric->name);
    if (columns > 1)
        page_printf(page, STYLE_DIM, "%s ", format_metric(metric->points.at->value).text);
    for (size_t i = 0; i < columns && columns > 1; i++) {
        double y = plot_y(&frame, metric->points.at[i * (len - 1) / (columns - 1)].value);
        if (isnan(y))
            put_bad(page);
        else
            widget_level(page, STYLE_CPU, 100 * y);
    }
    page_printf(page, isfinite(metric->last.value) ? STYLE_PLAIN : STYLE_CRITICAL, "%s%s",
                columns > 1 ? " " : "", format_metric(metric->last.value).text);
}

void plot_main_metrics(struct page *page, const struct metrics *metrics)
{
    enum { FIGURES = 18, MIN_SPARK = 8 };
    if (!metrics || !metrics->shown || !metric_is_notable(metrics->at))
        return;
    const struct metric *first = metrics_diverged(metrics) ? metrics_diverged(metrics) : metrics->at;
    const struct metric *second = metrics->shown < 2 || !metric_is_notable(metrics->at + 1) ? NULL
                                  : first == metrics->at + 1                                ? metrics->at
                                                                                            : metrics->at + 1;
    int room = page->width - page->column - (int)strlen(first->name) - FIGURES;
    int each = second ? (room - (int)strlen(second->name) - FIGURES - 3) / 2 : 0;
    plot_sparkline(page, first, MIN_OF(each >= MIN_SPARK ? each : room, MAX_SPARK));
    if (each >= MIN_SPARK) {
        page_put(page, STYLE_PLAIN, "    ");
        plot_sparkline(page, second, MIN_OF(each, MAX_SPARK));
    }
    page_newline(page);
}
