#include "source/recording/fold.h"

#include "util/alloc.h"
#include "util/map.h"
#include "util/str.h"

/* Below all of these a node is doing nothing: shells, ssh and the probe itself stay well under them. */
enum { ACTIVE_MILLICPUS = 50, WAITING_MILLICPUS = 400, ACTIVE_GPU_PCT = 1, ACTIVE_BPS = 64 << 10 };

struct mean {
    double sum, weight;
};

struct moments {
    double sum, squares, weight;
};

struct heat_cell {
    float sum, weight;
};

struct core_sums {
    struct core_layout layout;
    struct moments whole, recent;
    struct mean mem;
    struct heat_cell *heat;
};

struct gpu_sums {
    struct recorded_gpu gpu;
    struct mean busy;
};

struct stretch {
    int64_t from, to;
};

struct node_sums {
    struct recorded_node node;
    struct mean cpu, waiting, waiting_bound, throttled;
    struct mean series[SERIES_COUNT][SUMMARY_MAX_COLUMNS]; /* a peak has the weight 1 */
    VEC(struct core_sums) cores;
    VEC(struct gpu_sums) gpus;
    VEC(struct stretch) covered;
};

struct fold {
    struct recording_summary *summary;
    struct map by_name;
    VEC(struct node_sums *) nodes;
    struct mean cpu, gpu, read, write;
};

static double known(int64_t figure)
{
    return figure < 0 ? NAN : (double)figure;
}

static void mean_add(struct mean *mean, double value, double weight)
{
    if (isnan(value))
        return;
    mean->sum += value * weight;
    mean->weight += weight;
}

static double mean_of(const struct mean *mean)
{
    return mean->weight > 0 ? mean->sum / mean->weight : NAN;
}

static void moments_add(struct moments *moments, double value, double weight)
{
    moments->sum += value * weight;
    moments->squares += value * value * weight;
    moments->weight += weight;
}

static struct spread spread_of(const struct moments *moments)
{
    if (moments->weight <= 0)
        return (struct spread){NAN, NAN};
    double mean = moments->sum / moments->weight;
    return (struct spread){mean, sqrt(fmax(moments->squares / moments->weight - mean * mean, 0))};
}

static struct node_sums *node_of(struct fold *fold, const struct layout *layout)
{
    struct node_sums *sums = map_get(&fold->by_name, layout->name);
    if (!sums) {
        sums = xcalloc(1, sizeof *sums);
        str_copy(sums->node.name, sizeof sums->node.name, layout->name);
        sums->node.mem_peak_bytes = sums->node.mem_limit_bytes = NAN;
        sums->node.mem_resident_bytes = sums->node.gpu_faults = NAN;
        VEC_PUSH(&fold->nodes, sums);
        map_put(&fold->by_name, sums->node.name, sums);
    }
    sums->node.cpus = MAX_OF(sums->node.cpus, layout->cpus);
    sums->node.pinned |= layout->pinned == 1;
    sums->node.mem_limit_bytes = fmax(sums->node.mem_limit_bytes, known(layout->mem_limit_bytes));
    return sums;
}

/* Shrinks TIME to what no other writer has covered, and claims it. False if nothing is left. */
static bool claim(struct node_sums *sums, struct stretch *time)
{
    struct stretch *before = NULL;
    VEC_EACH (taken, &sums->covered) {
        if (taken->from <= time->from && taken->to >= time->from) {
            time->from = taken->to;
            before = taken;
        } else if (taken->from > time->from && taken->from < time->to) {
            time->to = taken->from;
        }
    }
    if (time->from >= time->to)
        return false;
    if (before)
        before->to = time->to;
    else
        VEC_PUSH(&sums->covered, *time);
    sums->node.covered_ms += time->to - time->from;
    return true;
}

/* NULL past any real number of cores. */
static struct core_sums *core_of(struct node_sums *sums, const struct layout *layout, size_t index,
                                 size_t columns)
{
    const struct core_layout *wanted = &layout->cores.at[index];
    for (size_t i = 0; i < sums->cores.len; i++) {
        struct core_sums *core = &sums->cores.at[(index + i) % sums->cores.len];
        if (core->layout.id == wanted->id)
            return core;
    }
    if (sums->cores.len == SAMPLE_MAX_CORES)
        return NULL;
    struct core_sums *core = VEC_ADD(&sums->cores);
    core->layout = *wanted;
    core->heat = xcalloc(columns, sizeof *core->heat);
    return core;
}

