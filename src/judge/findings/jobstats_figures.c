#include "judge/findings/jobstats_figures.h"

#include "model/jobstats.h"
#include "util/units.h"

static void take_cpu(const struct job *job, const struct jobstats *stats, struct efficiency *out)
{
    double cpu_s = 0;
    VEC_EACH (node, stats)
        cpu_s += node->cpu_s;
    double pct = job->cpus > 0 ? percent_of(cpu_s, (double)job->cpus * (double)job->elapsed_s) : NAN;
    if (!(pct <= 105)) /* those of another run, or of a broken counter */
        return;
    out->from_jobstats |= JOBSTATS_CPU;
    out->cpu_s = cpu_s;
    out->cpu_pct = pct;
    out->peak_cores = fmax(out->peak_cores, efficiency_cores(job, out));
    out->cpu_doubt = DOUBT_NONE;
    out->cpu_polled = true;
}

static void take_memory(const struct job *job, const struct jobstats *stats, const struct context *context,
                        struct efficiency *out)
{
    int64_t sum = 0;
    int64_t most = 0;
    int64_t limits = 0;
    struct fullest_node fullest = {0};
    VEC_EACH (node, stats) {
        if (node->mem_bytes < 0)
            return;
        /* Where no cgroup limits memory, Jobstats gives the node's. */
        int64_t limit = node->mem_limit_bytes;
        if (limit <= 0 || (job->mem_alloc_bytes > 0 && limit > job->mem_alloc_bytes))
            limit = job_node_memory(job, node->name);
        sum += node->mem_bytes;
        most = MAX_OF(most, node->mem_bytes);
        limits += MAX_OF(limit, 0);
        fullest_node_add(&fullest, node->name, node->mem_bytes, limit);
    }
    if (!sum)
        return;
    /* A task's own peak may have come between two of Jobstats' samples, but it may also be cache. */
    int64_t unseen = context->cache_counts ? UNKNOWN : out->mem_task_bytes;
    out->from_jobstats |= JOBSTATS_MEMORY;
    out->mem_used_bytes = sum;
    out->mem_most_bytes = MAX_OF(sum, unseen);
    out->mem_node_most_bytes = MAX_OF(most, unseen);
    out->mem_task_bytes = MIN_OF(out->mem_task_bytes, out->mem_node_most_bytes);
    out->mem_pct =
        percent_of((double)sum, (double)(job->mem_alloc_bytes > 0 ? job->mem_alloc_bytes : limits));
    out->mem_least_pct = fullest_node_pct(&fullest);
    out->fullest = stats->len > 1 ? fullest : (struct fullest_node){0};
    out->mem_doubt = out->mem_pct > 101 ? DOUBT_TOO_HIGH : DOUBT_NONE;
    out->mem_without_cache = true;
}

static void take_gpus(const struct job *job, const struct jobstats *stats, struct efficiency *out)
{
    double sum = 0;
    int32_t count = 0;
    VEC_EACH (node, stats) {
        VEC_EACH (gpu, &node->gpus) {
            sum += gpu->pct <= 100 ? gpu->pct : NAN;
            count++;
        }
    }
    if (!count || count < job->gpus || isnan(sum))
        return;
    out->from_jobstats |= JOBSTATS_GPU;
    out->gpu_pct = out->gpu_most_pct = sum / count;
    out->gpu_is_mean = true;
    out->gpu_untouched = false;
}

void jobstats_figures_take(const struct job *job, const struct context *context, struct efficiency *out)
{
    struct jobstats stats = jobstats_of(job);
    if (stats.len && (job->node_count <= 0 || stats.len == (size_t)job->node_count)) {
        take_cpu(job, &stats, out);
        take_memory(job, &stats, context, out);
        take_gpus(job, &stats, out);
    }
    jobstats_free(&stats);
}
