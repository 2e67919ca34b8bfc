#include "show/draw/charts.h"

#include "judge/findings/recorded.h"
#include "util/i18n.h"

struct label format_bytes(double bytes)
{
    return format_size(bytes >= 0 && bytes < 0x1p62 ? (int64_t)bytes : UNKNOWN);
}

struct label format_spread(const struct spread *spread, bool ascii)
{
    struct label label = {"-"};
    if (!isnan(spread->mean))
        snprintf(label.text, sizeof label.text, "%.0f%% %s%2.0f", spread->mean, ascii ? "~" : "±",
                 spread->deviation);
    return label;
}

struct charts {
    const struct recording_summary *summary;
    struct chart *at;
    size_t len;
    struct chart unused;
};

static struct chart *add(struct charts *charts, enum series series, const char *title, enum style style,
                         double top)
{
    bool recorded = !isnan(recorded_program(charts->summary, series));
    struct chart *chart = recorded ? &charts->at[charts->len++] : &charts->unused;
    *chart = (struct chart){
        .title = title, .style = style, .values = charts->summary->series[series], .top = top, .limit = NAN};
    chart->top_label = series == SERIES_CPU || series == SERIES_GPU ? format_pct(top) : format_bytes(top);
    return chart;
}

#define SUMMARIZE(chart, ...) snprintf((chart)->summary, sizeof(chart)->summary, __VA_ARGS__)

static void add_memory(struct charts *charts, enum series series, const char *title, double peak,
                       double limit)
{
    struct chart *chart = add(charts, series, title, STYLE_MEMORY, fmax(fmax(peak, limit), MIB));
    chart->limit = limit;
    if (limit > 0)
        SUMMARIZE(chart, _("peak %s, %s of the limit of %s"), format_bytes(peak).text,
                  format_pct(percent_of(peak, limit)).text, format_bytes(limit).text);
    else
        SUMMARIZE(chart, _("peak %s"), format_bytes(peak).text);
}

static void add_io(struct charts *charts, enum series series, const char *title, double total)
{
    double peak = recorded_program(charts->summary, series);
    /* A floor on the scale keeps a few log lines from looking like a storm. */
    struct chart *chart = add(charts, series, title, STYLE_IOWAIT, fmax(peak, MIB));
    SUMMARIZE(chart, _("%s in all, up to %s/s"), format_bytes(total).text, format_bytes(peak).text);
}

size_t charts_of(const struct recording_summary *summary, const struct job *job, struct chart out[MAX_CHARTS])
{
    struct charts charts = {.summary = summary, .at = out};
    long long cpus = 0;
    size_t gpus = 0;
    double gpu_memory = 0;
    VEC_EACH (node, &summary->nodes) {
        cpus += node->cpus;
        gpus += node->gpus.len;
        VEC_EACH (gpu, &node->gpus)
            gpu_memory += gpu->mem_total_bytes;
    }
    struct chart *chart = add(&charts, SERIES_CPU, _("CPU"), STYLE_CPU, 100);
    chart->peaks = summary->series[SERIES_CPU_PEAK];
    SUMMARIZE(
        chart, ngettext("mean %s of %lld CPU, peak %s", "mean %s of %lld CPUs, peak %s", (unsigned long)cpus),
        format_pct(summary->cpu_pct).text, cpus, format_pct(recorded_program(summary, SERIES_CPU_PEAK)).text);
    add_memory(&charts, SERIES_MEM, _("Memory without page cache"), summary->mem_peak_bytes,
               recorded_mem_limit(summary, job));
    chart = add(&charts, SERIES_GPU, _("GPU"), STYLE_GPU, 100);
    SUMMARIZE(chart, ngettext("mean %s of %zu GPU", "mean %s of %zu GPUs", gpus),
              format_pct(summary->gpu_pct).text, gpus);
    add_memory(&charts, SERIES_GPU_MEM, _("GPU memory"), recorded_program(summary, SERIES_GPU_MEM),
               gpu_memory);
    add_io(&charts, SERIES_READ, _("Reading"), summary->read_bytes);
    add_io(&charts, SERIES_WRITE, _("Writing"), summary->write_bytes);
    return charts.len;
}

struct label charts_time_at(const struct recording_summary *summary, const struct job *job, double fraction)
{
    double at_ms = (double)summary->first_ms + fraction * (double)(summary->last_ms - summary->first_ms);
    return format_span(MAX_OF((int64_t)(at_ms / 1000) - job->start, 0));
}

char *charts_coverage(const struct recording_summary *summary, const struct job *job)
{
    int64_t covered_s = (summary->covered_ms + 500) / 1000;
    size_t nodes = MAX_OF(summary->nodes.len, (size_t)MAX_OF(job->node_count, 0));
    return xasprintf(ngettext("Recorded for %s of %s, on %zu of %zu node.",
                              "Recorded for %s of %s, on %zu of %zu nodes.", nodes),
                     format_span(covered_s).text, format_span(MAX_OF(job->elapsed_s, covered_s)).text,
                     summary->nodes.len, nodes);
}
