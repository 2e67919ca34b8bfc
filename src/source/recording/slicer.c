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

struct tally {
    double sum, weight, peak;
};

struct core_tally {
    struct tally busy;
    double mem_byte_ms;
};

struct gpu_tally {
    struct tally busy, mem_mib;
};

struct track {
    struct layout layout;
    struct buf described; /* the layout as it was last written */
    int64_t start_ms, span_ms, age_ms, slices, core_mem_ms;
    double written_mem_peak;
    struct tally figures[FIGURE_COUNT];
    VEC(struct core_tally) cores;
    VEC(struct gpu_tally) gpus;
};

struct slicer {
    struct map by_name;
    VEC(struct track *) tracks;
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

static void tally_add(struct tally *tally, double value, int64_t span_ms)
{
    if (!(value >= 0))
        return;
    tally->sum += value * (double)span_ms;
    tally->weight += (double)span_ms;
    tally->peak = fmax(tally->peak, value);
}

static struct measure tally_take(struct tally *tally)
{
    struct measure measure = {UNKNOWN, UNKNOWN};
    if (tally->weight > 0)
        measure = (struct measure){llround(tally->sum / tally->weight), llround(tally->peak)};
    *tally = (struct tally){0};
    return measure;
}

static void end_slice(struct track *track, bool is_last, struct buf *out)
{
    if (!track->span_ms)
        return;
    struct slice slice = {.node = track->layout.node, .start_ms = track->start_ms, .span_ms = track->span_ms};
    track->written_mem_peak = fmax(track->written_mem_peak, track->figures[FIGURE_MEM].peak);
    for (int i = 0; i < FIGURE_COUNT; i++)
        slice.figures[i] = tally_take(&track->figures[i]);
    VEC_EACH (core, &track->cores) {
        struct measure busy = tally_take(&core->busy);
        VEC_PUSH(&slice.cores, ((struct core_slice){(uint8_t)busy.mean, (uint8_t)busy.peak}));
    }
    VEC_EACH (gpu, &track->gpus)
        VEC_PUSH(&slice.gpus, ((struct gpu_slice){tally_take(&gpu->busy), tally_take(&gpu->mem_mib)}));
    if (track->core_mem_ms &&
        (is_last || track->slices < CORE_MEM_AT_FIRST || track->slices % CORE_MEM_EVERY == 0)) {
        slice.core_mem_span_ms = track->core_mem_ms;
        VEC_EACH (core, &track->cores) {
            VEC_PUSH(&slice.core_mem_mib, llround(core->mem_byte_ms / (double)track->core_mem_ms / MIB));
            core->mem_byte_ms = 0;
        }
        track->core_mem_ms = 0;
    }
    recording_put_slice(out, &slice);
    slice_free(&slice);
    track->start_ms += track->span_ms;
    track->span_ms = 0;
    track->slices++;
}

static struct track *track_of(struct slicer *slicer, const char *node)
{
    struct track *track = map_get(&slicer->by_name, node);
    if (track)
        return track;
    track = xcalloc(1, sizeof *track);
    track->layout.node = (int64_t)slicer->tracks.len;
    track->written_mem_peak = 64 * MIB;
    str_copy(track->layout.name, sizeof track->layout.name, node);
    VEC_PUSH(&slicer->tracks, track);
    map_put(&slicer->by_name, track->layout.name, track);
    return track;
}

static void follow_layout(struct track *track, const struct sample *sample, struct buf *out)
{
    struct layout *layout = &track->layout;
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
    if (described.len != track->described.len ||
        memcmp(described.data, track->described.data, described.len) != 0) {
        end_slice(track, true, out);
        buf_add(out, described.data, described.len);
        track->core_mem_ms = 0;
        track->cores.len = track->gpus.len = 0;
        while (track->cores.len < layout->cores.len)
            VEC_PUSH(&track->cores, (struct core_tally){0});
        while (track->gpus.len < layout->gpus.len)
            VEC_PUSH(&track->gpus, (struct gpu_tally){0});
    }
    buf_free(&track->described);
    track->described = described;
}

static int busiest_first(const void *a, const void *b)
{
    return COMPARE(fmax(((const struct process *)b)->cpu_pct, 0),
                   fmax(((const struct process *)a)->cpu_pct, 0));
}

/* A process's memory goes to the core on which it last ran. Where the cores are slots for threads, busiest
 * first, each process takes as many as it keeps busy, and its memory goes to the first of them. */
static void add_core_memory(struct track *track, const struct sample *sample)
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
            next_slot += (size_t)fmin(fmax(round(process->cpu_pct / 100), 1), SAMPLE_MOST_CORES);
        }
        if (core < sample->cores.len)
            track->cores.at[core].mem_byte_ms += (double)process->mem_bytes * (double)sample->span_ms;
    }
    track->core_mem_ms += processes.len ? sample->span_ms : 0;
    VEC_FREE(&processes);
}

static void add_figures(struct track *track, const struct sample *sample)
{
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
    };
    for (int i = 0; i < FIGURE_COUNT; i++)
        tally_add(&track->figures[i], values[i], sample->span_ms);
    for (size_t i = 0; i < sample->cores.len; i++)
        tally_add(&track->cores.at[i].busy, core_busy(&sample->cores.at[i]), sample->span_ms);
    for (size_t i = 0; i < sample->gpus.len; i++) {
        tally_add(&track->gpus.at[i].busy, sample->gpus.at[i].busy_pct, sample->span_ms);
        tally_add(&track->gpus.at[i].mem_mib, (double)sample->gpus.at[i].mem_used_bytes / MIB,
                  sample->span_ms);
    }
    add_core_memory(track, sample);
    track->span_ms += sample->span_ms;
    track->age_ms += sample->span_ms;
}

/* A recorder inside the job is killed without warning, and the last seconds before running out of memory are
 * the ones that matter: so a new peak is written at once. */
static bool ends_slice(const struct track *track)
{
    return track->span_ms + JITTER_MS >= pace_at(track->age_ms)->slice_s * 1000 ||
           track->figures[FIGURE_MEM].peak > track->written_mem_peak * NEW_PEAK_PCT / 100;
}

void slicer_add(struct slicer *slicer, const struct sample *sample, struct buf *out)
{
    if (sample->span_ms <= 0 || sample->span_ms > DAY * 1000 || sample->at <= 0 ||
        sample->at > INT64_MAX / 2000)
        return;
    struct track *track = track_of(slicer, sample->node);
    follow_layout(track, sample, out);
    int64_t start_ms = sample->at * 1000 + 500 - sample->span_ms;
    if (llabs(track->start_ms + track->span_ms - start_ms) > DRIFT_MS) {
        end_slice(track, false, out);
        track->start_ms = start_ms;
    }
    add_figures(track, sample);
    if (ends_slice(track))
        end_slice(track, false, out);
}

void slicer_flush(struct slicer *slicer, struct buf *out)
{
    VEC_EACH (track, &slicer->tracks)
        end_slice(*track, true, out);
}

struct slicer *slicer_new(void)
{
    return xcalloc(1, sizeof(struct slicer));
}

void slicer_free(struct slicer *slicer)
{
    if (!slicer)
        return;
    VEC_EACH (track, &slicer->tracks) {
        layout_free(&(*track)->layout);
        buf_free(&(*track)->described);
        VEC_FREE(&(*track)->cores);
        VEC_FREE(&(*track)->gpus);
        free(*track);
    }
    VEC_FREE(&slicer->tracks);
    map_free(&slicer->by_name);
    free(slicer);
}
