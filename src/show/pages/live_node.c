/* One node of the live page: its figures, and its cores as bars or as heat cells. */
#include "show/pages/live_parts.h"

#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum {
    INDENT = 2,
    ID_WIDTH = 4,
    NARROWEST_BAR = 14, /* with its number */
    WIDEST_BAR = 50,
    GROUP = 8, /* cells between spaces, where cores have one thread */
    NARROWEST_GPU = 39,
};

static int threads_a_core(const struct sample *sample)
{
    size_t count = 1;
    while (count < sample->cores.len && sample->cores.at[count].physical == sample->cores.at[0].physical)
        count++;
    return (int)count;
}

static int lines_for(size_t count, int per_line)
{
    return ((int)count + per_line - 1) / per_line;
}

/* A power of two, so that siblings share a line; and no more than keeps the bars four lines high. */
static int bars_a_line(const struct page *page, const struct sample *sample)
{
    int room = page->width - INDENT;
    int count = 1;
    while (room / (2 * count) >= NARROWEST_BAR && (count < 4 || lines_for(sample->cores.len, count) > 4))
        count *= 2;
    return count;
}

static int cells_a_group(const struct sample *sample)
{
    int threads = threads_a_core(sample);
    return threads > 1 ? threads : GROUP;
}

static int cells_a_line(const struct page *page, const struct sample *sample)
{
    int group = cells_a_group(sample);
    int groups = MAX_OF((page->width - INDENT - ID_WIDTH - 1) / (group + 1), 1);
    return groups * group >= 2 * GROUP ? (groups * group) / (2 * GROUP) * (2 * GROUP) : groups * group;
}

static int gpus_a_line(const struct page *page, enum live_level level)
{
    return level == LEVEL_BARS ? 1 : MAX_OF((page->width - INDENT) / NARROWEST_GPU, 1);
}

int live_node_height(const struct page *page, const struct node_series *node, enum live_level level)
{
    const struct sample *sample = &node->last;
    if (level == LEVEL_NODES)
        return 1;
    int per_line = level == LEVEL_BARS ? bars_a_line(page, sample) : cells_a_line(page, sample);
    return 1 + lines_for(sample->cores.len, per_line) + lines_for(sample->gpus.len, gpus_a_line(page, level));
}

static void draw_bars(struct page *page, const struct sample *sample, bool stale)
{
    int per_line = bars_a_line(page, sample);
    int width = MIN_OF((page->width - INDENT) / per_line, WIDEST_BAR);
    for (size_t i = 0; i < sample->cores.len; i++) {
        const struct core_use *core = &sample->cores.at[i];
        struct label id;
        bool sibling = i && core->physical == core[-1].physical;
        snprintf(id.text, sizeof id.text, "%s%d", sibling ? "+" : "", core->id);
        page_pad(page, INDENT);
        page_cell(page, sibling ? STYLE_DIM : STYLE_INFO, MAX_OF(ID_WIDTH, (int)strlen(id.text)), ALIGN_RIGHT,
                  id.text);
        live_cpu_meter(page, width - MAX_OF(ID_WIDTH, (int)strlen(id.text)),
                       stale ? &(struct core_use){0} : core, stale ? "?" : format_pct(core_busy(core)).text);
        if ((int)i % per_line == per_line - 1 || i + 1 == sample->cores.len)
            page_newline(page);
    }
}

static void draw_cells(struct page *page, const struct node_series *node, bool stale)
{
    const struct sample *sample = &node->last;
    int per_line = cells_a_line(page, sample);
    int group = cells_a_group(sample);
    for (size_t i = 0; i < sample->cores.len; i++) {
        const struct core_use *core = &sample->cores.at[i];
        if ((int)i % per_line == 0)
            page_printf(page, STYLE_INFO, "%*d", INDENT + ID_WIDTH, core->id);
        if ((int)i % group == 0)
            page_put(page, STYLE_PLAIN, " ");
        if (stale)
            page_put(page, STYLE_DIM, "?");
        else
            live_heat(page, core_busy(core), core_busy(core) < IDLE_PCT);
        if ((int)i % per_line == per_line - 1 || i + 1 == sample->cores.len)
            page_newline(page);
    }
}

