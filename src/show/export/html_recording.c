/* Each drawing is an SVG whose text keeps its size, around one whose coordinates are the data's own. */
#include "judge/findings/recorded.h"
#include "show/draw/charts.h"
#include "show/export/html.h"
#include "util/i18n.h"

enum {
    AXIS = 22, /* pixels */
    TALL = 110,
    SHORT = 50,
    LABEL_HEIGHT = 14,
    HEAT_HEIGHT = 400,
    SHADES = 5,
    MAX_DETAILED_CORES = 8192,
    MAX_OPEN_NODES = 2,
};

struct sheet {
    struct buf *out;
    const struct recording_summary *summary;
    const struct job *job;
    const struct config *config;
};

static const double opacities[SHADES] = {0.06, 0.28, 0.5, 0.75, 1};

void html_open_figure(struct buf *out, const char *title, const char *summary, const char *hue, int height)
{
    buf_puts(out, "<figure><figcaption>");
    html_element(out, "b", title);
    html_element(out, "span class=dim", summary);
    buf_printf(out, "</figcaption><svg class=%s height=%d role=img aria-label=\"", hue,
               HTML_TOP + height + AXIS);
    html_text(out, title);
    buf_puts(out, "\">");
}

void html_open_plot(struct buf *out, int height, size_t across, size_t down)
{
    buf_printf(out, "<svg x=%d%% y=%d width=%d%% height=%d viewBox=\"0 0 %zu %zu\" preserveAspectRatio=none>",
               HTML_LEFT_PCT, HTML_TOP, HTML_WIDTH_PCT, height, across, down);
}

void html_label(struct buf *out, double x_pct, double y, const char *anchor, bool idle, const char *text)
{
    buf_printf(out, "<text x=%.2f%% y=%.0f text-anchor=%s%s>", x_pct, y, anchor, idle ? " class=idle" : "");
    html_text(out, text);
    buf_puts(out, "</text>");
}

static void put_scale(struct buf *out, int height, const char *top)
{
    html_label(out, HTML_LEFT_PCT - 0.7, HTML_TOP + 4, "end", false, top);
    html_label(out, HTML_LEFT_PCT - 0.7, HTML_TOP + height + 4, "end", false, "0");
}

void html_grid(struct buf *out, size_t across)
{
    buf_printf(out, "<path class=grid d=\"M0 0H%zuM0 50H%zuM0 100H%zu\"/>", across, across, across);
}

static void close_over_time(const struct sheet *sheet, int height)
{
    int ticks = (int)MIN_OF(sheet->summary->columns, 4);
    for (int tick = 0; tick <= ticks; tick++) {
        double fraction = (double)tick / ticks;
        const char *anchor = tick == ticks ? "end" : "middle";
        html_label(sheet->out, HTML_LEFT_PCT + HTML_WIDTH_PCT * fraction, HTML_TOP + height + 16,
                   tick ? anchor : "start", false, charts_time_at(sheet->summary, sheet->job, fraction).text);
    }
    buf_puts(sheet->out, "</svg></figure>\n");
}

static double y_of(double value, double top)
{
    return 100 - 100 * fmin(value / top, 1);
}

/* Steps, broken where nothing was recorded; FILLED ones go down to the baseline. */
static void put_steps(const struct sheet *sheet, const char *kind, const double *values, double top,
                      bool filled)
{
    struct buf *out = sheet->out;
    buf_printf(out, "<path class=%s d=\"", kind);
    for (size_t x = 0; x < sheet->summary->columns; x++) {
        if (isnan(values[x]))
            continue;
        double y = y_of(values[x], top);
        if (!x || isnan(values[x - 1]))
            buf_printf(out, "M%zu %.1f", x, filled ? 100 : y);
        buf_printf(out, "V%.1fh1", y);
        if (filled && (x + 1 == sheet->summary->columns || isnan(values[x + 1])))
            buf_puts(out, "V100z");
    }
    buf_puts(out, "\"/>");
}

static void put_chart(const struct sheet *sheet, const struct chart *chart)
{
    static const char *const hues[STYLE_COUNT] = {
        [STYLE_CPU] = "cpu", [STYLE_MEMORY] = "mem", [STYLE_GPU] = "gpu", [STYLE_IOWAIT] = "io"};
    struct buf *out = sheet->out;
    size_t columns = sheet->summary->columns;
    int height = chart->style == STYLE_IOWAIT ? SHORT : TALL;
    html_open_figure(out, chart->title, chart->summary, hues[chart->style], height);
    html_open_plot(out, height, columns, 100);
    html_grid(out, columns);
    if (chart->peaks)
        put_steps(sheet, "peaks", chart->peaks, chart->top, true);
    put_steps(sheet, "area", chart->values, chart->top, true);
    put_steps(sheet, "edge", chart->values, chart->top, false);
    if (chart->limit > 0)
        buf_printf(out, "<path class=limit d=\"M0 %.1fH%zu\"/>", y_of(chart->limit, chart->top), columns);
    buf_puts(out, "</svg>");
    if (chart->limit > 0)
        html_label(out, HTML_LEFT_PCT + 0.5, HTML_TOP + y_of(chart->limit, chart->top) * height / 100 + 14,
                   "start", false, _("limit"));
    put_scale(out, height, chart->top_label.text);
    close_over_time(sheet, height);
}