static struct gpu_sums *gpu_of(struct node_sums *sums, const struct layout *layout, size_t index)
{
    /* MIG slices of one card may share an id. */
    const struct gpu_layout *wanted = &layout->gpus.at[index];
    for (size_t i = index; i < sums->gpus.len; i++)
        if (sums->gpus.at[i].gpu.id == wanted->id)
            return &sums->gpus.at[i];
    struct gpu_sums *added = VEC_ADD(&sums->gpus);
    added->gpu = (struct recorded_gpu){.id = wanted->id, .peak_pct = NAN, .mem_peak_bytes = NAN};
    added->gpu.mem_total_bytes = known(wanted->mem_total_bytes);
    str_copy(added->gpu.name, sizeof added->gpu.name, wanted->name);
    return added;
}

/* The columns that a stretch touches, and its milliseconds in each. */
struct shares {
    size_t first, count;
    double ms[SUMMARY_MAX_COLUMNS];
};

static void share_out(const struct recording_summary *summary, struct stretch time, struct shares *shares)
{
    double width = (double)(summary->last_ms - summary->first_ms) / (double)summary->columns;
    double from = (double)(time.from - summary->first_ms);
    double to = (double)(time.to - summary->first_ms);
    shares->first = MIN_OF((size_t)(from / width), summary->columns - 1);
    shares->count = 0;
    for (size_t column = shares->first; column < summary->columns && (double)column * width < to; column++)
        shares->ms[shares->count++] =
            fmax(fmin(to, (double)(column + 1) * width) - fmax(from, (double)column * width), 0);
}

static void add_cores(const struct recording_summary *summary, struct node_sums *sums,
                      const struct layout *layout, const struct slice *slice, struct stretch time,
                      const struct shares *shares)
{
    int64_t recent_from = summary->last_ms - SUMMARY_RECENT_HOURS * HOUR * 1000;
    int64_t recent_ms = MAX_OF(time.to - MAX_OF(time.from, recent_from), 0);
    for (size_t i = 0; i < slice->cores.len; i++) {
        struct core_sums *core = core_of(sums, layout, i, summary->columns);
        if (!core)
            return;
        double busy = slice->cores.at[i].mean;
        moments_add(&core->whole, busy, (double)(time.to - time.from));
        moments_add(&core->recent, busy, (double)recent_ms);
        if (slice->core_mem_mib.len)
            mean_add(&core->mem, known(slice->core_mem_mib.at[i]) * MIB, (double)slice->core_mem_span_ms);
        for (size_t j = 0; j < shares->count; j++) {
            core->heat[shares->first + j].sum += (float)(busy * shares->ms[j]);
            core->heat[shares->first + j].weight += (float)shares->ms[j];
        }
    }
}

static void add_gpus(struct fold *fold, struct node_sums *sums, const struct layout *layout,
                     const struct slice *slice, double span_ms, double *values)
{
    struct mean busy = {0};
    struct mean memory = {0};
    for (size_t i = 0; i < slice->gpus.len; i++) {
        const struct gpu_slice *use = &slice->gpus.at[i];
        struct gpu_sums *gpu = gpu_of(sums, layout, i);
        double pct = known(MIN_OF(use->busy_pct.mean, 100));
        mean_add(&gpu->busy, pct, span_ms);
        mean_add(&fold->gpu, pct, span_ms);
        mean_add(&busy, pct, 1);
        mean_add(&memory, known(use->mem_mib.peak) * MIB, 1);
        gpu->gpu.peak_pct = fmax(gpu->gpu.peak_pct, known(MIN_OF(use->busy_pct.peak, 100)));
        gpu->gpu.mem_peak_bytes = fmax(gpu->gpu.mem_peak_bytes, known(use->mem_mib.peak) * MIB);
    }
    values[SERIES_GPU] = mean_of(&busy);
    values[SERIES_GPU_MEM] = memory.weight > 0 ? memory.sum : NAN;
}

/* A job that nothing confines can take more than it was given. */
static double cpu_pct_of(int64_t millicpus, int64_t cpus)
{
    double pct = percent_of(known(millicpus) / 1000, (double)cpus);
    return pct > 100 ? 100 : pct;
}

