#include "monitor/live_session.h"

#include "analysis/job_files.h"
#include "judge/findings/context.h"
#include "monitor/state.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

#include <time.h>

enum {
    ROUND_MS = 50, /* a round's samples come close together, and are judged as one */
    WRITER_TIMEOUT_MS = 1000,
    MAX_LINGERING = 3,
    FEW_NODES = 8,
    NODES_A_SECOND = 100,
    CPUS_A_SECOND = 12800,
    IDLE_SLOWDOWN = 5,
};

double live_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static const struct live_series *series_of(const struct live *live)
{
    return live->saved ? live->saved->series : &live->series;
}

bool live_lists_every_node(const struct live *live)
{
    return live->saved || live->series.nodes.len <= FEW_NODES;
}

struct probe_order live_order(const struct live *live)
{
    const struct config *config = monitor_config(live->monitor);
    const struct job *job = live->entry->job;
    double interval_s = fmax(config->refresh_live, 0.1);
    if (live->fallback.level == LEVEL_ALL_NODES)
        interval_s = fmax(interval_s,
                          fmax((double)job->node_count / NODES_A_SECOND, (double)job->cpus / CPUS_A_SECOND));
    if ((double)monitor_idle_ms(live->monitor) > config->refresh_idle_after * 1000)
        interval_s *= IDLE_SLOWDOWN;
    struct probe_order order = {.interval_ms = llround(interval_s * 1000),
                                .threads = live->detail == DETAIL_THREADS};
    if (live->detail != DETAIL_NONE && live->node < live->series.nodes.len)
        str_copy(order.processes_of, sizeof order.processes_of,
                 live_lists_every_node(live) ? ORDER_EVERY_NODE : live->series.nodes.at[live->node].name);
    return order;
}

static void judge(void *context)
{
    struct live *live = context;
    struct job *job = live->entry->job;
    if (!live->heard || job->state != STATE_RUNNING)
        return;
    double now = live_now();
    live->judged_ms = clock_ms();
    live->series.enforced = memory_enforced_at(monitor_source(live->monitor)->site);
    live_series_tick(&live->series, now);
    if (!job->observed)
        job->observed = observed_new();
    live_series_observe(&live->series, now, job->observed);
    live_judge(&live->judge, &live->series, job, monitor_config(live->monitor), now,
               &job->observed->findings);
    job->observed->sees_cache = series_totals(&live->series, now).mem_cache_bytes >= 0;
    job_restore_recording(job, live->entry->recorded);
    monitor_reassess(live->monitor, live->entry);
}

/* A job's own memory request says whether it is by node, which matters where nodes have unequal CPUs. */
static bool asks_memory_by_node(const struct job *job)
{
    int64_t asked = job->detail ? parse_size(job->detail->min_memory, MIB) : UNKNOWN;
    return asked > 0 && asked == job->mem_alloc_bytes / MAX_OF(job->node_count, 1);
}

/* sstat gives no names, and without accounting nothing else does. */
static void name_own_step(struct job *job, int64_t number)
{
    struct step *step = number < 0 ? NULL : steps_find(&job->steps, format_count(number).text);
    if (step && !step->name)
        intern_set(&step->name, PROBE_STEP_NAME);
}