/* The rows are NODE's cores, or without one the summary's nodes. -1 where nothing was recorded. */
static int shade_at(const struct sheet *sheet, const struct recorded_node *node, size_t row, size_t x)
{
    const struct recording_summary *summary = sheet->summary;
    double pct = node ? node->heat.at[row * summary->columns + x] : summary->nodes.at[row].cpu[x];
    if (!(pct <= 100))
        return -1;
    return pct < sheet->config->findings_cores_idle ? 0 : 1 + (int)fmin(pct / 25, 3);
}

static void put_shade(const struct sheet *sheet, const struct recorded_node *node, size_t rows, int shade)
{
    buf_printf(sheet->out, "<path class=heat opacity=%.2f d=\"", opacities[shade]);
    for (size_t row = 0; row < rows; row++) {
        for (size_t x = 0; x < sheet->summary->columns; x++) {
            size_t from = x;
            while (x < sheet->summary->columns && shade_at(sheet, node, row, x) == shade)
                x++;
            if (x > from)
                buf_printf(sheet->out, "M%zu %zuH%zuv1H%zuz", from, row, x, from);
        }
    }
    buf_puts(sheet->out, "\"/>");
}

static void put_heat_map(const struct sheet *sheet, const struct recorded_node *node)
{
    struct buf *out = sheet->out;
    size_t rows = node ? node->cores.len : sheet->summary->nodes.len;
    size_t row_height = MIN_OF(MAX_OF(HEAT_HEIGHT / rows, 2), LABEL_HEIGHT + 2);
    int height = (int)(rows * row_height);
    html_open_figure(out, node ? _("Each core over time") : _("Each node over time"),
                     !node || node->pinned
                         ? ""
                         : _("The job was not tied to cores, so the rows are its threads, busiest first."),
                     "cpu", height);
    html_open_plot(out, height, sheet->summary->columns, rows);
    for (int shade = 0; shade < SHADES; shade++)
        put_shade(sheet, node, rows, shade);
    buf_puts(out, "</svg>");
    for (size_t row = 0; row < rows; row += (LABEL_HEIGHT + row_height - 1) / row_height)
        html_label(out, HTML_LEFT_PCT - 0.7, HTML_TOP + ((double)row + 0.5) * (double)row_height + 4, "end",
                   false,
                   node ? format_count(node->cores.at[row].id).text : sheet->summary->nodes.at[row].name);
    close_over_time(sheet, height);
    const char *const bounds[SHADES] = {NULL, "&lt;25%", "&lt;50%", "&lt;75%", "75-100%"};
    buf_puts(out, "<p class=dim>");
    for (int shade = 0; shade < SHADES; shade++)
        buf_printf(out, "<i class=key style=opacity:%.2f></i>%s%s", opacities[shade],
                   shade ? bounds[shade] : "&lt;",
                   shade ? "" : format_pct(sheet->config->findings_cores_idle).text);
    buf_puts(out, "</p>\n");
}

static void put_core_bars(const struct sheet *sheet, const struct recorded_node *node, bool of_memory)
{
    struct buf *out = sheet->out;
    size_t count = node->cores.len;
    double top = of_memory ? NAN : 100;
    for (size_t i = 0; of_memory && i < count; i++)
        top = fmax(top, node->cores.at[i].mem_bytes);
    if (!(top > 0))
        return;
    html_open_figure(out, of_memory ? _("Memory by core") : _("CPU by core"),
                     of_memory ? _("the mean resident memory of the processes that ran on it")
                               : _("mean and deviation; a cross marks an idle one"),
                     of_memory ? "mem" : "cpu", TALL);
    html_open_plot(out, TALL, count, 100);
    html_grid(out, count);
    for (size_t i = 0; i < count; i++) {
        const struct recorded_core *core = &node->cores.at[i];
        double value = of_memory ? core->mem_bytes : core->whole.mean;
        if (!isnan(value))
            buf_printf(out, "<path class=bar d=\"M%zu.1 100V%.1fh.8V100z\"/>", i, y_of(value, top));
        if (!isnan(value) && !of_memory)
            buf_printf(out, "<path class=whisker d=\"M%zu.5 %.1fV%.1f\"/>", i,
                       y_of(value + core->whole.deviation, top),
                       y_of(fmax(value - core->whole.deviation, 0), top));
    }
    buf_puts(out, "</svg>");
    put_scale(out, TALL, of_memory ? format_bytes(top).text : format_pct(top).text);
    for (size_t i = 0; i < count; i++) {
        double x = HTML_LEFT_PCT + HTML_WIDTH_PCT * ((double)i + 0.5) / (double)count;
        if (i % ((count + 15) / 16) == 0)
            html_label(out, x, HTML_TOP + TALL + 16, "middle", false,
                       format_count(node->cores.at[i].id).text);
        if (!of_memory && recorded_core_verdict(node, i, sheet->config) == CORE_IDLE)
            html_label(out, x, HTML_TOP + TALL - 10, "middle", true, "×");
    }
    buf_puts(out, "</svg></figure>\n");
}

