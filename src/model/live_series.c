#include "model/live_series.h"

#include "model/hostlist.h"
#include "util/units.h"

/* Daemons' heartbeats and progress polls stay below this. */
#define QUIET_BPS 1024

void track_init(struct track *track, const struct job *job)
{
    *track = (struct track){
        .job_cpus = job->cpus, .job_mem_bytes = job->mem_alloc_bytes, .mem_peak_bytes = UNKNOWN};
    struct strings names = {0};
    if (job->nodes)
        hostlist_expand(job->nodes, &names);
    VEC_RESERVE(&track->nodes, MAX_OF(names.len, 1));
    VEC_EACH (name, &names) {
        struct track_node *node = VEC_ADD(&track->nodes);
        *node = (struct track_node){.name = xstrdup(*name),
                                    .mem_limit_bytes = UNKNOWN,
                                    .mem_peak_bytes = UNKNOWN,
                                    .load = NAN,
                                    .all_cpus = UNKNOWN};
        sample_init(&node->last, *name);
        map_put(&track->by_name, node->name, node);
    }
    strings_free(&names);
}

void track_free(struct track *track)
{
    VEC_EACH (node, &track->nodes) {
        free(node->name);
        sample_free(&node->last);
        VEC_FREE(&node->cores);
        VEC_FREE(&node->gpus);
        VEC_FREE(&node->marks);
    }
    VEC_FREE(&track->nodes);
    VEC_FREE(&track->points);
    map_free(&track->by_name);
}

static void blend(double *mean, double value, double weight)
{
    if (!(value >= 0))
        *mean = NAN;
    else if (isnan(*mean))
        *mean = value;
    else
        *mean += weight * (value - *mean);
}

static int64_t io_bps(const struct sample *sample)
{
    if (sample->io_read_bps < 0 || sample->io_write_bps < 0)
        return UNKNOWN;
    /* Mapped files reach the disk without a read or write call. */
    return MAX_OF(sample->io_read_bps + sample->io_write_bps, sample->disk_read_bps + sample->disk_write_bps);
}

static void update_means(struct track_node *node, const struct sample *sample, double smoothing_s)
{
    if (node->cores.len != sample->cores.len || node->gpus.len != sample->gpus.len) {
        node->cores.len = node->gpus.len = 0;
        node->watched_s = 0;
        VEC_EACH (core, &sample->cores)
            (void)VEC_ADD(&node->cores);
        VEC_EACH (gpu, &sample->gpus)
            VEC_PUSH(&node->gpus, NAN);
    }
    double span_s = (double)sample->span_ms / 1000;
    node->watched_s += span_s;
    float share = (float)(span_s / node->watched_s);
    /* Until there is a past to forget, the recent mean is the plain one. */
    double weight = fmax(span_s / node->watched_s, 1 - exp(-span_s / smoothing_s));
    for (size_t i = 0; i < sample->cores.len; i++) {
        struct core_stats *stats = &node->cores.at[i];
        float busy = (float)core_busy(&sample->cores.at[i]);
        float off = busy - stats->mean;
        stats->mean += share * off;
        stats->variance = (1 - share) * (stats->variance + share * off * off);
        stats->recent += (float)weight * (busy - stats->recent);
    }
    for (size_t i = 0; i < sample->gpus.len; i++)
        blend(&node->gpus.at[i], sample->gpus.at[i].busy_pct, weight);
    struct recent_use *recent = &node->recent;
    blend(&recent->cpus_busy, sample->cpus_busy, weight);
    blend(&recent->running, (double)sample->running, weight);
    blend(&recent->blocked, (double)sample->blocked, weight);
    blend(&recent->io_bps, (double)io_bps(sample), weight);
    blend(&recent->rank_least_pct, sample->ranks.idlest_pct, weight);
    blend(&recent->rank_most_pct, sample->ranks.busiest_pct, weight);
    blend(&recent->rank_mean_pct, sample->ranks.mean_pct, weight);
}

static int64_t share_of_memory(const struct track *track, const struct sample *sample)
{
    if (track->job_mem_bytes <= 0 || track->job_cpus <= 0)
        return UNKNOWN;
    if (track->mem_by_node || track->nodes.len == 1)
        return track->job_mem_bytes / (int64_t)track->nodes.len;
    return track->job_mem_bytes / track->job_cpus * MIN_OF(sample->cpus, track->job_cpus);
}

