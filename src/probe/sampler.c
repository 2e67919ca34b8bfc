#include "probe/sampler.h"

#include "probe/cores.h"
#include "probe/debuggers.h"
#include "probe/files.h"
#include "probe/gpus.h"
#include "probe/netfs.h"
#include "probe/run_queue.h"
#include "probe/shared_pages.h"
#include "probe/waits.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/stacks.h"

#include <time.h>
#include <unistd.h>

/* Without a network filesystem, look for one only now and then. */
enum { NETFS_ROUND = 15 };

struct sampler {
    struct cgroup cgroup;
    struct tasks tasks;
    struct cores cores;
    struct gpus *gpus;
    struct netfs netfs;
    struct shared_pages shared_pages;
    int64_t cpus, last_ms, page_bytes;
    double ticks_a_second;
};

bool sampler_is_in_view(const struct sampler *sampler, const struct probe_order *order)
{
    return str_eq(order->processes_of, ORDER_EVERY_NODE) || str_eq(order->processes_of, sampler->tasks.node);
}

static int64_t rate(int64_t bytes, const struct sample *sample)
{
    return bytes < 0 ? UNKNOWN : (int64_t)ceil((double)bytes * 1000 / (double)sample->span_ms);
}

static void count_io(struct sampler *sampler, struct sample *sample)
{
    const int64_t *io = sampler->tasks.io;
    if (sampler->tasks.io_known || !sampler->tasks.members.len) {
        sample->io_read_bps = rate(io[IO_READ], sample);
        sample->io_write_bps = rate(io[IO_WRITE], sample);
        sample->disk_read_bps = rate(io[IO_DISK_READ], sample);
        sample->disk_write_bps = rate(io[IO_DISK_WRITE], sample);
    }
    struct netfs before = sampler->netfs;
    if (before.read >= 0 || sampler->tasks.updates % NETFS_ROUND == 1)
        sampler->netfs = netfs_read();
    if (before.read >= 0) {
        sample->netfs_read_bps = rate(sampler->netfs.read - before.read, sample);
        sample->netfs_write_bps = rate(sampler->netfs.written - before.written, sample);
    }
}

static void count_tasks(const struct sampler *sampler, struct sample *sample)
{
    sample->process_count = (int64_t)sampler->tasks.members.len;
    sample->thread_count = sample->running = sample->blocked = sample->mem_used_bytes = 0;
    VEC_EACH (task, &sampler->tasks.members) {
        size_t count = 0;
        const struct thread *threads = task_threads(task, &count);
        for (size_t i = 0; i < count; i++) {
            sample->running += threads[i].state == 'R';
            sample->blocked += threads[i].state == 'D';
        }
        sample->thread_count += task->thread_count;
        sample->mem_used_bytes += task->resident_pages * sampler->page_bytes;
    }
}

static void count_past(const struct sampler *sampler, struct sample *sample)
{
    const char *uptime = file_line("proc/uptime");
    if (!uptime)
        return;
    double now = strtod(uptime, NULL) * sampler->ticks_a_second;
    int64_t most = 0;
    sample->lifelong_cpus = 0;
    VEC_EACH (task, &sampler->tasks.members) {
        double age = MAX_OF(now - (double)task->started, sampler->ticks_a_second);
        sample->lifelong_cpus += (double)(ticks_sum(task->whole.total) + ticks_sum(task->reaped)) / age;
        if (ticks_sum(task->whole.recent) > most) {
            most = ticks_sum(task->whole.recent);
            sample->busiest_age_s = (int64_t)(age / sampler->ticks_a_second);
        }
    }
}

struct rank {
    int id; /* first, for sorting */
    double pct;
    int64_t bytes;
};

static void note_rank(struct rank_summary *summary, const struct rank *rank)
{
    if (!summary->count || rank->pct < summary->idlest_pct) {
        summary->idlest = rank->id;
        summary->idlest_pct = rank->pct;
    }
    if (!summary->count || rank->pct > summary->busiest_pct) {
        summary->busiest = rank->id;
        summary->busiest_pct = rank->pct;
    }
    if (rank->bytes > summary->largest_bytes) {
        summary->largest = rank->id;
        summary->largest_bytes = rank->bytes;
    }
    summary->count++;
}

static void summarize_ranks(const struct sampler *sampler, double span, struct rank_summary *summary)
{
    VEC(struct rank) parts = {0};
    const char *step = NULL;
    bool one_step = true;
    VEC_EACH (task, &sampler->tasks.members) {
        if (task->rank < 0)
            continue;
        one_step &= !step || str_eq(step, task->step);
        step = task->step;
        VEC_PUSH(&parts, ((struct rank){task->rank, 100 * (double)ticks_sum(task->whole.recent) / span,
                                        task->resident_pages * sampler->page_bytes}));
    }
    VEC_SORT(&parts, compare_ids);
    struct rank all = {0};
    /* The ranks of steps that run side by side have nothing to do with each other. */
    for (size_t i = 0; one_step && i < parts.len;) {
        struct rank rank = {.id = parts.at[i].id};
        for (; i < parts.len && parts.at[i].id == rank.id; i++) {
            rank.pct += parts.at[i].pct;
            rank.bytes += parts.at[i].bytes;
        }
        note_rank(summary, &rank);
        all.pct += rank.pct;
        all.bytes += rank.bytes;
    }
    if (summary->count) {
        summary->mean_pct = all.pct / (double)summary->count;
        summary->mean_bytes = all.bytes / summary->count;
    }
    VEC_FREE(&parts);
}

