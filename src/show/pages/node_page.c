#include "judge/limits/capacity.h"
#include "model/hostlist.h"
#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "show/pages/nodes_page.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum { FIELD_COLUMN = 13, WIDEST_METER = 50 };

void nodes_grid(struct grid *grid, const struct site *site, const struct node *const *nodes, size_t count)
{
    grid_column(grid, _("NODE"), 0);
    grid_column(grid, _("STATE"), 0);
    grid_column(grid, _("FREE CPUS"), GRID_RIGHT);
    grid_column(grid, _("FREE MEM"), GRID_RIGHT);
    grid_column(grid, _("FREE GPUS"), GRID_SHRINK);
    grid_column(grid, _("LOAD"), GRID_RIGHT);
    grid_column(grid, _("REASON"), GRID_SHRINK);
    grid_column(grid, _("SOCKETS"), GRID_RIGHT | GRID_OPTIONAL);
    grid_column(grid, _("CORES"), GRID_RIGHT | GRID_OPTIONAL);
    grid_column(grid, _("THREADS A CORE"), GRID_RIGHT | GRID_OPTIONAL);
    grid_column(grid, _("FEATURES"), GRID_SHRINK | GRID_OPTIONAL);
    for (size_t i = 0; i < count; i++) {
        const struct node *node = nodes[i];
        enum style style = capacity_has_room(site, node) ? STYLE_GOOD : STYLE_PLAIN;
        char *gpus =
            nodes_gpu_text(&node->gpus, capacity_has_room(site, node), capacity_idle_gpus(site, node));
        grid_put(grid, STYLE_BOLD, node->name);
        grid_put(grid, node_use_style(node->use), node_use_word(node->use));
        grid_printf(grid, style, "%s/%s", format_count(capacity_free_cpus(site, NULL, node, NULL)).text,
                    format_count(node->cpus).text);
        grid_printf(grid, style, "%s/%s", format_size_short(node_free_mem(node)).text,
                    format_size_short(node->mem_bytes).text);
        grid_put(grid, STYLE_PLAIN, gpus);
        if (isnan(node->load))
            grid_put(grid, STYLE_PLAIN, NULL);
        else
            grid_printf(grid, STYLE_PLAIN, "%.1f", node->load);
        grid_put(grid, STYLE_PLAIN, str_or(node->reason, ""));
        bool has_cores = node->sockets > 0 && node->cores_per_socket > 0;
        grid_put(grid, STYLE_DIM, format_count(node->sockets).text);
        grid_put(grid, STYLE_DIM,
                 format_count(has_cores ? (int64_t)node->sockets * node->cores_per_socket : UNKNOWN).text);
        grid_put(grid, STYLE_DIM, format_count(node->threads_per_core).text);
        grid_put(grid, STYLE_DIM, str_or(node->features, ""));
        free(gpus);
    }
}

bool node_runs(const struct node *node, const struct job *job)
{
    if (job_phase(job) != PHASE_RUNNING || !job->nodes)
        return false;
    if (!strchr(job->nodes, '['))
        return str_listed(job->nodes, node->name);
    struct strings names = {0};
    hostlist_expand(job->nodes, &names);
    bool found = false;
    VEC_EACH (name, &names)
        found = found || str_eq(*name, node->name);
    strings_free(&names);
    return found;
}

static void draw_meter(struct page *page, const char *title, enum style style, double pct, char *label)
{
    page_cell(page, STYLE_DIM, FIELD_COLUMN, ALIGN_LEFT, title);
    widget_meter(page, MAX_OF(MIN_OF(page->width * 2 / 5, WIDEST_METER), 2), &(struct meter_part){pct, style},
                 1, "");
    page_put(page, STYLE_PLAIN, " ");
    page_wrap(page, STYLE_PLAIN, label);
    free(label);
}

static char *reserved_of(struct label used, struct label total)
{
    return xasprintf(_("%s of %s reserved"), used.text, total.text);
}

void node_meters(struct page *page, const struct node *node)
{
    draw_meter(page, _("CPUs"), STYLE_CPU, percent_of(node->cpus_used, node->cpus),
               reserved_of(format_count(node->cpus_used), format_count(node->cpus)));
    draw_meter(page, _("Load"), STYLE_CPU, percent_of(node->load, node->cpus),
               isnan(node->load) ? xstrdup("-") : xasprintf("%.2f", node->load));
    draw_meter(page, _("Memory"), STYLE_MEMORY,
               percent_of((double)node->mem_used_bytes, (double)node->mem_bytes),
               reserved_of(format_size(node->mem_used_bytes), format_size(node->mem_bytes)));
    VEC_EACH (stock, &node->gpus) {
        char *title = xasprintf("GPU %s", str_or(stock->type, ""));
        draw_meter(page, title, STYLE_GPU, percent_of((double)stock->used, (double)stock->total),
                   reserved_of(format_count(stock->used), format_count(stock->total)));
        free(title);
    }
}

