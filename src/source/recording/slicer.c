#include "source/recording/slicer.h"

#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

enum {
    JITTER_MS = 400,    /* a slice this near to its width is full */
    DRIFT_MS = 1500,    /* a sample's time is whole seconds */
    NEW_PEAK_PCT = 105, /* see ends_slice */
    WORKING_PCT = 5,
    CORE_MEM_AT_FIRST = 30, /* each of the first slices has the cores' memory, */
    CORE_MEM_EVERY = 20,    /* and then one in so many */
};

static const struct pace {
    int64_t until_s, slice_s, sample_s;
} paces[] = {{MINUTE, 1, 1}, {3 * MINUTE, 2, 2}, {10 * MINUTE, 5, 5}, {30 * MINUTE, 10, 5}, {0, 30, 5}};

struct usage_totals {
    double sum, weight, peak;
};

struct core_totals {
    struct usage_totals busy;
    double mem_byte_ms;
};

struct gpu_totals {
    struct usage_totals busy, mem_mib;
};

struct live_series {
    struct layout layout;
    struct buf described; /* the layout as it was last written */
    int64_t start_ms, span_ms, age_ms, slices, core_mem_ms;
    double written_mem_peak;
    struct usage_totals figures[FIGURE_COUNT];
    VEC(struct core_totals) cores;
    VEC(struct gpu_totals) gpus;
};

struct slicer {
    struct map by_name;
    VEC(struct live_series *) tracks;
};

static const struct pace *pace_at(int64_t age_ms)
{
    const struct pace *pace = paces;
    while (pace->until_s && age_ms >= pace->until_s * 1000)
        pace++;
    return pace;
}

int64_t slicer_sample_interval_ms(int64_t age_ms)
{
    return pace_at(age_ms)->sample_s * 1000;
}

static void usage_totals_add(struct usage_totals *totals, double value, int64_t span_ms)
{
    if (!(value >= 0))
        return;
    totals->sum += value * (double)span_ms;
    totals->weight += (double)span_ms;
    totals->peak = fmax(totals->peak, value);
}

static struct measure usage_totals_take(struct usage_totals *totals)
{
    struct measure measure = {UNKNOWN, UNKNOWN};
    if (totals->weight > 0)
        measure = (struct measure){llround(totals->sum / totals->weight), llround(totals->peak)};
    *totals = (struct usage_totals){0};
    return measure;
}

static void end_slice(struct live_series *series, bool is_last, struct buf *out)
{
    if (!series->span_ms)
        return;
    struct slice slice = {
        .node = series->layout.node, .start_ms = series->start_ms, .span_ms = series->span_ms};
    series->written_mem_peak = fmax(series->written_mem_peak, series->figures[FIGURE_MEM].peak);
    for (int i = 0; i < FIGURE_COUNT; i++)
        slice.figures[i] = usage_totals_take(&series->figures[i]);
    VEC_EACH (core, &series->cores) {
        struct measure busy = usage_totals_take(&core->busy);
        VEC_PUSH(&slice.cores, ((struct core_slice){(uint8_t)busy.mean, (uint8_t)busy.peak}));
    }
    VEC_EACH (gpu, &series->gpus)
        VEC_PUSH(&slice.gpus,
                 ((struct gpu_slice){usage_totals_take(&gpu->busy), usage_totals_take(&gpu->mem_mib)}));
    if (series->core_mem_ms &&
        (is_last || series->slices < CORE_MEM_AT_FIRST || series->slices % CORE_MEM_EVERY == 0)) {
        slice.core_mem_span_ms = series->core_mem_ms;
        VEC_EACH (core, &series->cores) {
            VEC_PUSH(&slice.core_mem_mib, llround(core->mem_byte_ms / (double)series->core_mem_ms / MIB));
            core->mem_byte_ms = 0;
        }
        series->core_mem_ms = 0;
    }
    recording_put_slice(out, &slice);
    slice_free(&slice);
    series->start_ms += series->span_ms;
    series->span_ms = 0;
    series->slices++;
}