static bool is_active(const struct slice *slice, const double *values)
{
    /* Unknown is not idle: a MIG slice has no utilisation. */
    bool gpu_works = slice->gpus.len && !(values[SERIES_GPU] < ACTIVE_GPU_PCT);
    return !(known(slice->figures[FIGURE_CPU].mean) < ACTIVE_MILLICPUS) || gpu_works ||
           known(slice->figures[FIGURE_WAITING].mean) >= WAITING_MILLICPUS ||
           values[SERIES_READ] >= ACTIVE_BPS || values[SERIES_WRITE] >= ACTIVE_BPS;
}

void fold_slice(void *context, const struct layout *layout, const struct slice *slice)
{
    static const bool is_peak[SERIES_COUNT] = {
        [SERIES_CPU_PEAK] = true, [SERIES_MEM] = true, [SERIES_GPU_MEM] = true};
    struct fold *fold = context;
    struct recording_summary *summary = fold->summary;
    struct stretch time = {MAX_OF(slice->start_ms, summary->first_ms),
                           MIN_OF(slice->start_ms + slice->span_ms, summary->last_ms)};
    if (time.from >= time.to)
        return;
    struct node_sums *sums = node_of(fold, layout);
    const struct measure *figures = slice->figures;
    sums->node.mem_peak_bytes = fmax(sums->node.mem_peak_bytes, known(figures[FIGURE_MEM].peak));
    sums->node.mem_resident_bytes = fmax(sums->node.mem_resident_bytes, known(figures[FIGURE_RESIDENT].peak));
    sums->node.gpu_faults = fmax(sums->node.gpu_faults, known(figures[FIGURE_GPU_FAULTS].peak));
    if (!claim(sums, &time))
        return;

    double span_ms = (double)(time.to - time.from);
    /* Mapped files reach the disk without calls, and network filesystems are no disk. */
    double values[SERIES_COUNT] = {
        [SERIES_CPU] = cpu_pct_of(figures[FIGURE_CPU].mean, layout->cpus),
        [SERIES_CPU_PEAK] = cpu_pct_of(figures[FIGURE_CPU].peak, layout->cpus),
        [SERIES_MEM] = known(figures[FIGURE_MEM].peak),
        [SERIES_CACHE] = known(figures[FIGURE_CACHE].mean),
        [SERIES_READ] = known(MAX_OF(figures[FIGURE_READ].mean, figures[FIGURE_DISK_READ].mean)),
        [SERIES_WRITE] = known(MAX_OF(figures[FIGURE_WRITE].mean, figures[FIGURE_DISK_WRITE].mean)),
    };
    add_gpus(fold, sums, layout, slice, span_ms, values);
    mean_add(&sums->cpu, values[SERIES_CPU], span_ms);
    /* Threads beyond the job's CPUs wait by its own doing, and must not be spread over its quieter times. */
    double unused = fmax((double)layout->cpus - known(figures[FIGURE_CPU].mean) / 1000, 0);
    double waiting = known(figures[FIGURE_WAITING].mean) / 1000;
    mean_add(&sums->waiting, waiting > unused ? unused : waiting, span_ms);
    mean_add(&sums->waiting_bound, known(figures[FIGURE_WAITING_BOUND].mean) / 1000, span_ms);
    mean_add(&sums->throttled, known(figures[FIGURE_GPUS_THROTTLED].mean) / 1000, span_ms);
    mean_add(&fold->cpu, values[SERIES_CPU], span_ms * (double)layout->cpus);
    mean_add(&fold->read, values[SERIES_READ], span_ms / 1000);
    mean_add(&fold->write, values[SERIES_WRITE], span_ms / 1000);
    if (is_active(slice, values))
        summary->active_until_ms = MAX_OF(summary->active_until_ms, time.to);

    struct shares shares;
    share_out(summary, time, &shares);
    add_cores(summary, sums, layout, slice, time, &shares);
    for (int series = 0; series < SERIES_COUNT; series++) {
        for (size_t i = 0; i < shares.count && !isnan(values[series]); i++) {
            struct mean *cell = &sums->series[series][shares.first + i];
            if (is_peak[series])
                *cell = (struct mean){fmax(cell->sum, values[series]), 1};
            else
                mean_add(cell, values[series], shares.ms[i]);
        }
    }
}

