#include "model/live_series.h"

#include "model/hostlist.h"
#include "util/units.h"

/* Daemons' heartbeats and progress polls stay below this. */
#define QUIET_BPS 1024

void live_series_init(struct live_series *series, const struct job *job)
{
    *series = (struct live_series){.job_cpus = job->cpus,
                                   .job_gpus = job->gpus,
                                   .job_mem_bytes = job->mem_alloc_bytes,
                                   .mem_peak_bytes = UNKNOWN};
    struct strings names = {0};
    if (job->nodes)
        hostlist_expand(job->nodes, &names);
    VEC_RESERVE(&series->nodes, MAX_OF(names.len, 1));
    VEC_EACH (name, &names) {
        struct node_series *node = VEC_ADD(&series->nodes);
        *node = (struct node_series){.name = xstrdup(*name),
                                     .mem_limit_bytes = UNKNOWN,
                                     .mem_peak_bytes = UNKNOWN,
                                     .mem_resident_peak_bytes = UNKNOWN,
                                     .load = NAN,
                                     .all_cpus = UNKNOWN};
        sample_init(&node->last, *name);
        map_put(&series->by_name, node->name, node);
    }
    strings_free(&names);
}

void live_series_free(struct live_series *series)
{
    VEC_EACH (node, &series->nodes) {
        free(node->name);
        sample_free(&node->last);
        VEC_FREE(&node->cores);
        VEC_FREE(&node->gpus);
        VEC_FREE(&node->marks);
    }
    VEC_FREE(&series->nodes);
    VEC_FREE(&series->points);
    map_free(&series->by_name);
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

static void update_means(struct node_series *node, const struct sample *sample, double smoothing_s)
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
    blend(&recent->cpus_waiting, sample->cpus_waiting, weight);
    blend(&recent->cpus_waiting_bound, sample->cpus_waiting_bound, weight);
    blend(&recent->running, (double)sample->running, weight);
    blend(&recent->blocked, (double)sample->blocked, weight);
    blend(&recent->io_bps, (double)io_bps(sample), weight);
    blend(&recent->rank_least_pct, sample->ranks.idlest_pct, weight);
    blend(&recent->rank_most_pct, sample->ranks.busiest_pct, weight);
    blend(&recent->rank_mean_pct, sample->ranks.mean_pct, weight);
}

static int64_t share_of_memory(const struct live_series *series, const struct sample *sample)
{
    if (series->job_mem_bytes <= 0 || series->job_cpus <= 0)
        return UNKNOWN;
    if (series->mem_by_node || series->nodes.len == 1)
        return series->job_mem_bytes / (int64_t)series->nodes.len;
    return series->job_mem_bytes / series->job_cpus * MIN_OF(sample->cpus, series->job_cpus);
}