static struct live_series *series_of(struct slicer *slicer, const char *node)
{
    struct live_series *series = map_get(&slicer->by_name, node);
    if (series)
        return series;
    series = xcalloc(1, sizeof *series);
    series->layout.node = (int64_t)slicer->tracks.len;
    series->written_mem_peak = 64 * MIB;
    str_copy(series->layout.name, sizeof series->layout.name, node);
    VEC_PUSH(&slicer->tracks, series);
    map_put(&slicer->by_name, series->layout.name, series);
    return series;
}

static void follow_layout(struct live_series *series, const struct sample *sample, struct buf *out)
{
    struct layout *layout = &series->layout;
    layout->cpus = sample->cpus;
    layout->pinned = sample->pinned;
    layout->mem_limit_bytes = sample->mem_limit_bytes == UNLIMITED ? UNKNOWN : sample->mem_limit_bytes;
    layout->cores.len = layout->gpus.len = 0;
    VEC_EACH (core, &sample->cores)
        VEC_PUSH(&layout->cores, ((struct core_layout){core->id, core->physical}));
    VEC_EACH (use, &sample->gpus) {
        struct gpu_layout *gpu = VEC_ADD(&layout->gpus);
        *gpu = (struct gpu_layout){.id = use->id, .mem_total_bytes = use->mem_total_bytes};
        str_copy(gpu->name, sizeof gpu->name, use->name);
    }
    struct buf described = {0};
    recording_put_layout(&described, layout);
    if (described.len != series->described.len ||
        memcmp(described.data, series->described.data, described.len) != 0) {
        end_slice(series, true, out);
        buf_add(out, described.data, described.len);
        series->core_mem_ms = 0;
        series->cores.len = series->gpus.len = 0;
        while (series->cores.len < layout->cores.len)
            VEC_PUSH(&series->cores, (struct core_totals){0});
        while (series->gpus.len < layout->gpus.len)
            VEC_PUSH(&series->gpus, (struct gpu_totals){0});
    }
    buf_free(&series->described);
    series->described = described;
}

static int busiest_first(const void *a, const void *b)
{
    return COMPARE(fmax(((const struct process *)b)->cpu_pct, 0),
                   fmax(((const struct process *)a)->cpu_pct, 0));
}

/* A process's memory goes to the core on which it last ran. Where the cores are slots for threads, busiest
 * first, each process takes as many as it keeps busy, and its memory goes to the first of them. */
static void add_core_memory(struct live_series *series, const struct sample *sample)
{
    VEC(struct process) processes = {0}; /* borrows their strings */
    VEC_EACH (process, &sample->processes)
        if (process->tid <= 0 && process->mem_bytes > 0 && sample->cores.len)
            VEC_PUSH(&processes, *process);
    VEC_SORT(&processes, busiest_first);
    size_t next_slot = 0;
    VEC_EACH (process, &processes) {
        size_t core = 0;
        if (sample->pinned == 1) {
            while (core < sample->cores.len && sample->cores.at[core].id != process->core)
                core++;
        } else if (process->cpu_pct >= WORKING_PCT) {
            core = next_slot % sample->cores.len;
            next_slot += (size_t)fmin(fmax(round(process->cpu_pct / 100), 1), SAMPLE_MAX_CORES);
        }
        if (core < sample->cores.len)
            series->cores.at[core].mem_byte_ms += (double)process->mem_bytes * (double)sample->span_ms;
    }
    series->core_mem_ms += processes.len ? sample->span_ms : 0;
    VEC_FREE(&processes);
}

