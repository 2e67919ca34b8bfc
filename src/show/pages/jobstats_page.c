#include "show/pages/jobstats_page.h"

#include "model/jobstats.h"
#include "show/draw/grid.h"
#include "util/i18n.h"
#include "util/units.h"

enum { MAX_ROWS = 16 };

static const struct {
    unsigned bit;
    const char *key, *title;
} parts[] = {{JOBSTATS_CPU, "cpu", N_("CPU")},
             {JOBSTATS_MEMORY, "memory", N_("Memory")},
             {JOBSTATS_GPU, "gpu", N_("GPU")}};

static double node_cpu_pct(const struct job *job, const struct jobstats_node *node)
{
    return node->cpus > 0 ? percent_of(node->cpu_s, (double)node->cpus * (double)job->elapsed_s) : NAN;
}

static void put_row(struct grid *grid, double pct, int64_t bytes, int64_t limit)
{
    grid_put(grid, STYLE_PLAIN, format_pct(pct).text);
    grid_printf(grid, STYLE_PLAIN, "%s/%s", format_size_short(bytes).text, format_size_short(limit).text);
}

static void draw_nodes(struct page *page, const struct job *job, const struct jobstats *stats)
{
    struct grid grid = {0};
    size_t shown = 0;
    grid_column(&grid, _("NODE"), GRID_SHRINK);
    grid_column(&grid, _("BUSY"), GRID_RIGHT);
    grid_column(&grid, _("MEMORY"), GRID_RIGHT);
    for (; shown < stats->len && grid.cells.len < MAX_ROWS * grid.columns.len; shown++) {
        const struct jobstats_node *node = &stats->at[shown];
        grid_put(&grid, STYLE_PLAIN, node->name);
        put_row(&grid, node_cpu_pct(job, node), node->mem_bytes, node->mem_limit_bytes);
        VEC_EACH (gpu, &node->gpus) {
            grid_printf(&grid, STYLE_GPU, "  GPU%s", format_count(gpu->id).text);
            put_row(&grid, gpu->pct, gpu->mem_bytes, gpu->mem_limit_bytes);
        }
    }
    grid_draw(&grid, page);
    if (shown < stats->len)
        page_wrapf(page, STYLE_DIM, _("--json has all %zu nodes."), stats->len);
}

void jobstats_page(struct page *page, const struct job *job, const struct efficiency *figures)
{
    struct buf names = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (figures->from_jobstats & parts[i].bit)
            buf_join(&names, ", ", _(parts[i].title));
    struct jobstats stats = jobstats_of(job);
    bool has_table = stats.len > 1 || (stats.len && stats.at->gpus.len);
    has_table = has_table && (page->height || page_wants_more(page));
    if (names.len || has_table)
        page_wrapf(page, STYLE_DIM, _("From Jobstats: %s."), names.len ? names.data : _("the table alone"));
    if (has_table)
        draw_nodes(page, job, &stats);
    jobstats_free(&stats);
    buf_free(&names);
}

static void write_node(struct json *json, const struct job *job, const struct jobstats_node *node)
{
    json_object(json, NULL);
    json_string(json, "name", node->name);
    json_count(json, "cpus", node->cpus);
    json_number(json, "cpu_s", node->cpu_s);
    json_number(json, "cpu_pct", node_cpu_pct(job, node));
    json_count(json, "mem_used_bytes", node->mem_bytes);
    json_count(json, "mem_limit_bytes", node->mem_limit_bytes);
    json_array(json, "gpus");
    VEC_EACH (gpu, &node->gpus) {
        json_object(json, NULL);
        json_count(json, "id", gpu->id);
        json_number(json, "busy_pct", gpu->pct);
        json_count(json, "mem_used_bytes", gpu->mem_bytes);
        json_count(json, "mem_total_bytes", gpu->mem_limit_bytes);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void jobstats_json(struct json *json, const struct job *job, const struct efficiency *figures)
{
    struct jobstats stats = jobstats_of(job);
    if (!stats.len) {
        json_null(json, "jobstats");
        return;
    }
    json_object(json, "jobstats");
    json_array(json, "used_for");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (figures->from_jobstats & parts[i].bit)
            json_string(json, NULL, parts[i].key);
    json_end_array(json);
    json_array(json, "nodes");
    VEC_EACH (node, &stats)
        write_node(json, job, node);
    json_end_array(json);
    json_end_object(json);
    jobstats_free(&stats);
}
