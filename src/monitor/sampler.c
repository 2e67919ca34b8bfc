/* Samples the user's running jobs one at a time: accounting for their finished steps, then sstat for the
 * rest. */
#include "monitor/state.h"
#include "source/slurm/sacct.h"
#include "source/slurm/sstat.h"
#include "util/str.h"
#include "util/units.h"

#include <unistd.h>

enum {
    PAUSE_MS = 1,
    YOUNGEST_S = 3, /* before that a sample shows only the start-up, and the next is a minute away */
    SHOWN_FOR_MS = 3000,
    NODES_A_STRETCH = 64, /* sstat contacts every node: each 64 add one interval, */
    LONGEST_STRETCH = 10,
    PROBED_STRETCH = 5, /* while the probe has better figures of every node */
    STEPS_PATIENCE_MS = 4000,
    STEPS_REST_MS = 60000,
    OTHERS_STEPS_MS = 30000,
};

bool monitor_can_sample(const struct monitor *monitor, const struct job *job)
{
    const struct slurm *slurm = monitor->source.slurm;
    return slurm && !slurm->cluster && job->state == STATE_RUNNING && job->raw_id &&
           (str_eq(job->user, slurm->user) || geteuid() == 0);
}

static bool is_due(const struct monitor *monitor, const struct entry *entry, int64_t now_ms)
{
    const struct job *job = entry->job;
    if (!monitor_can_sample(monitor, job) || !(entry->in_scope || entry->holds))
        return false;
    int stretch = MIN_OF(1 + job->node_count / NODES_A_STRETCH, LONGEST_STRETCH);
    if (observed_is_live(job->observed))
        stretch = MAX_OF(stretch, PROBED_STRETCH);
    if (entry->tried_ms)
        return (double)(now_ms - entry->tried_ms) >= monitor->source.config->refresh_usage * 1000 * stretch;
    return monitor->settling || entry_elapsed(entry, clock_now()) >= YOUNGEST_S;
}

/* The open job, then the rows on screen, then the rest; of equals, those never checked, the costliest first.
 */
static bool goes_before(const struct monitor *monitor, const struct entry *a, const struct entry *b,
                        int64_t now_ms)
{
    if (a == monitor->focus || b == monitor->focus)
        return a == monitor->focus;
    bool a_shown = a->shown_ms && now_ms - a->shown_ms < SHOWN_FOR_MS;
    bool b_shown = b->shown_ms && now_ms - b->shown_ms < SHOWN_FOR_MS;
    /* A screenful alone can use up the allowance, so rows that have figures yield to jobs that have none. */
    if (!a->tried_ms != !b->tried_ms)
        return !a->tried_ms;
    if (a->tried_ms) {
        int64_t a_age = (now_ms - a->tried_ms) * (a_shown ? 4 : 1);
        return a_age > (now_ms - b->tried_ms) * (b_shown ? 4 : 1);
    }
    if (a_shown != b_shown)
        return a_shown;
    return a->job->gpus != b->job->gpus ? a->job->gpus > b->job->gpus : a->job->cpus > b->job->cpus;
}

static struct entry *next_to_sample(const struct monitor *monitor)
{
    int64_t now_ms = clock_ms();
    struct entry *best = NULL;
    VEC_EACH (entry, &monitor->entries)
        if (is_due(monitor, *entry, now_ms) && (!best || goes_before(monitor, *entry, best, now_ms)))
            best = *entry;
    return best;
}

void sampler_stop(struct monitor *monitor)
{
    if (monitor->sampling)
        monitor->sampling->holds--;
    monitor->sampling = NULL;
    timer_stop(&monitor->steps_patience);
    job_free(monitor->sampled_record);
    monitor->sampled_record = NULL;
}

static void sstat_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    struct entry *entry = monitor->sampling;
    feed_done(&monitor->usage, result);
    monitor_reassess(monitor, entry);
    sampler_stop(monitor);
}

static void keep_record(void *context, struct job *job)
{
    struct monitor *monitor = context;
    job_free(monitor->sampled_record);
    monitor->sampled_record = job;
}

static void ask_sstat(struct monitor *monitor)
{
    timer_stop(&monitor->steps_patience);
    monitor->usage.query = sstat_sample(monitor->source.slurm, monitor->sampling->job, sstat_done, monitor);
}

static void steps_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    if (result->status != QUERY_OK)
        monitor->steps_rest_until_ms = clock_ms() + STEPS_REST_MS;
    else if (monitor->sampled_record)
        entries_take_steps(monitor->sampling, monitor->sampled_record);
    ask_sstat(monitor);
}

/* Where slurmdbd is frozen or behind a firewall, sacct hangs; the figures of the running steps do not need
 * it. */
static void give_up_on_steps(void *context)
{
    struct monitor *monitor = context;
    if (!monitor->usage.query)
        return;
    query_cancel(monitor->usage.query);
    steps_done(monitor, &(struct query_result){.status = QUERY_UNREACHABLE});
}

static struct query *ask_usage(void *context)
{
    struct monitor *monitor = context;
    sampler_stop(monitor);
    struct entry *entry = monitor->sampling = next_to_sample(monitor);
    monitor->nothing_to_sample = !entry;
    if (!entry)
        return NULL;
    entry->holds++;
    entry->tried_ms = clock_ms();
    if (monitor->accounting.status != QUERY_OK || entry->tried_ms < monitor->steps_rest_until_ms)
        return sstat_sample(monitor->source.slurm, entry->job, sstat_done, monitor);
    timer_start(&monitor->steps_patience, STEPS_PATIENCE_MS, give_up_on_steps, monitor);
    return sacct_jobs(monitor->source.slurm, &(struct job_filter){.ids = entry->job->id}, keep_record,
                      steps_done, monitor);
}

static void take_others_steps(void *context, struct job *job)
{
    struct monitor *monitor = context;
    if (monitor->focus && job->id == monitor->focus->job->id) {
        entries_take_steps(monitor->focus, job);
        monitor_reassess(monitor, monitor->focus);
    }
    job_free(job);
}

static void others_steps_done(void *context, const struct query_result *result)
{
    feed_done(&((struct monitor *)context)->steps, result);
}

/* Of a job that sstat will not speak of, accounting still lists the steps. */
static struct query *ask_others_steps(void *context)
{
    struct monitor *monitor = context;
    const struct job *job = monitor->focus ? monitor->focus->job : NULL;
    if (!job || job_phase(job) != PHASE_RUNNING || monitor_can_sample(monitor, job))
        return NULL;
    return sacct_jobs(monitor->source.slurm, &(struct job_filter){.ids = job->id}, take_others_steps,
                      others_steps_done, monitor);
}

void sampler_focus(struct monitor *monitor)
{
    feed_refresh(&monitor->steps);
    if (monitor->focus && monitor->sampling != monitor->focus && is_due(monitor, monitor->focus, clock_ms()))
        feed_refresh(&monitor->usage);
}

void sampler_start(struct monitor *monitor)
{
    monitor->usage = (struct feed){.ask = ask_usage,
                                   .context = monitor,
                                   .cost = SSTAT_COST,
                                   .interval_ms = PAUSE_MS,
                                   .rank = RANK_USAGE};
    monitor->steps =
        (struct feed){.ask = ask_others_steps, .context = monitor, .interval_ms = OTHERS_STEPS_MS};
    feed_start(monitor->source.feeds, &monitor->usage);
    feed_start(monitor->source.feeds, &monitor->steps);
}