static void add_row(const struct sampler *sampler, const struct task *task, const struct thread *thread,
                    double span, struct sample *sample)
{
    if (sample->processes.len >= SAMPLE_MAX_PROCESSES)
        return;
    struct process *row = sample_add_process(sample);
    row->pid = task->whole.id;
    row->core = thread->core;
    row->rank = task->rank;
    row->cpu_pct = 100 * (double)ticks_sum(thread->recent) / span;
    row->cpu_s = (double)ticks_sum(thread->total) / sampler->ticks_a_second;
    row->state[0] = thread->state;
    memcpy(row->step, task->step, sizeof row->step);
    if (thread != &task->whole) {
        row->tid = thread->id;
        row->command = xstrdup(thread->name);
        return;
    }
    row->parent = task->parent;
    row->threads = task->thread_count;
    row->mem_bytes = task->resident_pages * sampler->page_bytes;
    row->command = xstrdup(task->command);
    /* A process is where its busiest thread is: the first often only waits for the others. */
    int64_t most = 0;
    VEC_EACH (other, &task->threads) {
        if (ticks_sum(other->recent) > most) {
            most = ticks_sum(other->recent);
            row->core = other->core;
            row->state[0] = other->state;
        }
    }
}

static void list_processes(const struct sampler *sampler, bool with_threads, double span,
                           struct sample *sample)
{
    VEC_EACH (task, &sampler->tasks.members)
        add_row(sampler, task, &task->whole, span, sample);
    VEC_EACH (task, &sampler->tasks.members)
        VEC_EACH (thread, &task->threads)
            if (with_threads || ticks_sum(thread->recent))
                add_row(sampler, task, thread, span, sample);
}

void sampler_take(struct sampler *sampler, const struct probe_order *order, int64_t now_ms,
                  struct sample *sample)
{
    sample_init(sample, sampler->tasks.node);
    sample->at = time(NULL);
    sample->span_ms = MAX_OF(now_ms - sampler->last_ms, 1);
    sample->step = parse_count(str_or(getenv("SLURM_STEP_ID"), ""));
    sample->cpus = sampler->cpus;
    sampler->last_ms = now_ms;
    double span = (double)sample->span_ms * sampler->ticks_a_second / 1000;

    const char *load = file_line("proc/loadavg");
    const char *last_pid = load ? strrchr(load, ' ') : NULL;
    sample->node_load = load ? strtod(load, NULL) : NAN;
    tasks_update(&sampler->tasks, last_pid ? strtoll(last_pid, NULL, 10) : UNKNOWN);
    cores_update(&sampler->cores, &sampler->tasks, span, sample);
    count_tasks(sampler, sample);
    count_past(sampler, sample);
    run_queue_update(&sampler->tasks, span, sample);
    cgroup_memory(&sampler->cgroup, sample);
    if (sample->mem_cache_bytes < 0)
        shared_pages_update(&sampler->shared_pages, &sampler->tasks, sampler->page_bytes, sample);
    count_io(sampler, sample);
    summarize_ranks(sampler, span, &sample->ranks);
    if (sampler_is_in_view(sampler, order))
        list_processes(sampler, order->threads > 0, span, sample);
    gpus_update(sampler->gpus, &sampler->tasks, sample);
}

void sampler_write_stacks(const struct sampler *sampler, const struct probe_order *order,
                          const struct sample *sample, struct buf *out)
{
    struct stacks stacks = {0};
    waits_list(&sampler->tasks, &stacks);
    int64_t limit = sample->mem_limit_bytes > 0 ? sample->mem_limit_bytes : order->mem_limit_bytes;
    int64_t used = MAX_OF(sample->mem_used_bytes, sample->mem_resident_bytes);
    if (order->attach_ms > 0)
        debuggers_attach(&stacks, &(struct attach_limits){
                                      order->attach_ms, limit > 0 ? limit - used : UNLIMITED, sampler->cpus});
    stacks_write(out, sample->node, &stacks);
    stacks_free(&stacks);
}

struct sampler *sampler_new(const char *root, int64_t now_ms)
{
    const char *job = getenv("SLURM_JOB_ID");
    const char *node = getenv("SLURMD_NODENAME");
    if (str_empty(job) || str_empty(node))
        return NULL;
    files_open(root);
    struct sampler *sampler = xmalloc(sizeof *sampler);
    *sampler = (struct sampler){.tasks = {.cgroup = &sampler->cgroup, .job = job, .node = node},
                                .netfs = {UNKNOWN, UNKNOWN},
                                .cpus = parse_count(getenv("SLURM_CPUS_ON_NODE")),
                                .page_bytes = sysconf(_SC_PAGESIZE),
                                .ticks_a_second = (double)sysconf(_SC_CLK_TCK)};
    cgroup_open(&sampler->cgroup);
    cores_open(&sampler->cores, &sampler->cgroup, sampler->cpus);
    if (sampler->cpus <= 0)
        sampler->cpus = (int64_t)sampler->cores.list.len;
    struct sample first;
    sampler_take(sampler, &(struct probe_order){0}, now_ms, &first);
    sample_free(&first);
    sampler->gpus = gpus_open(&sampler->tasks);
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    gpus_close(sampler->gpus);
    cores_free(&sampler->cores);
    tasks_free(&sampler->tasks);
    cgroup_close(&sampler->cgroup);
    files_close();
    free(sampler);
}