static void draw_gpus(struct page *page, const struct sample *sample, enum live_level level, bool stale,
                      bool log_is_silent)
{
    int per_line = gpus_a_line(page, level);
    int width = level == LEVEL_BARS ? MIN_OF(MAX_OF(page->width / 5, 15), 36) : 15;
    for (size_t i = 0; i < sample->gpus.len; i++) {
        const struct gpu_use *gpu = &sample->gpus.at[i];
        double pct = stale ? NAN : gpu->busy_pct;
        page_pad(page, INDENT + (int)i % per_line * NARROWEST_GPU);
        page_printf(page, STYLE_GPU, "GPU%lld", (long long)gpu->id);
        widget_meter(page, width, &(struct meter_part){pct, STYLE_GPU}, 1, format_pct(pct).text);
        page_put(page, STYLE_PLAIN, " ");
        live_mem_meter(page, width + 2, stale ? UNKNOWN : gpu->mem_used_bytes, UNKNOWN, gpu->mem_total_bytes);
        if (level == LEVEL_BARS && !stale) {
            if (!isnan(gpu->power_w))
                page_printf(page, STYLE_PLAIN, isnan(gpu->power_limit_w) ? " %.0f W" : " %.0f/%.0f W",
                            gpu->power_w, gpu->power_limit_w);
            if (gpu->temperature_c > 0)
                page_printf(page, STYLE_PLAIN, " %lld C", (long long)gpu->temperature_c);
            page_printf(page, STYLE_DIM, "  %s",
                        gpu->lost > 0           ? _("lost by its driver")
                        : gpu->shared > 0       ? _("shared with other jobs")
                        : gpu_is_throttled(gpu) ? _("slowed down")
                        : gpu_is_waiting(gpu, log_is_silent)
                            ? _("waiting: near-idle power")
                            : str_or(gpu->name, isnan(pct) ? _("unknown: no driver, or a MIG slice") : ""));
        }
        if ((int)i % per_line == per_line - 1 || i + 1 == sample->gpus.len)
            page_newline(page);
    }
}

static void draw_figures(struct page *page, const struct node_series *node)
{
    const struct sample *sample = &node->last;
    int width = MIN_OF(MAX_OF(page->width / 7, 12), 28);
    double pct = sample_cpu_pct(sample);
    page_printf(page, STYLE_DIM, " %s", _("CPU"));
    widget_meter(page, width, &(struct meter_part){pct, STYLE_CPU}, 1, format_pct(pct).text);
    page_printf(page, STYLE_DIM, " %s", _("MEM"));
    live_mem_meter(page, width + 10, sample->mem_used_bytes, sample->mem_cache_bytes, node->mem_limit_bytes);
    if (sample->oom_kills > 0)
        live_fact(page, false, STYLE_CRITICAL, _("OOM kills"), "%lld", (long long)sample->oom_kills);
    double load = node->recent.running + node->recent.blocked;
    if (!isnan(load))
        live_fact(page, false, load > 1.5 * (double)sample->cpus + 1 ? STYLE_WARNING : STYLE_PLAIN, _("load"),
                  "%.1f", load);
    live_fact(page, false, STYLE_PLAIN, _("peak"), "%s", format_size_short(node->mem_peak_bytes).text);
    if (sample->mem_cache_bytes >= 0)
        live_fact(page, false, STYLE_CACHE, _("cache"), "%s",
                  format_size_short(sample->mem_cache_bytes).text);
    live_fact(page, false, STYLE_PLAIN, _("processes"), "%s", format_count(sample->process_count).text);
    if (sample->disk_read_bps >= 0)
        live_fact(page, false, STYLE_PLAIN, _("disk"), _("%s/s in, %s/s out"),
                  format_size_short(sample->disk_read_bps).text,
                  format_size_short(sample->disk_write_bps).text);
}

void live_node_block(struct page *page, const struct live_snapshot *live, const struct node_series *node,
                     enum live_level level, bool selected)
{
    const struct live_series *series = live->series;
    bool stale = !live_series_is_fresh(series, node, live->now);
    int name_width =
        (int)MAX_OF(strlen(series->nodes.at[0].name), strlen(series->nodes.at[series->nodes.len - 1].name));
    page_put(page, STYLE_BOLD, selected ? ">" : " ");
    page_printf(page, selected ? STYLE_MATCH : STYLE_BOLD, "%-*s", name_width, node->name);
    page_put(page, STYLE_PLAIN, " ");
    if (node->seen_at <= 0)
        page_put(page, STYLE_DIM,
                 live->reason && !selected ? _("not in view") : _("waiting for its first sample"));
    else if (stale)
        page_printf(page, STYLE_WARNING, _("stale: no sample for %s"),
                    format_span((int64_t)(live->now - node->seen_at)).text);
    else
        draw_figures(page, node);
    page_newline(page);
    if (level == LEVEL_NODES)
        return;
    if (level == LEVEL_BARS)
        draw_bars(page, &node->last, stale);
    else
        draw_cells(page, node, stale);
    draw_gpus(page, &node->last, level, stale, live_series_log_is_silent(series, live->now));
}
