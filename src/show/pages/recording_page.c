#include "show/pages/recording_page.h"

#include "judge/findings/recorded.h"
#include "show/draw/charts.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/text.h"

enum {
    MARGIN = 10,     /* left of every graph */
    FULL_LINES = 20, /* of a screen, that make the graphs worth drawing unasked */
    GRAPH_ROWS = 4,
    IO_ROWS = 2,
    SPREAD_WIDTH = 9,
    FEWEST_COLUMNS = 10,
    MAX_CORE_ROWS = 256,
};

struct canvas {
    struct page *page;
    const struct recording_summary *summary;
    const struct job *job;
    const struct config *config;
    int width; /* of a graph */
};

/* The mean, or the peak, of the summary's columns under screen column X. */
static double value_at(const struct canvas *canvas, const double *values, int x, bool peak)
{
    size_t columns = canvas->summary->columns;
    size_t from = (size_t)x * columns / (size_t)canvas->width;
    size_t to = MAX_OF((size_t)(x + 1) * columns / (size_t)canvas->width, from + 1);
    double sum = 0;
    double top = NAN;
    int known = 0;
    for (size_t i = from; i < to; i++) {
        top = fmax(top, values[i]);
        sum += isnan(values[i]) ? 0 : values[i];
        known += !isnan(values[i]);
    }
    return peak || !known ? top : sum / known;
}

static void draw_margin(struct page *page, const char *label)
{
    page_cell(page, STYLE_DIM, MARGIN - 1, ALIGN_RIGHT, label);
    page_put(page, STYLE_DIM, page->ascii ? "|" : "│");
}

static void draw_axis(const struct canvas *canvas)
{
    struct page *page = canvas->page;
    int ticks = MIN_OF(MAX_OF(canvas->width / 18, 1), (int)canvas->summary->columns);
    for (int tick = 0; tick <= ticks; tick++) {
        struct label time = charts_time_at(canvas->summary, canvas->job, (double)tick / ticks);
        page_pad(page, MARGIN + (canvas->width - text_width(time.text)) * tick / ticks);
        page_put(page, STYLE_DIM, time.text);
    }
    page_newline(page);
}

static void draw_chart(const struct canvas *canvas, const struct chart *chart)
{
    struct page *page = canvas->page;
    page_printf(page, STYLE_BOLD, "%s  ", chart->title);
    page_wrap(page, STYLE_PLAIN, chart->summary);
    int rows = chart->style == STYLE_IOWAIT ? IO_ROWS : GRAPH_ROWS;
    for (int row = rows - 1; row >= 0; row--) {
        draw_margin(page, row == rows - 1 ? chart->top_label.text : row ? "" : "0");
        bool limit_here = chart->limit > 0 && (int)ceil(chart->limit / chart->top * rows) - 1 == row;
        for (int x = 0; x < canvas->width; x++) {
            double value = value_at(canvas, chart->values, x, chart->style == STYLE_MEMORY);
            double fill = 100 * (value / chart->top * rows - row);
            if (fill > 3 || (!row && !isnan(fill)))
                widget_level(page, fill > 3 ? chart->style : STYLE_DIM, fill);
            else
                page_put(page, STYLE_DIM, !limit_here ? " " : page->ascii ? "'" : "▔");
        }
        if (limit_here)
            page_printf(page, STYLE_DIM, " %s", _("limit"));
        page_newline(page);
    }
}

static const char *const shades[][2] = {{"·", "_"}, {"░", "."}, {"▒", ":"}, {"▓", "+"}, {"█", "#"}};

static void draw_heat(const struct canvas *canvas, const char *label, const double *values)
{
    draw_margin(canvas->page, label);
    for (int x = 0; x < canvas->width; x++) {
        double pct = value_at(canvas, values, x, false);
        int shade = pct >= canvas->config->findings_cores_idle ? 1 + (int)fmin(pct / 25, 3) : 0;
        page_put(canvas->page, shade ? STYLE_CPU : STYLE_DIM,
                 isnan(pct) ? " " : shades[shade][canvas->page->ascii]);
    }
}

static void draw_spreads(const struct canvas *canvas, enum style style, const char *whole, const char *recent)
{
    page_pad(canvas->page, MARGIN + canvas->width);
    page_cell(canvas->page, style, SPREAD_WIDTH, ALIGN_RIGHT, whole);
    if (recording_is_long(canvas->summary))
        page_cell(canvas->page, style, SPREAD_WIDTH, ALIGN_RIGHT, recent);
}

static void draw_cores(const struct canvas *canvas, const struct recorded_node *node)
{
    struct page *page = canvas->page;
    size_t columns = canvas->summary->columns;
    char *title = xasprintf(_("%s, memory up to %s"), node->name, format_bytes(node->mem_peak_bytes).text);
    page_cell(page, STYLE_BOLD, MARGIN + canvas->width, ALIGN_LEFT, title);
    free(title);
    draw_spreads(canvas, STYLE_DIM, _("the run"), _("last 3h"));
    page_newline(page);
    for (size_t i = 0; i < node->cores.len; i++) {
        const struct recorded_core *core = &node->cores.at[i];
        double heat[SUMMARY_MAX_COLUMNS];
        for (size_t column = 0; column < columns; column++) {
            uint8_t pct = node->heat.at[i * columns + column];
            heat[column] = pct == SUMMARY_NO_HEAT ? NAN : (double)pct;
        }
        draw_heat(canvas, format_count(core->id).text, heat);
        draw_spreads(canvas, STYLE_PLAIN, format_spread(&core->whole, page->ascii).text,
                     format_spread(&core->recent, page->ascii).text);
        enum core_verdict verdict = recorded_core_verdict(node, i, canvas->config);
        if (verdict != CORE_WORKS)
            page_printf(page, STYLE_WARNING, " %s", core_verdict_words(verdict));
        page_newline(page);
    }
}

