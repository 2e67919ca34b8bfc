/* How a session gets in: a step on all nodes, then one on the node in view, and then none. */
#include "monitor/live_session.h"

#include "model/hostlist.h"
#include "source/slurm/silent_nodes.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum {
    SSTAT_FRESH_S = 150,
    FIRST_SAMPLE_TIMEOUT_MS = 45000,
    NODE_CHANGE_MS = 10000, /* each step costs RPCs and leaves a row in accounting */
    FIRST_RETRY_MS = 15000,
    MAX_DOUBLINGS = 6,
    MAX_PATCHES = 5,
    MAX_END_COST = 6,
    IDLE_STOP = 3, /* times [refresh] idle_after */
};

#define NEVER INT64_MAX
#define PROBE_BYTES (16 * MIB) /* with its slurmstepd */

static void charge(void *context, int cost)
{
    struct live *live = context;
    feeds_charge(monitor_feeds(live->monitor), cost);
}

/* Every node reports its end, though on a wide step they do so through each other. */
static void drop(struct live *live, struct probe **probe, int64_t nodes)
{
    if (*probe)
        charge(live, (int)MIN_OF(nodes, MAX_END_COST));
    probe_stop(*probe);
    *probe = NULL;
}

void probe_fallback_stop(struct live *live)
{
    drop(live, &live->fallback.step, live->fallback.step_nodes);
    drop(live, &live->fallback.patch, live->fallback.patch_nodes);
}

static void set_reason(struct probe_fallback *fallback, const char *reason)
{
    char *copy = reason ? xstrdup(reason) : NULL;
    free(fallback->reason);
    fallback->reason = copy;
}

static void stay_outside(struct live *live, const char *reason, int64_t retry_ms)
{
    probe_fallback_stop(live);
    set_reason(&live->fallback, reason);
    live->fallback.level = LEVEL_OUTSIDE;
    live->fallback.retry_ms = retry_ms;
}

static int64_t back_off(struct probe_fallback *fallback, int64_t first_ms)
{
    int doublings = MIN_OF(fallback->failures, MAX_DOUBLINGS);
    fallback->failures++;
    return clock_ms() + (first_ms << doublings);
}

static void step_sampled(void *context, const struct sample *sample)
{
    struct live *live = context;
    struct probe_fallback *fallback = &live->fallback;
    const struct node_series *node = map_get(&live->series.by_name, sample->node);
    if (!node)
        return;
    if (!fallback->sampled && fallback->level != LEVEL_ONE_NODE) {
        fallback->level = LEVEL_ALL_NODES;
        set_reason(fallback, NULL);
    }
    fallback->sampled = fallback->served[node - live->series.nodes.at] = true;
    live_take_sample(live, sample);
}

static void step_ended(void *context, enum probe_end end, const char *why)
{
    struct live *live = context;
    struct probe_fallback *fallback = &live->fallback;
    fallback->step = NULL;
    probe_fallback_stop(live);
    if (end == PROBE_ENDED) {
        /* Most often the job has ended, and the controller is asked before another step is tried. */
        charge(live, (int)MIN_OF(fallback->step_nodes, MAX_END_COST));
        if (clock_awake_ms() - fallback->started_ms > 10 * MINUTE * 1000)
            fallback->failures = 0;
        fallback->lost_at = clock_now();
        fallback->retry_ms = back_off(fallback, 1000);
        monitor_refresh(live->monitor);
    } else if (end == PROBE_OLD_SLURM && fallback->agreed_to_old_slurm) {
        probe_fallback_start(live);
    } else if (end == PROBE_OLD_SLURM) {
        fallback->old_slurm = true;
        fallback->question = _("The job's next srun will wait until you leave this view. Start the probe?");
        stay_outside(live, why, NEVER);
    } else if (end == PROBE_UNUSABLE) {
        stay_outside(live, why, NEVER);
    } else if (fallback->step_nodes > 1 && fallback->level == LEVEL_ALL_NODES) {
        fallback->level = LEVEL_ONE_NODE;
        fallback->started_ms = 0;
        set_reason(fallback, why);
        probe_fallback_start(live);
    } else {
        stay_outside(live, why, back_off(fallback, FIRST_RETRY_MS));
    }
}