static void update_memory(const struct track *track, struct track_node *node, const struct sample *sample,
                          double now)
{
    int64_t used = sample->mem_used_bytes;
    node->mem_limit_bytes =
        sample->mem_limit_bytes > 0 ? sample->mem_limit_bytes : share_of_memory(track, sample);
    node->mem_peak_bytes = MAX_OF(node->mem_peak_bytes, used);
    if (used < 0)
        return;
    struct memory_mark *last = node->marks.len ? &node->marks.at[node->marks.len - 1] : NULL;
    if (last && now - last->at < track->mark_s) {
        last->bytes = MIN_OF(last->bytes, used);
        return;
    }
    if (node->marks.len == TRACK_MEMORY_MARKS)
        VEC_REMOVE(&node->marks, 0);
    VEC_PUSH(&node->marks, ((struct memory_mark){now, used}));
}

static void beat(struct rhythm *rhythm, double at)
{
    if (rhythm->beats++)
        rhythm->longest_gap_s = fmax(rhythm->longest_gap_s, at - rhythm->last_at);
    else
        rhythm->first_at = at;
    rhythm->last_at = at;
}

void track_note_output(struct track *track, double at)
{
    if (at > track->output.last_at)
        beat(&track->output, at);
}

struct track_node *track_add(struct track *track, const struct sample *sample, double now)
{
    struct track_node *node = map_get(&track->by_name, sample->node);
    if (!node)
        return NULL;
    double span_s = (double)sample->span_ms / 1000;
    update_means(node, sample, track->smoothing_s);
    update_memory(track, node, sample, now);
    sample_copy(&node->last, sample);
    node->seen_at = track->last_at = now;
    if (track->first_at <= 0)
        track->first_at = now - span_s;
    if (sample->cpus_busy >= 0) {
        track->cpu_s += sample->cpus_busy * span_s;
        track->cpu_offered_s += (double)sample->cpus * span_s;
    }
    VEC_EACH (gpu, &sample->gpus) {
        track->gpu_s += gpu->busy_pct / 100 * span_s;
        track->gpu_offered_s += span_s;
    }
    if (io_bps(sample) >= QUIET_BPS) {
        /* One long transfer is one beat. */
        if (now - track->io_at > 1.5 * fmax(span_s, track->interval_s))
            beat(&track->io, now);
        track->io_at = track->io.last_at = now;
    }
    return node;
}

bool track_is_fresh(const struct track *track, const struct track_node *node, double now)
{
    double interval_s = fmax(track->interval_s, (double)node->last.span_ms / 1000);
    return node->seen_at > 0 && now - node->seen_at <= 2 * interval_s + 3;
}

static void add_known(int64_t *sum, int64_t value)
{
    if (value >= 0)
        *sum = MAX_OF(*sum, 0) + value;
}

struct track_totals track_totals(const struct track *track, double now)
{
    struct track_totals sum = {0};
    sum.oom_kills = sum.mem_used_bytes = sum.mem_cache_bytes = sum.mem_limit_bytes = UNKNOWN;
    sum.disk_read_bps = sum.disk_write_bps = sum.io_read_bps = sum.io_write_bps = UNKNOWN;
    sum.netfs_read_bps = sum.netfs_write_bps = UNKNOWN;
    double cpus_busy = 0;
    double gpu_pct = 0;
    int64_t system = 0;
    int64_t iowait = 0;
    VEC_EACH (node, &track->nodes) {
        const struct sample *last = &node->last;
        add_known(&sum.oom_kills, last->oom_kills);
        if (!track_is_fresh(track, node, now))
            continue;
        sum.fresh_nodes++;
        sum.cpus += last->cpus;
        sum.gpus += (int64_t)last->gpus.len;
        cpus_busy += last->cpus_busy;
        VEC_EACH (gpu, &last->gpus)
            gpu_pct += gpu->busy_pct;
        VEC_EACH (core, &last->cores) {
            system += core->system;
            iowait += core->iowait;
        }
        add_known(&sum.processes, last->process_count);
        add_known(&sum.threads, last->thread_count);
        add_known(&sum.running, last->running);
        add_known(&sum.blocked, last->blocked);
        add_known(&sum.mem_used_bytes, last->mem_used_bytes);
        add_known(&sum.mem_cache_bytes, last->mem_cache_bytes);
        add_known(&sum.mem_limit_bytes, node->mem_limit_bytes);
        add_known(&sum.disk_read_bps, last->disk_read_bps);
        add_known(&sum.disk_write_bps, last->disk_write_bps);
        add_known(&sum.io_read_bps, last->io_read_bps);
        add_known(&sum.io_write_bps, last->io_write_bps);
        add_known(&sum.netfs_read_bps, last->netfs_read_bps);
        add_known(&sum.netfs_write_bps, last->netfs_write_bps);
    }
    sum.cpu_pct = percent_of(cpus_busy, (double)sum.cpus);
    sum.gpu_pct = sum.gpus ? gpu_pct / (double)sum.gpus : NAN;
    if (sum.cpus > 0 && !isnan(sum.cpu_pct)) {
        sum.cpu_pct = fmin(sum.cpu_pct, 100);
        sum.parts.system = (uint8_t)MIN_OF(system / sum.cpus, (int64_t)sum.cpu_pct);
        sum.parts.user = (uint8_t)(lround(sum.cpu_pct) - sum.parts.system);
        sum.parts.iowait = (uint8_t)MIN_OF(iowait / sum.cpus, 100 - core_busy(&sum.parts));
    }
    return sum;
}