static void update_memory(const struct live_series *series, struct node_series *node,
                          const struct sample *sample, double now)
{
    int64_t used = sample->mem_used_bytes;
    node->mem_limit_bytes =
        sample->mem_limit_bytes > 0 ? sample->mem_limit_bytes : share_of_memory(series, sample);
    node->mem_peak_bytes = MAX_OF(node->mem_peak_bytes, used);
    node->mem_resident_peak_bytes = MAX_OF(node->mem_resident_peak_bytes, sample->mem_resident_bytes);
    if (used < 0)
        return;
    struct memory_mark *last = node->marks.len ? &node->marks.at[node->marks.len - 1] : NULL;
    if (last && now - last->at < series->mark_s) {
        last->bytes = MIN_OF(last->bytes, used);
        return;
    }
    if (node->marks.len == SERIES_MEMORY_MARKS)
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

bool live_series_log_is_silent(const struct live_series *series, double now)
{
    double since = series->output.last_at > 0 ? series->output.last_at : series->first_at;
    return since > 0 && now - since >= fmax(MINUTE, 2 * series->output.longest_gap_s);
}

void live_series_note_output(struct live_series *series, double at)
{
    if (at > series->output.last_at)
        beat(&series->output, at);
}

struct node_series *live_series_add(struct live_series *series, const struct sample *sample, double now)
{
    struct node_series *node = map_get(&series->by_name, sample->node);
    if (!node)
        return NULL;
    double span_s = (double)sample->span_ms / 1000;
    update_means(node, sample, series->smoothing_s);
    update_memory(series, node, sample, now);
    sample_copy(&node->last, sample);
    node->seen_at = series->last_at = now;
    if (series->first_at <= 0)
        series->first_at = now - span_s;
    if (sample->cpus_busy >= 0) {
        series->cpu_s += sample->cpus_busy * span_s;
        series->cpu_offered_s += (double)sample->cpus * span_s;
    }
    VEC_EACH (gpu, &sample->gpus) {
        series->gpu_s += gpu->busy_pct / 100 * span_s;
        series->gpu_offered_s += span_s;
    }
    if (io_bps(sample) >= QUIET_BPS) {
        /* One long transfer is one beat. */
        if (now - series->io_at > 1.5 * fmax(span_s, series->interval_s))
            beat(&series->io, now);
        series->io_at = series->io.last_at = now;
    }
    return node;
}

bool live_series_is_fresh(const struct live_series *series, const struct node_series *node, double now)
{
    double interval_s = fmax(series->interval_s, (double)node->last.span_ms / 1000);
    return node->seen_at > 0 && now - node->seen_at <= 2 * interval_s + 3;
}

#define ADD_METRIC(type, member, wire_key, json_key, lasts) \
    if ((fresh || (lasts)) && last->member >= 0) \
        sum->member = sum->member >= 0 ? sum->member + last->member : last->member;

static void add_metrics(struct series_totals *sum, const struct sample *last, bool fresh)
{
    NODE_METRICS(ADD_METRIC)
}

struct series_totals series_totals(const struct live_series *series, double now)
{
    struct series_totals sum = {NODE_METRICS(METRIC_UNKNOWN)};
    sum.process_count = sum.thread_count = sum.running = sum.blocked = 0;
    double cpus_busy = 0;
    double gpu_pct = 0;
    int64_t system = 0;
    int64_t iowait = 0;
    VEC_EACH (node, &series->nodes) {
        struct sample own = node->last;
        own.mem_limit_bytes = node->mem_limit_bytes;
        const struct sample *last = &own;
        bool fresh = live_series_is_fresh(series, node, now);
        add_metrics(&sum, last, fresh);
        if (!fresh)
            continue;
        sum.fresh_nodes++;
        fullest_node_add(&sum.fullest, node->name, last->mem_used_bytes, node->mem_limit_bytes);
        sum.cpus += last->cpus;
        sum.gpus += (int64_t)last->gpus.len;
        cpus_busy += last->cpus_busy;
        VEC_EACH (gpu, &last->gpus)
            gpu_pct += gpu->busy_pct;
        VEC_EACH (core, &last->cores) {
            system += core->system;
            iowait += core->iowait;
        }
    }
    sum.cpu_pct = percent_of(cpus_busy, (double)sum.cpus);
    sum.gpus_unseen = sum.fresh_nodes && sum.fresh_nodes == series->nodes.len
                          ? MAX_OF(series->job_gpus - sum.gpus, 0)
                          : UNKNOWN;
    sum.gpu_pct = sum.gpus ? gpu_pct / (double)sum.gpus : NAN;
    if (sum.cpus > 0 && !isnan(sum.cpu_pct)) {
        sum.cpu_pct = fmin(sum.cpu_pct, 100);
        sum.parts.system = (uint8_t)MIN_OF(system / sum.cpus, (int64_t)sum.cpu_pct);
        sum.parts.user = (uint8_t)(lround(sum.cpu_pct) - sum.parts.system);
        sum.parts.iowait = (uint8_t)MIN_OF(iowait / sum.cpus, 100 - core_busy(&sum.parts));
    }
    if (!fullest_node_stands_out(&sum.fullest,
                                 percent_of((double)sum.mem_used_bytes, (double)sum.mem_limit_bytes)))
        sum.fullest = (struct fullest_node){0};
    return sum;
}

static double weighted(double a, double a_s, double b, double b_s)
{
    if (isnan(a) || isnan(b))
        return fmax(a, b);
    return (a * a_s + b * b_s) / (a_s + b_s);
}

void live_series_add_point(struct live_series *series, struct series_point point)
{
    if (series->points.len == SERIES_MAX_POINTS) {
        /* Merging only up to an even share of the time keeps the start as sharp as the middle. */
        double most_s =
            4 * (point.at - series->points.at[0].at + series->points.at[0].span_s) / SERIES_MAX_POINTS;
        size_t kept = 0;
        for (size_t i = 1; i < series->points.len; i++) {
            struct series_point a = series->points.at[kept];
            struct series_point b = series->points.at[i];
            if (b.at - a.at + a.span_s > most_s && kept < SERIES_MAX_POINTS * 3 / 4)
                series->points.at[++kept] = b;
            else
                series->points.at[kept] = (struct series_point){
                    b.at, b.at - a.at + a.span_s, weighted(a.cpu_pct, a.span_s, b.cpu_pct, b.span_s),
                    fmax(a.mem_pct, b.mem_pct), weighted(a.gpu_pct, a.span_s, b.gpu_pct, b.span_s)};
        }
        series->points.len = kept + 1;
    }
    VEC_PUSH(&series->points, point);
}

void live_series_tick(struct live_series *series, double now)
{
    struct series_totals sum = series_totals(series, now);
    if (!sum.fresh_nodes)
        return;
    if (sum.fresh_nodes == series->nodes.len)
        series->mem_peak_bytes = MAX_OF(series->mem_peak_bytes, sum.mem_used_bytes);
    double since_s = series->points.len ? now - series->points.at[series->points.len - 1].at : INFINITY;
    if (since_s < 0.9 * series->interval_s)
        return;
    double mem_pct = fmax(percent_of((double)sum.mem_used_bytes, (double)sum.mem_limit_bytes),
                          fullest_node_pct(&sum.fullest));
    double span_s = since_s > 2 * series->interval_s + 1 ? series->interval_s : since_s;
    live_series_add_point(series, (struct series_point){now, span_s, sum.cpu_pct, mem_pct, sum.gpu_pct});
}

void live_series_observe(const struct live_series *series, double now, struct observed *observed)
{
    struct series_totals sum = series_totals(series, now);
    bool whole = sum.fresh_nodes == series->nodes.len;
    observed->first_at = (int64_t)series->first_at;
    observed->last_at = (int64_t)series->last_at;
    observed->all_nodes = true;
    observed->cpu_pct = percent_of(series->cpu_s, series->cpu_offered_s);
    if (observed->cpu_pct > 100)
        observed->cpu_pct = 100;
    observed->gpu_pct = sum.gpus_unseen > 0 ? NAN : percent_of(series->gpu_s, series->gpu_offered_s);
    observed->cpu_now_pct = whole ? sum.cpu_pct : NAN;
    observed->mem_bytes = whole ? sum.mem_used_bytes : UNKNOWN;
    observed->mem_peak_bytes = MAX_OF(series->mem_peak_bytes, observed->mem_bytes);
    observed->mem_node_peak_bytes = observed->mem_node_resident_bytes = UNKNOWN;
    VEC_EACH (node, &series->nodes) {
        observed->all_nodes &= node->seen_at > 0;
        fullest_node_add(&observed->fullest, node->name, node->mem_peak_bytes, node->mem_limit_bytes);
        observed->mem_node_resident_bytes =
            MAX_OF(observed->mem_node_resident_bytes, node->mem_resident_peak_bytes);
        observed->mem_node_peak_bytes = MAX_OF(observed->mem_node_peak_bytes, node->mem_peak_bytes);
    }
}

bool memory_is_much_shared(int64_t used_bytes, int64_t resident_bytes)
{
    return used_bytes >= 0 && resident_bytes - used_bytes > MAX_OF(used_bytes / 10, 32 * MIB);
}