static void patch_sampled(void *context, const struct sample *sample)
{
    struct live *live = context;
    const struct node_series *node = map_get(&live->series.by_name, sample->node);
    if (node && !live->fallback.served[node - live->series.nodes.at])
        live_take_sample(live, sample);
}

static void patch_ended(void *context, enum probe_end end, const char *why)
{
    (void)end;
    (void)why;
    ((struct live *)context)->fallback.patch = NULL;
}

static struct probe *start(struct live *live, const char *nodes, bool is_patch)
{
    return probe_start(monitor_slurm(live->monitor), monitor_config(live->monitor),
                       &(struct probe_spec){.job = live->entry->job,
                                            .nodes = nodes,
                                            .despite_old_slurm = live->fallback.agreed_to_old_slurm,
                                            .order = live_order(live),
                                            .on_sample = is_patch ? patch_sampled : step_sampled,
                                            .on_end = is_patch ? patch_ended : step_ended,
                                            .on_step = charge,
                                            .context = live});
}

/* A second step takes in the nodes that have fallen silent, so that a dead one cannot cost the view of the
 * rest.
 */
static void patch_silent_nodes(struct live *live)
{
    struct probe_fallback *fallback = &live->fallback;
    const struct live_series *series = &live->series;
    double now = live_now();
    bool silent = false;
    struct strings names = {0};
    for (size_t i = 0; i < series->nodes.len; i++) {
        bool fresh = live_series_is_fresh(series, &series->nodes.at[i], now);
        silent |= !fresh;
        fallback->served[i] &= fresh;
        if (!fallback->served[i])
            strings_add(&names, series->nodes.at[i].name);
    }
    /* If all are silent, it is srun or the network, and another step would fare no better. */
    if (!names.len)
        drop(live, &fallback->patch, fallback->patch_nodes);
    if (!silent || names.len == series->nodes.len) {
        fallback->patch_ms = 0;
    } else if (!fallback->patch_ms) {
        fallback->patch_ms = clock_ms() + (FIRST_RETRY_MS / 3 << 2 * fallback->patches);
    } else if (clock_ms() >= fallback->patch_ms && fallback->patches < MAX_PATCHES) {
        struct buf list = {0};
        hostlist_fold(&names, &list);
        drop(live, &fallback->patch, fallback->patch_nodes);
        fallback->patch = start(live, buf_str(&list), true);
        fallback->patch_nodes = (int64_t)names.len;
        fallback->patches++;
        fallback->patch_ms = 0;
        buf_free(&list);
    }
    strings_free(&names);
}

bool live_is_short_of_memory(const struct job *job, const struct config *config)
{
    int64_t used = outside_memory(job);
    if (used < 0 || job->mem_alloc_bytes <= 0)
        return false;
    int64_t nodes = MAX_OF(job->node_count, 1);
    int64_t limit = job->mem_alloc_bytes / nodes;
    int64_t fullest = used / nodes;
    VEC_EACH (step, &job->steps)
        if (step->sampled && step->state == STATE_RUNNING &&
            (step->node_count == 1 || str_eq(step->id, "batch")))
            fullest = MAX_OF(fullest, step->mem_total_bytes);
    int64_t spare = limit - fullest;
    return spare < PROBE_BYTES ||
           (spare < GIB && percent_of((double)fullest, (double)limit) >= config->live_ask_above);
}

static bool awaits_sstat(const struct live *live)
{
    const struct feed *usage = monitor_usage_feed(live->monitor);
    return clock_now() - live->entry->job->sampled_at > SSTAT_FRESH_S && !usage->error &&
           (usage->query || usage->urgent) && clock_awake_ms() - live->opened_ms < SSTAT_TIMEOUT_MS;
}

