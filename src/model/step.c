#include "model/step.h"

#include "model/tres.h"
#include "util/intern.h"
#include "util/map.h"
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
    step->read_bytes = step->write_bytes = step->gpu_mem_bytes = step->mem_alloc_bytes = UNKNOWN;
    step->min_cpu_s = step->max_cpu_s = step->cores_now = NAN;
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
        intern_share(step->max_rss_node);
        struct step_nodes *copy = &into->at[into->len - 1].by_node;
        *copy = (struct step_nodes){0};
        VEC_EACH (node, &step->by_node) {
            VEC_PUSH(copy, *node);
            intern_share(node->name);
        }
    }
}

void steps_free(struct steps *steps)
{
    VEC_EACH (step, steps) {
        intern_release(step->id);
        intern_release(step->name);
        intern_release(step->nodes);
        intern_release(step->min_cpu_node);
        intern_release(step->max_rss_node);
        VEC_EACH (node, &step->by_node)
            intern_release(node->name);
        VEC_FREE(&step->by_node);
    }
    VEC_FREE(steps);
}

/* The count falls when a task ends, and that says nothing of its pace. */
static double pace(double cpu_s, double earlier_cpu_s, double span_s)
{
    return cpu_s >= earlier_cpu_s ? (cpu_s - earlier_cpu_s) / span_s : NAN;
}

static void take_nodes(struct step *step, struct step *sample, int64_t now_ms)
{
    /* sstat counts whole seconds. */
    bool is_fine = step->by_node.len && sample->by_node.len;
    double span_s = (double)(now_ms - step->sampled_ms) / 1000;
    if (!step->sampled || span_s < (is_fine ? 0.5 : 10))
        span_s = NAN;
    step->cores_now = pace(sample->tres_cpu_s, step->tres_cpu_s, span_s);
    for (size_t i = 0; i < MIN_OF(sample->by_node.len, step->by_node.len); i++) {
        struct step_node *node = &sample->by_node.at[i];
        if (node->name == step->by_node.at[i].name)
            node->cores_now = pace(node->cpu_s, step->by_node.at[i].cpu_s, span_s);
    }
    struct step_nodes earlier = step->by_node;
    step->by_node = sample->by_node;
    sample->by_node = earlier;
    step->sampled_ms = now_ms;
}

void steps_take_sample(struct steps *steps, struct step *sample, int64_t now_ms, int64_t now)
{
    struct step *step = steps_find(steps, sample->id);
    if (step && state_phase(step->state) == PHASE_ENDED)
        return;
    if (!step) {
        step = steps_add(steps, sample->id);
        intern_set(&step->name, parse_count(sample->id) == UNKNOWN ? sample->id : NULL);
    }
    take_nodes(step, sample, now_ms);
    step->state = STATE_RUNNING;
    step->sampled = true;
    if (step->start > 0 && now >= step->start)
        step->elapsed_s = now - step->start;
    VEC_EACH (node, &step->by_node)
        node->cores_so_far = step->elapsed_s >= 0 ? node->cpu_s / (double)MAX_OF(step->elapsed_s, 1) : NAN;
    if (step->tasks <= 0)
        step->tasks = sample->tasks;
    if (!step->nodes)
        intern_set(&step->nodes, sample->nodes);
    step->total_cpu_s = NAN; /* accounting says 0 until the step ends */
    step->tres_cpu_s = sample->tres_cpu_s;
    step->ave_cpu_s = sample->ave_cpu_s;
    step->lacks_tasks = sample->tasks < step->tasks;
    bool has_all_tasks = step->tasks > 1 && sample->tasks == step->tasks;
    step->min_cpu_s = has_all_tasks ? sample->min_cpu_s : NAN;
    step->max_cpu_s = has_all_tasks ? sample->max_cpu_s : NAN;
    intern_set(&step->min_cpu_node, has_all_tasks ? sample->min_cpu_node : NULL);
    step->max_rss_bytes = sample->max_rss_bytes;
    intern_set(&step->max_rss_node, sample->max_rss_node);
    step->ave_rss_bytes = sample->ave_rss_bytes;
    step->max_vm_bytes = sample->max_vm_bytes;
    step->mem_total_bytes = sample->mem_total_bytes;
    step->read_bytes = sample->read_bytes;
    step->write_bytes = sample->write_bytes;
    step->gpu_util = sample->gpu_util;
    step->gpu_mem_bytes = sample->gpu_mem_bytes;
}

static bool is_working(const struct step *step)
{
    return step->sampled && state_phase(step->state) == PHASE_RUNNING && !step_is_probe(step);
}

double steps_cores_now(const struct steps *steps)
{
    double sum = 0;
    bool any = false;
    VEC_EACH (step, steps) {
        if (is_working(step) && !(step_is_frame(step) && isnan(step->tres_cpu_s))) {
            sum += step->cores_now;
            any = true;
        }
    }
    return any ? sum : NAN;
}

void steps_by_node(const struct steps *steps, struct step_nodes *out)
{
    size_t most = 0;
    VEC_EACH (step, steps)
        most += step->by_node.len;
    *out = (struct step_nodes){0};
    VEC_RESERVE(out, most + 1); /* so that the map's pointers last */
    struct map by_name = {0};
    VEC_EACH (step, steps) {
        VEC_EACH (node, &step->by_node) {
            if (!is_working(step) || isnan(node->cpu_s) || !node->name)
                continue;
            struct step_node *sum = map_get(&by_name, node->name);
            if (!sum) {
                sum = VEC_ADD(out);
                sum->name = node->name;
                map_put(&by_name, sum->name, sum);
            }
            sum->tasks += step_is_frame(step) ? 0 : node->tasks;
            sum->cpu_s += node->cpu_s;
            sum->cores_so_far += node->cores_so_far;
            sum->cores_now += node->cores_now;
            sum->mem_bytes += MAX_OF(node->mem_bytes, 0);
        }
    }
    map_free(&by_name);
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