static void finish_series(const struct fold *fold, enum series series)
{
    struct recording_summary *summary = fold->summary;
    bool by_cpus = series == SERIES_CPU || series == SERIES_CPU_PEAK;
    bool is_mean = by_cpus || series == SERIES_GPU;
    struct mean columns[SUMMARY_MAX_COLUMNS] = {{0}};
    double most = 0;
    for (size_t column = 0; column < summary->columns; column++) {
        VEC_EACH (sums, &fold->nodes) {
            double share = by_cpus ? (double)(*sums)->node.cpus : (double)(*sums)->gpus.len;
            mean_add(&columns[column], mean_of(&(*sums)->series[series][column]), is_mean ? share : 1);
        }
        most = fmax(most, columns[column].weight);
        if (series == SERIES_MEM && columns[column].weight > 0)
            summary->mem_peak_bytes = fmax(summary->mem_peak_bytes, columns[column].sum);
    }
    /* A column that lacks some nodes would look like a drop. */
    for (size_t column = 0; column < summary->columns; column++) {
        double value = is_mean ? mean_of(&columns[column]) : columns[column].sum;
        summary->series[series][column] = most > 0 && columns[column].weight >= most ? value : NAN;
    }
}

static void finish_node(struct recording_summary *summary, struct node_sums *sums)
{
    struct recorded_node *node = &sums->node;
    node->cpu_pct = mean_of(&sums->cpu);
    node->cpus_waiting = mean_of(&sums->waiting);
    node->cpus_waiting_bound = mean_of(&sums->waiting_bound);
    node->gpus_throttled = mean_of(&sums->throttled);
    for (size_t column = 0; column < summary->columns; column++) {
        node->cpu[column] = mean_of(&sums->series[SERIES_CPU][column]);
        node->mem[column] = mean_of(&sums->series[SERIES_MEM][column]);
    }
    VEC_EACH (core, &sums->cores) {
        VEC_PUSH(&node->cores,
                 ((struct recorded_core){core->layout.id, core->layout.physical, spread_of(&core->whole),
                                         spread_of(&core->recent), mean_of(&core->mem)}));
        for (const struct heat_cell *cell = core->heat; cell < core->heat + summary->columns; cell++)
            VEC_PUSH(&node->heat,
                     cell->weight > 0 ? (uint8_t)lroundf(cell->sum / cell->weight) : SUMMARY_NO_HEAT);
        free(core->heat);
    }
    VEC_EACH (gpu, &sums->gpus) {
        gpu->gpu.mean_pct = mean_of(&gpu->busy);
        VEC_PUSH(&node->gpus, gpu->gpu);
    }
    summary->covered_ms = MAX_OF(summary->covered_ms, node->covered_ms);
    summary->mem_node_peak_bytes = fmax(summary->mem_node_peak_bytes, node->mem_peak_bytes);
    summary->mem_limit_bytes += node->mem_limit_bytes;
    VEC_PUSH(&summary->nodes, *node);
    VEC_FREE(&sums->cores);
    VEC_FREE(&sums->gpus);
    VEC_FREE(&sums->covered);
    free(sums);
}

static int by_name(const void *a, const void *b)
{
    return strverscmp((*(struct node_sums *const *)a)->node.name, (*(struct node_sums *const *)b)->node.name);
}

struct fold *fold_new(struct recording_summary *summary)
{
    struct fold *fold = xcalloc(1, sizeof *fold);
    fold->summary = summary;
    summary->active_until_ms = summary->first_ms;
    return fold;
}

void fold_finish(struct fold *fold)
{
    struct recording_summary *summary = fold->summary;
    summary->cpu_pct = mean_of(&fold->cpu);
    summary->gpu_pct = mean_of(&fold->gpu);
    summary->read_bytes = fold->read.weight > 0 ? fold->read.sum : NAN;
    summary->write_bytes = fold->write.weight > 0 ? fold->write.sum : NAN;
    summary->mem_peak_bytes = summary->mem_node_peak_bytes = NAN;
    summary->mem_limit_bytes = fold->nodes.len ? 0 : NAN;
    for (int series = 0; series < SERIES_COUNT; series++)
        finish_series(fold, (enum series)series);
    map_free(&fold->by_name);
    VEC_SORT(&fold->nodes, by_name);
    VEC_EACH (sums, &fold->nodes)
        finish_node(summary, *sums);
    summary->mem_peak_bytes = fmax(summary->mem_peak_bytes, summary->mem_node_peak_bytes);
    VEC_FREE(&fold->nodes);
    free(fold);
}