static void try_step(struct live *live)
{
    struct probe_fallback *fallback = &live->fallback;
    const struct job *job = live->entry->job;
    const struct config *config = monitor_config(live->monitor);
    const struct slurm *slurm = monitor_slurm(live->monitor);
    char *refusal = probe_forbidden(slurm, config, job, 1);
    char *too_wide = probe_forbidden(slurm, config, job, job->node_count);
    if (refusal) {
        stay_outside(live, refusal, 0);
    } else if (!fallback->agreed && !live->heard && live_is_short_of_memory(job, config)) {
        fallback->question = _("The probe's few MB could get this job killed for memory. Start it anyway?");
        stay_outside(live, _("The job is almost out of memory, and the probe would count against its limit."),
                     0);
    } else if (fallback->agreed || !awaits_sstat(live)) {
        if (too_wide) {
            fallback->level = LEVEL_ONE_NODE;
            set_reason(fallback, too_wide);
        } else if (!fallback->failures && fallback->level == LEVEL_OUTSIDE) {
            fallback->level = LEVEL_ALL_NODES;
            set_reason(fallback, NULL);
        }
        bool one = fallback->level == LEVEL_ONE_NODE;
        fallback->question = NULL;
        fallback->sampled = false;
        fallback->step_node = live->node;
        fallback->step_nodes = one ? 1 : job->node_count;
        fallback->started_ms = clock_awake_ms();
        fallback->step = start(live, one ? live->series.nodes.at[live->node].name : NULL, false);
    }
    free(refusal);
    free(too_wide);
}

static void tend_step(struct live *live)
{
    struct probe_fallback *fallback = &live->fallback;
    int64_t age_ms = clock_awake_ms() - fallback->started_ms;
    const struct job *job = live->entry->job;
    /* Where Slurm is slow, the step starts before its node is known to be silent. */
    bool is_silent = job->node_count == 1 && silent_nodes_include(monitor_slurm(live->monitor), job->nodes);
    if (!fallback->sampled && (is_silent || age_ms > FIRST_SAMPLE_TIMEOUT_MS)) {
        stay_outside(live, _("The probe's step does not answer."), back_off(fallback, 4 * FIRST_RETRY_MS));
    } else if (fallback->level == LEVEL_ONE_NODE && fallback->step_node != live->node &&
               age_ms > NODE_CHANGE_MS) {
        probe_fallback_stop(live);
        try_step(live);
    } else if (fallback->level == LEVEL_ALL_NODES && fallback->sampled) {
        patch_silent_nodes(live);
    }
}

void probe_fallback_start(struct live *live)
{
    struct probe_fallback *fallback = &live->fallback;
    const struct job *job = live->entry->job;
    double idle_s = (double)monitor_idle_ms(live->monitor) / 1000;
    struct probe_order order = live_order(live);
    live->series.interval_s = (double)order.interval_ms / 1000;
    if (idle_s > IDLE_STOP * monitor_config(live->monitor)->refresh_idle_after) {
        if (fallback->step)
            stay_outside(live, _("The probe was stopped while you were away. Any key starts it again."), 0);
    } else if (fallback->step && job->state != STATE_RUNNING && job->state != STATE_COMPLETING) {
        probe_fallback_stop(live);
        try_step(live); /* which says why not */
    } else if (fallback->step) {
        probe_set_order(fallback->step, &order);
        if (fallback->patch)
            probe_set_order(fallback->patch, &order);
        tend_step(live);
    } else if (job->state == STATE_COMPLETING && !live->heard) {
        stay_outside(live, _("The job has finished, and Slurm is cleaning up after it."), 0);
    } else if (live->views && live->series.nodes.len && job->state != STATE_COMPLETING &&
               clock_ms() >= fallback->retry_ms && live->entry->seen_at > fallback->lost_at) {
        try_step(live);
    }
}
