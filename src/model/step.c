#include "model/step.h"

#include "model/tres.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

struct step *steps_add(struct steps *steps, const char *id)
{
    struct step *step = VEC_ADD(steps);
    step->id = intern(id);
    step->exit_code = step->exit_signal = UNKNOWN;
    step->tasks = step->node_count = step->cpus = UNKNOWN;
    step->start = step->end = step->elapsed_s = UNKNOWN;
    step->max_rss_bytes = step->ave_rss_bytes = step->max_vm_bytes = step->mem_total_bytes = UNKNOWN;
    step->read_bytes = step->write_bytes = step->gpu_mem_bytes = UNKNOWN;
    step->min_cpu_s = step->max_cpu_s = NAN;
    step->total_cpu_s = step->tres_cpu_s = step->ave_cpu_s = step->gpu_util = NAN;
    return step;
}

struct step *steps_find(const struct steps *steps, const char *id)
{
    VEC_EACH (step, steps)
        if (str_eq(step->id, id))
            return step;
    return NULL;
}

void steps_copy(struct steps *into, const struct steps *from)
{
    VEC_EACH (step, from) {
        VEC_PUSH(into, *step);
        intern_share(step->id);
        intern_share(step->name);
        intern_share(step->nodes);
        intern_share(step->min_cpu_node);
    }
}

void steps_free(struct steps *steps)
{
    VEC_EACH (step, steps) {
        intern_release(step->id);
        intern_release(step->name);
        intern_release(step->nodes);
        intern_release(step->min_cpu_node);
    }
    VEC_FREE(steps);
}

void step_set_usage(struct step *step, const char *in_total, const char *out_total)
{
    enum { CPU, MEM, DISK, GPU_UTIL, GPU_MEM, WANTED };
    char values[WANTED][TRES_VALUE_SIZE] = {0};
    const struct tres_wanted wanted[] = {TRES_WANTED("cpu", values[CPU]), TRES_WANTED("mem", values[MEM]),
                                         TRES_WANTED("fs/disk", values[DISK]),
                                         TRES_WANTED("gres/gpuutil", values[GPU_UTIL]),
                                         TRES_WANTED("gres/gpumem", values[GPU_MEM])};
    tres_pick(in_total, wanted, WANTED);
    int64_t gpu_util = *values[GPU_UTIL] ? parse_size(values[GPU_UTIL], 1) : UNKNOWN;
    step->gpu_util = gpu_util == UNKNOWN ? NAN : (double)gpu_util;
    step->gpu_mem_bytes = *values[GPU_MEM] ? parse_size(values[GPU_MEM], 1) : UNKNOWN;
    step->tres_cpu_s = parse_clock(values[CPU]);
    step->mem_total_bytes = parse_size(values[MEM], 1);
    step->read_bytes = parse_size(values[DISK], 1);
    step->write_bytes = tres_size(out_total, "fs/disk", 1);
}

bool step_is_probe(const struct step *step)
{
    /* sacct's fixed-width table cuts the name at ten columns. */
    return step->name && *step->name == 's' &&
           (str_eq(step->name, PROBE_STEP_NAME) || str_eq(step->name, "sjtop-pro+"));
}

bool step_is_frame(const struct step *step)
{
    return step->id && *step->id >= 'a';
}
