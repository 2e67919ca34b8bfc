/* The top of the live page: the whole job's meters and graphs. */
#include "show/pages/live_parts.h"

#include "judge/findings/efficiency.h"
#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "show/pages/live_graphs.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

void live_cpu_meter(struct page *page, int width, const struct core_use *use, const char *label)
{
    const struct meter_part parts[] = {
        {use->user, STYLE_CPU}, {use->system, STYLE_SYSTEM}, {use->iowait, STYLE_IOWAIT}};
    widget_meter(page, width, parts, COUNT_OF(parts), label);
}

/* Page cache has a mark of its own, or a job that only reads files would look full without colour. */
void live_mem_meter(struct page *page, int width, int64_t used, int64_t cache, int64_t limit)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%s/%s", format_size_short(used).text,
             format_size_short(limit).text);
    int room = MAX_OF(width - 2 - text_width(label.text), 0);
    double pct = fmin(fmax(percent_of((double)used, (double)limit), 0), 100);
    double with_cache = fmin(pct + fmax(percent_of((double)cache, (double)limit), 0), 100);
    int cells = (int)ceil(floor(pct) * room / 100);
    page_put(page, STYLE_DIM, "[");
    int end = page->column + room;
    page_repeat(page, STYLE_MEMORY, widget_bar_cell(page), cells);
    page_repeat(page, STYLE_CACHE, ":", (int)(with_cache * room / 100) - cells);
    page_pad(page, end);
    page_put(page, pct > FULL_PCT ? STYLE_WARNING : STYLE_PLAIN, label.text);
    page_put(page, STYLE_DIM, "]");
}

void live_fact(struct page *page, bool wrap, enum style style, const char *label, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *value = xvasprintf(format, args);
    va_end(args);
    bool fits = page->column + text_width(label) + text_width(value) + 3 <= page->width;
    if (!fits && wrap && page->column)
        page_newline(page);
    if (fits || wrap) {
        page_printf(page, STYLE_DIM, "%s%s ", page->column ? "  " : " ", label);
        page_put(page, style, value);
    }
    free(value);
}

void live_heat(struct page *page, double pct, bool idle)
{
    widget_level(page, idle ? STYLE_WARNING : STYLE_CPU, pct);
}

static void end_with_graph_span(struct page *page, const struct live_snapshot *live, int graph_lines)
{
    char *span = live_graphs_span(page, live, graph_lines);
    if (span && page->column + text_width(span) + 3 <= page->width)
        page_cell(page, STYLE_DIM, page->width - 1 - page->column, ALIGN_RIGHT, span);
    page_newline(page);
    free(span);
}

static void put_last_output(struct page *page, const struct live_snapshot *live)
{
    double at = live->series->output.last_at;
    if (at > 0)
        live_fact(page, false, STYLE_PLAIN, _("output"), _("%s ago"),
                  format_span((int64_t)fmax(live->now - at, 0)).text);
}

static void draw_shared_memory(struct page *page, const struct series_totals *sum,
                               enum memory_enforced enforced)
{
    page_put(page, STYLE_PLAIN, " ");
    page_wrapf(page, STYLE_INFO,
               enforced == ENFORCED_NOTHING
                   ? _("Its processes share memory: their sizes add up to %s. No limit is enforced.")
               : enforced == ENFORCED_USED
                   ? _("Its processes' sizes add up to %s, but the limit counts shared memory once.")
               : enforced == ENFORCED_RESIDENT
                   ? _("Its processes share memory, but the limit applies to their sum, %s.")
                   : _("Its processes share memory: their sizes add up to %s."),
               format_size_short(sum->mem_resident_bytes).text);
}

int live_totals_height(const struct live_snapshot *live, int graph_lines)
{
    struct series_totals sum = series_totals(live->series, live->now);
    return live_gauge_count(live->job) * graph_lines + 1 + (sum.gpus_unseen > 0) +
           memory_is_much_shared(sum.mem_used_bytes, sum.mem_resident_bytes);
}