static double weighted(double a, double a_s, double b, double b_s)
{
    if (isnan(a) || isnan(b))
        return fmax(a, b);
    return (a * a_s + b * b_s) / (a_s + b_s);
}

void track_add_point(struct track *track, struct track_point point)
{
    if (track->points.len == TRACK_MOST_POINTS) {
        /* Merging only up to an even share of the time keeps the start as sharp as the middle. */
        double most_s =
            4 * (point.at - track->points.at[0].at + track->points.at[0].span_s) / TRACK_MOST_POINTS;
        size_t kept = 0;
        for (size_t i = 1; i < track->points.len; i++) {
            struct track_point a = track->points.at[kept];
            struct track_point b = track->points.at[i];
            if (b.at - a.at + a.span_s > most_s && kept < TRACK_MOST_POINTS * 3 / 4)
                track->points.at[++kept] = b;
            else
                track->points.at[kept] = (struct track_point){
                    b.at, b.at - a.at + a.span_s, weighted(a.cpu_pct, a.span_s, b.cpu_pct, b.span_s),
                    fmax(a.mem_pct, b.mem_pct), weighted(a.gpu_pct, a.span_s, b.gpu_pct, b.span_s)};
        }
        track->points.len = kept + 1;
    }
    VEC_PUSH(&track->points, point);
}

void track_tick(struct track *track, double now)
{
    struct track_totals sum = track_totals(track, now);
    if (!sum.fresh_nodes)
        return;
    if (sum.fresh_nodes == track->nodes.len)
        track->mem_peak_bytes = MAX_OF(track->mem_peak_bytes, sum.mem_used_bytes);
    double since_s = track->points.len ? now - track->points.at[track->points.len - 1].at : INFINITY;
    if (since_s < 0.9 * track->interval_s)
        return;
    double mem_pct = percent_of((double)sum.mem_used_bytes, (double)sum.mem_limit_bytes);
    double span_s = since_s > 2 * track->interval_s + 1 ? track->interval_s : since_s;
    track_add_point(track, (struct track_point){now, span_s, sum.cpu_pct, mem_pct, sum.gpu_pct});
}

void track_observe(const struct track *track, double now, struct observed *observed)
{
    struct track_totals sum = track_totals(track, now);
    bool whole = sum.fresh_nodes == track->nodes.len;
    observed->first_at = (int64_t)track->first_at;
    observed->last_at = (int64_t)track->last_at;
    observed->all_nodes = true;
    observed->cpu_pct = percent_of(track->cpu_s, track->cpu_offered_s);
    if (observed->cpu_pct > 100)
        observed->cpu_pct = 100;
    observed->gpu_pct = percent_of(track->gpu_s, track->gpu_offered_s);
    observed->cpu_now_pct = whole ? sum.cpu_pct : NAN;
    observed->mem_bytes = whole ? sum.mem_used_bytes : UNKNOWN;
    observed->mem_peak_bytes = MAX_OF(track->mem_peak_bytes, observed->mem_bytes);
    observed->mem_node_peak_bytes = UNKNOWN;
    VEC_EACH (node, &track->nodes) {
        observed->all_nodes &= node->seen_at > 0;
        observed->mem_node_peak_bytes = MAX_OF(observed->mem_node_peak_bytes, node->mem_peak_bytes);
    }
}