static void put_row(struct buf *out, const char *cell, const char *const *texts, size_t count)
{
    buf_puts(out, "<tr>");
    for (size_t i = 0; i < count; i++)
        html_element(out, cell, texts[i]);
    buf_puts(out, "</tr>\n");
}

#define PUT_ROW(out, cell, ...) \
    put_row(out, cell, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static void put_tables(const struct sheet *sheet, const struct recorded_node *node)
{
    struct buf *out = sheet->out;
    buf_puts(out, node->cores.len <= 16 ? "<details open>" : "<details>");
    html_element(out, "summary", _("Each core's mean and deviation"));
    buf_puts(out, "<table>");
    PUT_ROW(out, "th", _("Core"), _("Whole run"), recording_is_long(sheet->summary) ? _("Last 3 hours") : "",
            _("Memory"), "");
    for (size_t i = 0; i < node->cores.len; i++) {
        const struct recorded_core *core = &node->cores.at[i];
        enum core_verdict verdict = recorded_core_verdict(node, i, sheet->config);
        PUT_ROW(out, verdict == CORE_WORKS ? "td" : "td class=warning", format_count(core->id).text,
                format_spread(&core->whole, false).text,
                recording_is_long(sheet->summary) ? format_spread(&core->recent, false).text : "",
                format_bytes(core->mem_bytes).text, core_verdict_words(verdict));
    }
    buf_puts(out, "</table></details>\n");
    if (!node->gpus.len)
        return;
    buf_puts(out, "<table>");
    PUT_ROW(out, "th", _("GPU"), "", _("Mean"), _("Peak"), _("Peak memory"));
    VEC_EACH (gpu, &node->gpus)
        PUT_ROW(out, gpu->peak_pct < 1 ? "td class=warning" : "td", format_count(gpu->id).text, gpu->name,
                format_pct(gpu->mean_pct).text, format_pct(gpu->peak_pct).text,
                format_bytes(gpu->mem_peak_bytes).text);
    buf_puts(out, "</table>\n");
}

static void put_node(const struct sheet *sheet, const struct recorded_node *node, bool open)
{
    size_t idle = recorded_idle_cores(node, sheet->config);
    buf_printf(sheet->out, "<details class=node%s>", open ? " open" : "");
    html_elementf(sheet->out, "summary", _("%s: CPU %s, memory up to %s, idle cores: %zu of %zu"), node->name,
                  format_pct(node->cpu_pct).text, format_bytes(node->mem_peak_bytes).text, idle,
                  node->cores.len);
    if (node->cores.len) {
        put_heat_map(sheet, node);
        put_core_bars(sheet, node, false);
        put_core_bars(sheet, node, true);
    }
    put_tables(sheet, node);
    buf_puts(sheet->out, "</details>\n");
}

void html_recording(struct buf *out, const struct recording_summary *summary, const struct job *job,
                    const struct config *config)
{
    const struct sheet sheet = {out, summary, job, config};
    html_element(out, "h2", _("Over time"));
    VEC_EACH (note, &summary->notes)
        html_element(out, "p class=warning", *note);
    if (!summary->columns)
        return;
    char *coverage = charts_coverage(summary, job);
    html_element(out, "p class=dim", coverage);
    free(coverage);
    struct chart charts[MAX_CHARTS];
    size_t count = charts_of(summary, job, charts);
    for (size_t i = 0; i < count; i++)
        put_chart(&sheet, &charts[i]);

    html_element(out, "h2", _("Nodes and cores"));
    if (summary->nodes.len > 1)
        put_heat_map(&sheet, NULL);
    size_t shown = 0;
    for (size_t cores = 0; shown < summary->nodes.len && cores < MAX_DETAILED_CORES; shown++) {
        put_node(&sheet, &summary->nodes.at[shown], shown < MAX_OPEN_NODES);
        cores += summary->nodes.at[shown].cores.len;
    }
    if (shown < summary->nodes.len)
        html_elementf(out, "p class=dim",
                      _("These are %zu of %zu nodes; sjtop report %s --json has every core."), shown,
                      summary->nodes.len, job->id);
}