void live_totals(struct page *page, const struct live_snapshot *live, int graph_lines)
{
    struct series_totals sum = series_totals(live->series, live->now);
    live_graphs(page, live, &sum, graph_lines);
    if (sum.oom_kills > 0)
        live_fact(page, false, STYLE_CRITICAL, _("OOM kills"), "%lld", (long long)sum.oom_kills);
    if (sum.fullest.limit_bytes)
        live_fact(page, false, STYLE_PLAIN, _("fullest node"), "%s", sum.fullest.name);
    if (sum.fresh_nodes < live->series->nodes.len)
        live_fact(page, false, STYLE_WARNING, _("nodes"), _("%zu of %zu"), sum.fresh_nodes,
                  live->series->nodes.len);
    if (sum.fresh_nodes)
        live_fact(page, false, STYLE_PLAIN, _("threads"), "%lld", (long long)sum.thread_count);
    if (sum.disk_read_bps >= 0) {
        live_fact(page, false, STYLE_PLAIN, _("disk"), _("%s/s in, %s/s out"),
                  format_size_short(sum.disk_read_bps).text, format_size_short(sum.disk_write_bps).text);
    }
    put_last_output(page, live);
    if (sum.netfs_read_bps >= 0)
        live_fact(page, false, STYLE_PLAIN, _("net fs"), _("%s/s in, %s/s out"),
                  format_size_short(sum.netfs_read_bps).text, format_size_short(sum.netfs_write_bps).text);
    end_with_graph_span(page, live, graph_lines);
    if (memory_is_much_shared(sum.mem_used_bytes, sum.mem_resident_bytes))
        draw_shared_memory(page, &sum, live->series->enforced);
    if (sum.gpus_unseen > 0) {
        page_put(page, STYLE_PLAIN, " ");
        page_wrapf(page, STYLE_WARNING,
                   ngettext("%lld of the job's %lld GPUs is unseen: Slurm did not give it to the probe.",
                            "%lld of the job's %lld GPUs are unseen: Slurm did not give them to the probe.",
                            (unsigned long)sum.gpus_unseen),
                   (long long)sum.gpus_unseen, (long long)live->series->job_gpus);
    }
}

static void draw_sstat(struct page *page, const struct live_snapshot *live)
{
    const struct job *job = live->job;
    if (job->sampled_at <= 0) {
        page_put(page, STYLE_PLAIN, " ");
        page_wrap(page, STYLE_DIM, _("sstat has given no figures yet."));
        return;
    }
    struct series_totals sum = {.cpus = job->cpus,
                                .cpu_pct = live->cpu_pct,
                                .gpu_pct = NAN,
                                .parts.user = live->cpu_pct > 0 ? (uint8_t)fmin(live->cpu_pct, 100) : 0,
                                .mem_used_bytes = live->mem_used_bytes,
                                .mem_cache_bytes = UNKNOWN,
                                .mem_limit_bytes = job->mem_alloc_bytes};
    live_graphs(page, live, &sum, 1);
    live_fact(page, false, STYLE_PLAIN, "sstat", _("%s ago; CPU is the mean so far"),
              format_span((int64_t)fmax(live->now - (double)job->sampled_at, 0)).text);
    put_last_output(page, live);
    end_with_graph_span(page, live, 1);
    live_step_nodes(page, job);
    struct grid grid = {0};
    grid_column(&grid, _("STEP"), 0);
    grid_column(&grid, _("NAME"), GRID_SHRINK);
    grid_column(&grid, _("NODES"), GRID_SHRINK);
    grid_column(&grid, _("CPU TIME"), GRID_RIGHT);
    grid_column(&grid, _("MEM"), GRID_RIGHT);
    VEC_EACH (step, &job->steps) {
        if (!step->sampled || step_is_probe(step) || state_phase(step->state) == PHASE_ENDED)
            continue;
        grid_put(&grid, STYLE_BOLD, step->id);
        grid_put(&grid, STYLE_PLAIN, step->name);
        grid_put(&grid, STYLE_PLAIN, step->nodes);
        grid_put(&grid, STYLE_PLAIN,
                 format_span(step_cpu_s(step) >= 0 ? (int64_t)step_cpu_s(step) : UNKNOWN).text);
        grid_put(&grid, STYLE_PLAIN, format_size(step->mem_total_bytes).text);
    }
    page_newline(page);
    grid_draw(&grid, page);
}

static void draw_loads(struct page *page, const struct live_snapshot *live)
{
    page_put(page, STYLE_PLAIN, " ");
    page_wrap(page, STYLE_DIM,
              _("The load of each whole node, as the controller last heard it. Other jobs count too."));
    int name_width = 0;
    VEC_EACH (node, &live->series->nodes)
        name_width = MAX_OF(name_width, (int)strlen(node->name));
    VEC_EACH (node, &live->series->nodes) {
        char *label = isnan(node->load)
                          ? xstrdup("-")
                          : xasprintf(_("load %.1f of %lld"), node->load, (long long)node->all_cpus);
        if (page->column && page->column + name_width + live_meter_width(page) + 2 > page->width)
            page_newline(page);
        page_printf(page, STYLE_BOLD, " %-*s ", name_width, node->name);
        widget_meter(page, live_meter_width(page),
                     &(struct meter_part){percent_of(node->load, (double)node->all_cpus), STYLE_CPU}, 1,
                     label);
        free(label);
    }
    page_newline(page);
}

void live_from_outside(struct page *page, const struct live_snapshot *live)
{
    if (live->source == FROM_SSTAT)
        draw_sstat(page, live);
    else
        draw_loads(page, live);
}