void live_take_sample(struct live *live, const struct sample *sample)
{
    const struct node_series *node = map_get(&live->series.by_name, sample->node);
    if (!node)
        return;
    bool first = node->seen_at <= 0;
    if (!live->heard)
        live->writer = recording_writer_new(monitor_config(live->monitor), live->entry->job);
    recording_writer_add(live->writer, sample);
    name_own_step(live->entry->job, sample->step);
    live->heard += first;
    live->series.mem_by_node = asks_memory_by_node(live->entry->job);
    live_series_add(&live->series, sample, live_now());
    if (!live->asks_settings && memory_is_much_shared(sample->mem_used_bytes, sample->mem_resident_bytes)) {
        live->asks_settings = live->settings.once = true;
        site_watch_start(&live->settings, monitor_source(live->monitor), SITE_BIT(SITE_CONFIG), NULL);
    }
    live->wrote |= sample->io_write_bps != 0;
    if (!live->round.due_ms && clock_ms() - live->judged_ms >= (int64_t)(live->series.interval_s * 500)) {
        live->in_round = 0;
        timer_start(&live->round, ROUND_MS, judge, live);
    }
    bool whole_round = ++live->in_round == live->series.nodes.len && live->round.due_ms;
    if (whole_round || (first && live->heard == live->series.nodes.len))
        timer_start(&live->round, 0, judge, live);
}

static void begin_run(struct live *live)
{
    const struct job *job = live->entry->job;
    live->run_start = job->start;
    live->opened_ms = clock_awake_ms();
    live_start_series(&live->series, job, monitor_config(live->monitor));
    live->fallback.served = xcalloc(live->series.nodes.len + 1, sizeof *live->fallback.served);
    outside_start(live);
}

static void end_run(struct live *live)
{
    struct job *job = live->entry->job;
    probe_fallback_stop(live);
    outside_stop(live);
    timer_stop(&live->round);
    recording_writer_free(live->writer);
    live->writer = NULL;
    if (live->heard && job->observed && job->start == live->run_start) {
        live_conclude(&live->judge, job_phase(job) == PHASE_ENDED, &job->observed->findings);
        job->observed->cpu_now_pct = NAN;
        job->observed->mem_bytes = UNKNOWN;
        monitor_reread(live->monitor, live->entry, WRITER_TIMEOUT_MS);
        monitor_reassess(live->monitor, live->entry);
    }
    live_judge_free(&live->judge);
    live_series_free(&live->series);
    free(live->fallback.served);
    free(live->fallback.reason);
    live->series = (struct live_series){0};
    live->fallback = (struct probe_fallback){0};
    live->heard = live->node = 0;
    live->run_start = live->sstat_at = 0;
}

static void free_session(struct live *live)
{
    for (size_t i = 0; i < live->monitor->sessions.len; i++)
        if (live->monitor->sessions.at[i] == live)
            VEC_REMOVE(&live->monitor->sessions, i);
    end_run(live);
    timer_stop(&live->tick);
    site_watch_stop(&live->settings);
    verdict_free(&live->verdict);
    monitor_release(live->monitor, live->entry);
    free(live);
}

static bool has_lingered(const struct live *live)
{
    /* Before Slurm 22.05 the step holds up the job's own, so it goes as soon as nobody looks. */
    double linger_s =
        live->fallback.old_slurm || !live->fallback.step ? 0 : monitor_config(live->monitor)->live_linger;
    return !live->views && (double)(clock_ms() - live->closed_ms) >= fmax(linger_s * 1000, ROUND_MS);
}

static void tick(void *context)
{
    struct live *live = context;
    const struct job *job = live->entry->job;
    if (has_lingered(live)) {
        free_session(live);
        return;
    }
    bool running = job_phase(job) == PHASE_RUNNING;
    if (live->run_start && (!running || job->start != live->run_start))
        end_run(live);
    if (running && !live->run_start && job->nodes)
        begin_run(live);
    if (live->run_start) {
        probe_fallback_start(live);
        outside_update(live);
        if (clock_ms() - live->judged_ms > (int64_t)(live->series.interval_s * 2000))
            judge(live);
    }
    bool about_to_start = live->run_start && live->views && live_is_starting(live) && !live->fallback.step &&
                          clock_awake_ms() - live->opened_ms < SSTAT_TIMEOUT_MS;
    timer_start(&live->tick, about_to_start ? ROUND_MS : clock_next_second_ms() - clock_ms(), tick, live);
}

