/* The lower part of a zoomed node: its remaining figures, and the table of its cores. */
#include "show/pages/live_parts.h"

#include "show/draw/grid.h"
#include "util/i18n.h"
#include "util/units.h"

struct core_users {
    int64_t threads, mem_bytes;
    const struct process *busiest; /* the process of its busiest thread */
};

/* A thread that ran, or a process whose threads are not listed, with its part of the process's memory. */
struct worker {
    const struct process *row, *process;
    int64_t mem_bytes;
};

struct workers {
    VEC_OF(struct worker);
};

static int busiest_first(const void *a, const void *b)
{
    const struct process *left = ((const struct worker *)a)->row;
    const struct process *right = ((const struct worker *)b)->row;
    int order = COMPARE(right->cpu_pct, left->cpu_pct);
    return order ? order : COMPARE(left, right);
}

static void list_workers(const struct sample *sample, struct workers *workers)
{
    size_t first_thread = 0;
    while (first_thread < sample->processes.len && sample->processes.at[first_thread].tid < 0)
        first_thread++;
    /* Threads come after the processes, in the same order. */
    size_t next = first_thread;
    for (size_t i = 0; i < first_thread; i++) {
        const struct process *process = &sample->processes.at[i];
        size_t start = workers->len;
        for (; next < sample->processes.len && sample->processes.at[next].pid == process->pid; next++)
            if (sample->processes.at[next].cpu_pct > 0)
                VEC_PUSH(workers, ((struct worker){&sample->processes.at[next], process, 0}));
        if (workers->len == start)
            VEC_PUSH(workers, ((struct worker){process, process, 0}));
        for (size_t j = start; j < workers->len; j++)
            workers->at[j].mem_bytes = MAX_OF(process->mem_bytes, 0) / (int64_t)(workers->len - start);
    }
    VEC_SORT(workers, busiest_first);
}

/* Beside the sample's cores; the caller frees it. */
static struct core_users *find_core_users(const struct sample *sample)
{
    struct core_users *core_users = xcalloc(sample->cores.len + 1, sizeof *core_users);
    struct workers workers = {0};
    list_workers(sample, &workers);
    for (size_t i = 0; i < workers.len; i++) {
        const struct worker *worker = &workers.at[i];
        size_t at = 0;
        if (!sample->pinned)
            at = worker->row->cpu_pct > 0 ? i % sample->cores.len : sample->cores.len;
        while (sample->pinned && at < sample->cores.len && sample->cores.at[at].id != worker->row->core)
            at++;
        core_users[at].threads++;
        core_users[at].mem_bytes += worker->mem_bytes;
        if (!core_users[at].busiest)
            core_users[at].busiest = worker->process;
    }
    VEC_FREE(&workers);
    return core_users;
}

static void draw_cores(struct page *page, const struct node_series *node)
{
    const struct sample *sample = &node->last;
    struct core_users *core_users = find_core_users(sample);
    struct grid grid = {0};
    const char *const titles[] = {sample->pinned ? _("CORE") : _("SLOT"),
                                  _("USER"),
                                  _("SYS"),
                                  _("WAIT"),
                                  _("MEAN"),
                                  _("DEV"),
                                  _("TASKS"),
                                  _("MEM")};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_column(&grid, titles[i], GRID_RIGHT);
    grid_column(&grid, _("COMMAND"), GRID_SHRINK);
    for (size_t i = 0; i < sample->cores.len; i++) {
        const struct core_use *core = &sample->cores.at[i];
        const struct core_stats *stats = &node->cores.at[i];
        grid_printf(&grid, STYLE_INFO, "%s%d", i && core->physical == core[-1].physical ? "+" : "", core->id);
        grid_put(&grid, core->user ? STYLE_CPU : STYLE_DIM, format_pct(core->user).text);
        grid_put(&grid, core->system ? STYLE_SYSTEM : STYLE_DIM, format_pct(core->system).text);
        grid_put(&grid, core->iowait ? STYLE_IOWAIT : STYLE_DIM, format_pct(core->iowait).text);
        grid_put(&grid, STYLE_PLAIN, format_pct(stats->mean).text);
        grid_put(&grid, STYLE_PLAIN, format_pct(sqrtf(stats->variance)).text);
        bool listed = sample->processes.len || !sample->process_count;
        grid_put(&grid, STYLE_PLAIN, format_count(listed ? core_users[i].threads : UNKNOWN).text);
        grid_put(&grid, STYLE_PLAIN,
                 core_users[i].threads ? format_size_short(core_users[i].mem_bytes).text : "");
        grid_put(&grid, STYLE_PLAIN, core_users[i].busiest ? core_users[i].busiest->command : "");
    }
    grid_draw(&grid, page);
    free(core_users);
}

static void put_rates(struct page *page, const char *label, int64_t in, int64_t out)
{
    if (in >= 0)
        live_fact(page, true, STYLE_PLAIN, label, _("%s/s in, %s/s out"), format_size_short(in).text,
                  format_size_short(out).text);
}

static void put_size(struct page *page, const char *label, int64_t bytes)
{
    if (bytes >= 0)
        live_fact(page, true, STYLE_PLAIN, label, "%s", format_size(bytes).text);
}

void live_node_detail(struct page *page, const struct node_series *node)
{
    const struct sample *sample = &node->last;
    if (!sample->cores.len)
        return;
    page_newline(page);
    put_size(page, sample->mem_cache_bytes >= 0 ? _("in use") : _("resident"), sample->mem_used_bytes);
    put_size(page, _("peak"), node->mem_peak_bytes);
    put_size(page, _("page cache"), sample->mem_cache_bytes);
    put_size(page, _("peak with cache"), sample->mem_peak_with_cache_bytes);
    put_size(page, _("limit"), node->mem_limit_bytes);
    if (sample->oom_kills >= 0)
        live_fact(page, true, sample->oom_kills ? STYLE_CRITICAL : STYLE_PLAIN, _("OOM kills"), "%lld",
                  (long long)sample->oom_kills);
    page_newline(page);
    put_rates(page, _("disk"), sample->disk_read_bps, sample->disk_write_bps);
    put_rates(page, _("all I/O"), sample->io_read_bps, sample->io_write_bps);
    put_rates(page, _("node's net fs"), sample->netfs_read_bps, sample->netfs_write_bps);
    if (!isnan(sample->node_load))
        live_fact(page, true, STYLE_PLAIN, _("node's load"), "%.1f", sample->node_load);
    page_newline(page);
    page_put(page, STYLE_PLAIN, " ");
    page_wrapf(
        page, STYLE_DIM,
        sample->pinned
            ? _("Mean and deviation cover %s. A + marks a hyperthread of the core before it.")
            : _("Mean and deviation cover %s. The job is not pinned, so each slot stands for one of its "
                "CPUs, with the busiest threads first."),
        format_span(llround(node->watched_s)).text);
    draw_cores(page, node);
}