static void draw_node(const struct canvas *canvas, const struct recorded_node *node)
{
    size_t idle = recorded_idle_cores(node, canvas->config);
    size_t len = strlen(node->name); /* names differ at their ends */
    draw_heat(canvas, node->name + (len >= MARGIN ? len - (MARGIN - 1) : 0), node->cpu);
    page_cell(canvas->page, STYLE_PLAIN, 5, ALIGN_RIGHT, format_pct(node->cpu_pct).text);
    if (idle) {
        page_put(canvas->page, STYLE_PLAIN, " ");
        page_printf(canvas->page, STYLE_WARNING, ngettext("%zu core idle", "%zu cores idle", idle), idle);
    }
    page_newline(canvas->page);
}

static void draw_heat_map(const struct canvas *canvas)
{
    struct page *page = canvas->page;
    size_t cores = 0;
    bool pinned = true;
    VEC_EACH (node, &canvas->summary->nodes) {
        cores += node->cores.len;
        pinned &= node->pinned;
    }
    bool by_core = cores <= MAX_CORE_ROWS;
    widget_heading(page, by_core ? _("Each core over time, with its mean and deviation")
                                 : _("Each node over time"));
    VEC_EACH (node, &canvas->summary->nodes)
        (by_core ? draw_cores : draw_node)(canvas, node);
    draw_axis(canvas);
    page_pad(page, MARGIN);
    page_wrapf(page, STYLE_DIM, "%s <%s  %s <25%%  %s <50%%  %s <75%%  %s 75-100%%", shades[0][page->ascii],
               format_pct(canvas->config->findings_cores_idle).text, shades[1][page->ascii],
               shades[2][page->ascii], shades[3][page->ascii], shades[4][page->ascii]);
    if (!by_core)
        page_wrapf(page, STYLE_DIM, _("For its %zu cores one by one: sjtop report %s --html, or --json."),
                   cores, canvas->job->id);
    else if (!pinned)
        page_wrap(page, STYLE_DIM,
                  _("The job was not tied to cores, so the rows are its threads, busiest first."));
}

static void draw_gpus(const struct canvas *canvas)
{
    bool titled = false;
    VEC_EACH (node, &canvas->summary->nodes) {
        VEC_EACH (gpu, &node->gpus) {
            if (!titled)
                widget_heading(canvas->page, _("Each GPU"));
            titled = true;
            page_printf(canvas->page, STYLE_DIM, "%s %s  ", node->name, format_count(gpu->id).text);
            page_wrapf(canvas->page, gpu->peak_pct < 1 ? STYLE_WARNING : STYLE_PLAIN,
                       _("%s: mean %s, peak %s, memory up to %s of %s"), gpu->name,
                       format_pct(gpu->mean_pct).text, format_pct(gpu->peak_pct).text,
                       format_bytes(gpu->mem_peak_bytes).text, format_bytes(gpu->mem_total_bytes).text);
        }
    }
}

/* CPU, memory and GPUs, on a line each. */
static void draw_in_brief(const struct canvas *canvas)
{
    struct chart charts[MAX_CHARTS];
    size_t count = charts_of(canvas->summary, canvas->job, charts);
    for (const struct chart *chart = charts; chart < charts + count; chart++) {
        if (chart->style == STYLE_IOWAIT || (chart->style == STYLE_MEMORY && chart > charts + 1))
            continue;
        page_cell(canvas->page, STYLE_BOLD, MARGIN - 2, ALIGN_LEFT,
                  chart->style == STYLE_MEMORY ? _("Memory") : chart->title);
        for (int x = 0; x < canvas->width; x++)
            widget_level(canvas->page, chart->style,
                         100 * value_at(canvas, chart->values, x, chart->style == STYLE_MEMORY) / chart->top);
        page_newline(canvas->page);
    }
}

void recording_draw(struct page *page, const struct recording_summary *summary, const struct job *job,
                    const struct config *config)
{
    if (!summary)
        return;
    bool is_brief = page_lines_left(page) < FULL_LINES && !page_wants_more(page);
    /* Without its caveat, a glimpse of the run would pass for all of it. */
    if (is_brief && !summary->notes.len && summary->covered_ms / 500 < job->elapsed_s)
        return;
    widget_heading(page, _("Over time"));
    VEC_EACH (note, &summary->notes)
        page_wrap(page, STYLE_WARNING, *note);
    if (!summary->columns)
        return;
    struct canvas canvas = {.page = page, .summary = summary, .job = job, .config = config};
    if (is_brief) {
        canvas.width = MAX_OF(page->width - MARGIN, FEWEST_COLUMNS);
        draw_in_brief(&canvas);
        return;
    }
    char *coverage = charts_coverage(summary, job);
    page_wrap(page, STYLE_DIM, coverage);
    free(coverage);

    bool is_long = recording_is_long(summary);
    canvas.width = MAX_OF(page->width - MARGIN - 1 - text_width(_("limit")), FEWEST_COLUMNS);
    struct chart charts[MAX_CHARTS];
    size_t count = charts_of(summary, job, charts);
    for (size_t i = 0; i < count; i++)
        draw_chart(&canvas, &charts[i]);
    draw_axis(&canvas);
    int beside = (1 + is_long) * SPREAD_WIDTH + 1 +
                 text_width(core_verdict_words(is_long ? CORE_IDLE_LATELY : CORE_IDLE));
    canvas.width = MAX_OF(page->width - MARGIN - beside, FEWEST_COLUMNS);
    draw_heat_map(&canvas);
    draw_gpus(&canvas);
}