static void drop_oldest_lingering(const struct monitor *monitor)
{
    struct live *oldest = NULL;
    int lingering = 0;
    VEC_EACH (each, &monitor->sessions) {
        if ((*each)->views)
            continue;
        lingering++;
        if (!oldest || (*each)->closed_ms < oldest->closed_ms)
            oldest = *each;
    }
    if (oldest && lingering > MAX_LINGERING)
        free_session(oldest);
}

struct live *live_open(struct entry *entry)
{
    struct monitor *monitor = entry->monitor;
    VEC_EACH (each, &monitor->sessions) {
        if ((*each)->entry == entry) {
            (*each)->views++;
            return *each;
        }
    }
    drop_oldest_lingering(monitor);
    struct live *live = xcalloc(1, sizeof *live);
    live->monitor = monitor;
    live->saved = monitor->source->snapshot;
    live->entry = monitor_hold(monitor, entry->job);
    live->views = 1;
    VEC_PUSH(&monitor->sessions, live);
    if (monitor_slurm(monitor))
        tick(live);
    return live;
}

void live_close(struct live *live)
{
    if (--live->views)
        return;
    live->closed_ms = clock_ms();
    live->detail = DETAIL_NONE;
    if (job_phase(live->entry->job) != PHASE_RUNNING)
        free_session(live);
}

void live_stop_all(struct monitor *monitor)
{
    for (size_t i = monitor->sessions.len; i-- > 0;)
        free_session(monitor->sessions.at[i]);
    VEC_FREE(&monitor->sessions);
}

struct live_snapshot live_snapshot_of(struct live *live)
{
    if (live->saved)
        return *live->saved;
    const struct job *job = live->entry->job;
    if (live->assessed_revision != live->entry->revision + 1) {
        live->assessed_revision = live->entry->revision + 1;
        verdict_free(&live->verdict);
        verdict_of_job(monitor_source(live->monitor), job, &live->verdict);
    }
    enum live_source outside = live->shows_loads ? FROM_NODES : FROM_SSTAT;
    return (struct live_snapshot){.job = job,
                                  .series = &live->series,
                                  .findings = &live->verdict.assessment.findings,
                                  .source = live->fallback.level == LEVEL_OUTSIDE ? outside : FROM_PROBE,
                                  .reason = live->fallback.reason,
                                  .now = live_now(),
                                  .cpu_pct = live->verdict.assessment.figures.cpu_pct,
                                  .mem_used_bytes = outside_memory(job)};
}

struct activity live_activity(const struct live *live)
{
    return activity_of(series_of(live), live->entry->job, monitor_config(live->monitor),
                       live->saved ? live->saved->now : live_now());
}

bool live_is_starting(const struct live *live)
{
    if (live->saved || live->fallback.level == LEVEL_OUTSIDE)
        return false;
    if (live->run_start != live->entry->job->start) /* a requeued job's next run */
        return true;
    if (live->asks_settings && !live->series.enforced && !site_watch_error(&live->settings))
        return true;
    return live->fallback.level == LEVEL_ONE_NODE ? !live->fallback.sampled
                                                  : live->heard < live->series.nodes.len;
}

size_t live_node(const struct live *live)
{
    return live->node;
}

void live_look_at(struct live *live, size_t node, enum live_detail detail)
{
    if (node >= series_of(live)->nodes.len)
        node = live->node;
    if (node == live->node && detail == live->detail)
        return;
    live->node = node;
    live->detail = detail;
    /* Soon, not at once: a held key passes over many nodes. */
    if (!live->saved)
        timer_start(&live->tick, 3 * ROUND_MS, tick, live);
}

const char *live_question(const struct live *live)
{
    return live->fallback.question;
}

void live_agree(struct live *live)
{
    live->fallback.agreed = true;
    live->fallback.agreed_to_old_slurm = live->fallback.old_slurm || !live->fallback.question;
    live->fallback.question = NULL;
    live->fallback.retry_ms = 0;
    if (live->run_start)
        probe_fallback_start(live);
}