static void draw_field(struct page *page, const char *label, const char *value)
{
    if (!str_empty(value))
        widget_field(page, label, FIELD_COLUMN, STYLE_PLAIN, value);
}

static void draw_facts(struct page *page, const struct site *site, const struct node *node)
{
    struct buf text = {0};
    VEC_EACH (partition, &site->partitions)
        VEC_EACH (member, &partition->members)
            if (*member == node)
                buf_join(&text, ", ", partition->name);
    draw_field(page, _("Partitions"), buf_str(&text));
    buf_truncate(&text, 0);
    buf_printf(&text, _("sockets %s, cores a socket %s, threads a core %s"), format_count(node->sockets).text,
               format_count(node->cores_per_socket).text, format_count(node->threads_per_core).text);
    draw_field(page, _("Layout"), buf_str(&text));
    buf_free(&text);
    draw_field(page, _("Unused RAM"), format_size(node->mem_os_free_bytes).text);
    draw_field(page, _("Features"), node->features);
    draw_field(page, "GRES", node->gres);
    draw_field(page, _("Processor"), node->arch);
    draw_field(page, _("System"), node->os);
    draw_field(page, _("Booted"), format_time(node->booted_at).text);
}

static void draw_jobs(struct page *page, const struct site *site, const struct node *node,
                      const struct jobs *queue, int64_t now)
{
    struct grid grid = {0};
    const char *titles[] = {_("JOB"),  _("USER"), _("NAME"), _("NODES"),
                            _("CPUS"), _("MEM"),  _("GPUS"), _("ENDS BY")};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_column(&grid, titles[i], i < 3 ? GRID_SHRINK : GRID_RIGHT);
    size_t count = 0;
    VEC_EACH (each, queue) {
        const struct job *job = *each;
        if (!node_runs(node, job))
            continue;
        count++;
        grid_put(&grid, STYLE_PLAIN, job->id);
        grid_put(&grid, STYLE_PLAIN, job->user);
        grid_put(&grid, STYLE_PLAIN, job->name);
        grid_put(&grid, STYLE_PLAIN, format_count(job->node_count).text);
        grid_put(&grid, STYLE_PLAIN, format_count(job->cpus).text);
        grid_put(&grid, STYLE_PLAIN, format_size_short(job->mem_alloc_bytes).text);
        grid_put(&grid, STYLE_PLAIN, format_count(job->gpus).text);
        bool ends = job->limit_s > 0 && job->limit_s != UNLIMITED;
        grid_put(&grid, STYLE_PLAIN, ends ? format_time_near(job->start + job->limit_s, now).text : NULL);
    }
    page_newline(page);
    if (count)
        grid_draw(&grid, page);
    grid_free(&grid);
    if (site_setting_has(site, "PrivateData", "jobs"))
        page_wrap(page, STYLE_DIM, _("This site hides other users' jobs."));
    else if (!count)
        page_wrap(page, STYLE_DIM, _("No job runs there."));
}

void node_page(struct page *page, const struct site *site, const struct node *node, const struct jobs *queue,
               int64_t now)
{
    page_printf(page, STYLE_HEADING, "%s  ", node->name);
    page_put(page, node_use_style(node->use), node_use_word(node->use));
    page_printf(page, STYLE_DIM, " (%s)", str_or(node->state, "-"));
    page_newline(page);
    if (node->reason && node->reason_by)
        page_wrapf(page, STYLE_WARNING, "%s (%s, %s)", node->reason, node->reason_by,
                   format_time(node->reason_at).text);
    else if (node->reason)
        page_wrap(page, STYLE_WARNING, node->reason);
    if (node->use == USE_PLANNED)
        page_wrap(page, STYLE_PLAIN,
                  _("The scheduler is keeping it for a waiting job; only a job that ends before that one "
                    "starts can use it."));
    node_meters(page, node);
    struct idle_gpus idle = capacity_idle_gpus(site, node);
    if (idle.lacking_cpus || idle.lacking_memory)
        page_wrap(page, STYLE_PLAIN,
                  idle.lacking_cpus ? _("All its CPUs are reserved, so no job can get its other GPUs now.")
                                    : _("All its memory is reserved, so no job can get its other GPUs now."));
    draw_facts(page, site, node);
    if (queue)
        draw_jobs(page, site, node, queue, now);
}