static void add_figures(struct live_series *series, const struct sample *sample)
{
    double throttled = sample->gpus.len ? 0 : NAN;
    double faults = throttled;
    VEC_EACH (gpu, &sample->gpus) {
        throttled += gpu->throttle < 0 ? NAN : (double)gpu_is_throttled(gpu);
        faults += gpu->new_errors > 0 || gpu->lost > 0;
    }
    const double values[FIGURE_COUNT] = {
        [FIGURE_CPU] = sample->cpus_busy * 1000,
        [FIGURE_MEM] = (double)sample->mem_used_bytes,
        [FIGURE_CACHE] = (double)sample->mem_cache_bytes,
        [FIGURE_READ] = (double)sample->io_read_bps,
        [FIGURE_WRITE] = (double)sample->io_write_bps,
        [FIGURE_DISK_READ] = (double)sample->disk_read_bps,
        [FIGURE_DISK_WRITE] = (double)sample->disk_write_bps,
        [FIGURE_RUNNING] = (double)sample->running * 1000,
        [FIGURE_BLOCKED] = (double)sample->blocked * 1000,
        [FIGURE_WAITING] = sample->cpus_waiting * 1000,
        [FIGURE_WAITING_BOUND] = sample->cpus_waiting_bound * 1000,
        [FIGURE_RESIDENT] =
            sample->mem_resident_bytes > sample->mem_used_bytes ? (double)sample->mem_resident_bytes : NAN,
        [FIGURE_GPUS_THROTTLED] = throttled * 1000,
        [FIGURE_GPU_FAULTS] = faults,
    };
    for (int i = 0; i < FIGURE_COUNT; i++)
        usage_totals_add(&series->figures[i], values[i], sample->span_ms);
    for (size_t i = 0; i < sample->cores.len; i++)
        usage_totals_add(&series->cores.at[i].busy, core_busy(&sample->cores.at[i]), sample->span_ms);
    for (size_t i = 0; i < sample->gpus.len; i++) {
        usage_totals_add(&series->gpus.at[i].busy, sample->gpus.at[i].busy_pct, sample->span_ms);
        usage_totals_add(&series->gpus.at[i].mem_mib, (double)sample->gpus.at[i].mem_used_bytes / MIB,
                         sample->span_ms);
    }
    add_core_memory(series, sample);
    series->span_ms += sample->span_ms;
    series->age_ms += sample->span_ms;
}

/* A recorder inside the job is killed without warning, and the last seconds before running out of memory are
 * the ones that matter: so a new peak is written at once. */
static bool ends_slice(const struct live_series *series)
{
    return series->span_ms + JITTER_MS >= pace_at(series->age_ms)->slice_s * 1000 ||
           series->figures[FIGURE_MEM].peak > series->written_mem_peak * NEW_PEAK_PCT / 100;
}

void slicer_add(struct slicer *slicer, const struct sample *sample, struct buf *out)
{
    if (sample->span_ms <= 0 || sample->span_ms > DAY * 1000 || sample->at <= 0 ||
        sample->at > INT64_MAX / 2000)
        return;
    struct live_series *series = series_of(slicer, sample->node);
    follow_layout(series, sample, out);
    int64_t start_ms = sample->at * 1000 + 500 - sample->span_ms;
    if (llabs(series->start_ms + series->span_ms - start_ms) > DRIFT_MS) {
        end_slice(series, false, out);
        series->start_ms = start_ms;
    }
    add_figures(series, sample);
    if (ends_slice(series))
        end_slice(series, false, out);
}

void slicer_flush(struct slicer *slicer, struct buf *out)
{
    VEC_EACH (series, &slicer->tracks)
        end_slice(*series, true, out);
}

struct slicer *slicer_new(void)
{
    return xcalloc(1, sizeof(struct slicer));
}

void slicer_free(struct slicer *slicer)
{
    if (!slicer)
        return;
    VEC_EACH (series, &slicer->tracks) {
        layout_free(&(*series)->layout);
        buf_free(&(*series)->described);
        VEC_FREE(&(*series)->cores);
        VEC_FREE(&(*series)->gpus);
        free(*series);
    }
    VEC_FREE(&slicer->tracks);
    map_free(&slicer->by_name);
    free(slicer);
}
