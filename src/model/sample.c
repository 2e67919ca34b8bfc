#include "model/sample.h"

#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

void sample_init(struct sample *sample, const char *node)
{
    *sample = (struct sample){
        .cpus_busy = NAN, .busiest_age_s = UNKNOWN, .lifelong_cpus = NAN, NODE_METRICS(METRIC_UNKNOWN)};
    str_copy(sample->node, sizeof sample->node, node);
    sample->at = sample->span_ms = sample->step = sample->cpus = UNKNOWN;
    sample->ranks = (struct rank_summary){0, UNKNOWN, UNKNOWN, UNKNOWN, NAN, NAN, NAN, UNKNOWN, UNKNOWN};
}

struct gpu_use *sample_add_gpu(struct sample *sample)
{
    struct gpu_use *gpu = VEC_ADD(&sample->gpus);
    *gpu = (struct gpu_use){.id = UNKNOWN, GPU_METRICS(METRIC_UNKNOWN)};
    return gpu;
}

struct process *sample_add_process(struct sample *sample)
{
    struct process *process = VEC_ADD(&sample->processes);
    *process = (struct process){PROCESS_METRICS(METRIC_UNKNOWN)};
    return process;
}

static void *duplicate(const void *items, size_t count, size_t size)
{
    return count ? memcpy(xcalloc(count, size), items, count * size) : NULL;
}

void sample_copy(struct sample *into, const struct sample *from)
{
    sample_free(into);
    *into = *from;
    into->cores.at = duplicate(from->cores.at, into->cores.cap = from->cores.len, sizeof *from->cores.at);
    into->gpus.at = duplicate(from->gpus.at, into->gpus.cap = from->gpus.len, sizeof *from->gpus.at);
    into->processes.at =
        duplicate(from->processes.at, into->processes.cap = from->processes.len, sizeof *from->processes.at);
    VEC_EACH (process, &into->processes)
        process->command = xstrdup(str_or(process->command, ""));
}

void sample_drop_processes(struct sample *sample)
{
    VEC_EACH (process, &sample->processes)
        free(process->command);
    VEC_FREE(&sample->processes);
}

void sample_free(struct sample *sample)
{
    sample_drop_processes(sample);
    VEC_FREE(&sample->cores);
    VEC_FREE(&sample->gpus);
}

int core_busy(const struct core_use *core)
{
    return core->user + core->system;
}

double sample_cpu_pct(const struct sample *sample)
{
    double pct = percent_of(sample->cpus_busy, (double)sample->cpus);
    /* Clock ticks round up, and a job that nothing confines can take more than it was given. */
    return pct > 100 ? 100 : pct;
}

bool gpu_is_throttled(const struct gpu_use *gpu)
{
    return gpu->throttle > THROTTLE_POWER_CAP && !(gpu->busy_pct < 10);
}

bool gpu_is_waiting(const struct gpu_use *gpu, bool log_is_silent)
{
    enum { FULLY_BUSY_PCT = 98, NEAR_IDLE_POWER_PCT = 22 };
    return log_is_silent && gpu->busy_pct >= FULLY_BUSY_PCT && gpu->throttle <= 0 &&
           percent_of(gpu->power_w, gpu->power_limit_w) < NEAR_IDLE_POWER_PCT;
}
