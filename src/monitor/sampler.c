/* Samples the user's running jobs in rounds. Where the nodes can be asked a round has all the jobs that are
 * due, and where sstat stands in it has one, or all that a command may ask about. */
#include "model/run.h"
#include "monitor/state.h"
#include "source/slurm/runs.h"
#include "source/slurm/sstat.h"
#include "source/slurm/usage.h"
#include "util/str.h"
#include "util/units.h"

#include <unistd.h>

enum {
    PAUSE_MS = 1,
    YOUNGEST_S = 3,       /* before that a sample shows only the start-up, and the next is a minute away */
    NODES_A_STRETCH = 64, /* a sample contacts every node: each 64 add one interval, */
    MAX_STRETCH = 10,
    PROBED_STRETCH = 5, /* while the probe or a recording has better figures of every node */
    OPEN_STRETCH = 5,   /* of the live interval, for the open job while it has no probe */
    MANY_JOBS = 100,
    UNSEEN_STRETCH = 3, /* for jobs off screen among many; half due, they join every other round */
    ROUNDS_AN_INTERVAL = 12,
    YOUNG_S = 30,           /* accounting may not have the job yet, so it is tried again in the next round */
    STEPS_PAUSE_MS = 60000, /* doubled each time that accounting fails again, */
    MAX_PAUSE_DOUBLINGS = 4,
    OTHERS_STEPS_MS = 30000,
};

bool monitor_can_sample(const struct monitor *monitor, const struct job *job)
{
    const struct slurm *slurm = monitor->source->slurm;
    return slurm && !slurm->cluster && !usage_refusal(slurm) && job->state == STATE_RUNNING && job->raw_id &&
           (str_eq(job->user, slurm->user) || geteuid() == 0);
}

static bool knows_steps(const struct monitor *monitor)
{
    return monitor->accounting.status != QUERY_NO_ACCOUNTING && clock_ms() >= monitor->steps_paused_until_ms;
}

bool sampler_asks_nodes(const struct monitor *monitor)
{
    return !usage_fallback(monitor->source->slurm) && knows_steps(monitor);
}

static bool is_recorded(const struct entry *entry)
{
    const struct observed *recorded = entry->recorded;
    return recorded && recorded->all_nodes && clock_now() - recorded->last_at < 3 * MINUTE;
}

static double interval_ms(const struct monitor *monitor, const struct entry *entry, bool from_nodes)
{
    const struct config *config = monitor->source->config;
    const struct job *job = entry->job;
    int stretch = MIN_OF(1 + job->node_count / NODES_A_STRETCH, MAX_STRETCH);
    double every_s = config->refresh_usage;
    if (observed_is_live(job->observed) || (is_recorded(entry) && entry != monitor->focus))
        stretch = MAX_OF(stretch, PROBED_STRETCH);
    else if (from_nodes && job->sampled_at <= 0 && entry_elapsed(entry, clock_now()) < YOUNG_S)
        every_s /= ROUNDS_AN_INTERVAL;
    else if (from_nodes && entry == monitor->focus && stretch == 1)
        every_s = fmin(every_s, config->refresh_live * OPEN_STRETCH);
    else if (monitor->jobs_to_sample > MANY_JOBS && entry != monitor->focus && !entry_is_shown(entry))
        stretch = MAX_OF(stretch, UNSEEN_STRETCH);
    /* No one job takes more than half of the messages. */
    double earned_ms = 2.0 * (double)usage_messages(job) * MINUTE * 1000 / USAGE_MESSAGES_A_MINUTE;
    return fmax(every_s * 1000 * stretch, earned_ms);
}

/* Whether SHARE of its interval has passed. */
static bool is_due(const struct monitor *monitor, const struct entry *entry, double share)
{
    if (!monitor_can_sample(monitor, entry->job) || !(entry->in_scope || entry->holds))
        return false;
    if (!entry->tried_ms)
        return monitor->loads_once || entry_elapsed(entry, clock_now()) >= YOUNGEST_S;
    return !monitor->loads_once && (double)(clock_ms() - entry->tried_ms) >=
                                       share * interval_ms(monitor, entry, sampler_asks_nodes(monitor));
}

struct candidate {
    struct entry *entry;
    int rank;
    int64_t need;
};

/* The open job; then those never checked, on screen before the rest and the costliest first; then the
 * stalest. A screenful alone can use up the allowance, so rows that have figures yield to jobs that have
 * none. */
static struct candidate candidate_of(const struct monitor *monitor, struct entry *entry)
{
    const struct job *job = entry->job;
    bool shown = entry_is_shown(entry);
    if (entry == monitor->focus)
        return (struct candidate){entry, 0, 0};
    if (!entry->tried_ms && is_recorded(entry))
        return (struct candidate){entry, 3, 0};
    if (!entry->tried_ms)
        return (struct candidate){entry, shown ? 1 : 2, (int64_t)job->gpus * INT32_MAX + job->cpus};
    /* A round that is partly left to sstat tries all its jobs, and can pay for only the first. */
    bool by_sample = monitor->source->slurm->sstat_nodes.len && sampler_asks_nodes(monitor);
    int64_t age_ms = by_sample ? 1000 * (clock_now() - job->sampled_at) : clock_ms() - entry->tried_ms;
    return (struct candidate){entry, 3, age_ms * (shown ? 4 : 1)};
}

static int by_need(const void *a, const void *b)
{
    const struct candidate *one = a;
    const struct candidate *other = b;
    if (one->rank != other->rank)
        return COMPARE(one->rank, other->rank);
    return one->need != other->need ? COMPARE(other->need, one->need)
                                    : job_id_compare(&one->entry->job->key, &other->entry->job->key);
}

/* A minute's worth can be saved up. The job that overdraws it is still asked, and later ones wait longer. */
static int64_t messages_left(const struct monitor *monitor)
{
    if (monitor->loads_once)
        return monitor->once_messages;
    int64_t owed_ms = MAX_OF(monitor->messages_paid_ms - clock_ms(), 0);
    return USAGE_MESSAGES_A_MINUTE - owed_ms * USAGE_MESSAGES_A_MINUTE / (MINUTE * 1000);
}

static void count_messages(struct monitor *monitor, int64_t messages)
{
    monitor->once_messages -= messages;
    monitor->messages_paid_ms =
        MAX_OF(monitor->messages_paid_ms, clock_ms()) + messages * MINUTE * 1000 / USAGE_MESSAGES_A_MINUTE;
}

/* Jobs that are half due come along, so that they fall into step and share one sacct. */
static void choose_round(struct monitor *monitor, bool from_nodes)
{
    bool any = false;
    for (size_t i = 0; i < monitor->entries.len && !any; i++)
        any = is_due(monitor, monitor->entries.at[i], 1);
    if (!any)
        return;
    monitor->jobs_to_sample = 0;
    VEC_EACH (entry, &monitor->entries)
        monitor->jobs_to_sample += monitor_can_sample(monitor, (*entry)->job);
    VEC(struct candidate) due = {0};
    VEC_EACH (entry, &monitor->entries)
        if (is_due(monitor, *entry, from_nodes ? 0.5 : 1))
            VEC_PUSH(&due, candidate_of(monitor, *entry));
    VEC_SORT(&due, by_need);
    int64_t left = messages_left(monitor);
    size_t sstats = monitor->loads_once ? (size_t)(monitor->once_rpcs / SSTAT_COST) : 1;
    for (size_t i = 0; i < MIN_OF(due.len, from_nodes ? (size_t)USAGE_MAX_JOBS : sstats) && left > 0; i++) {
        struct entry *entry = due.at[i].entry;
        left -= usage_messages(entry->job);
        entry->holds++;
        VEC_PUSH(&monitor->sampling, entry);
    }
    VEC_FREE(&due);
}

void sampler_stop(struct monitor *monitor)
{
    VEC_EACH (entry, &monitor->sampling)
        (*entry)->holds--;
    VEC_FREE(&monitor->sampling);
}

static void take_steps(void *context, size_t index, struct job *record)
{
    struct monitor *monitor = context;
    struct job *job = monitor->sampling.at[index]->job;
    monitor->steps_failures = 0;
    if (run_compare(record, job) == RUN_SAME && job->from_controller)
        run_merge(job, job_copy(record));
}

static void pause_step_queries(void *context)
{
    struct monitor *monitor = context;
    monitor->steps_paused_until_ms = clock_ms() + ((int64_t)STEPS_PAUSE_MS << monitor->steps_failures);
    monitor->steps_failures = MIN_OF(monitor->steps_failures + 1, MAX_PAUSE_DOUBLINGS);
}

static bool may_sstat(void *context, size_t index)
{
    struct monitor *monitor = context;
    if (monitor->loads_once) {
        monitor->once_rpcs -= SSTAT_COST;
        return monitor->once_rpcs >= 0;
    }
    bool urgent = monitor->user_waits && index == 0;
    return monitor->sstat_paid || feeds_try_charge(monitor->source->feeds, SSTAT_COST, urgent);
}

static void job_sampled(void *context, size_t index)
{
    struct monitor *monitor = context;
    struct entry *entry = monitor->sampling.at[index];
    /* Where the whole round has fallen back on sstat, those that it did not reach keep their turn. */
    if (index && !monitor->sstat_paid && !sampler_asks_nodes(monitor) && entry->job->sampled_at <= 0)
        return;
    entry->tried_ms = monitor->round_ms;
    count_messages(monitor, usage_messages(entry->job));
    monitor_reassess(monitor, entry);
}

static void set_cost(struct monitor *monitor)
{
    monitor->usage.cost = sampler_asks_nodes(monitor) ? 0 : SSTAT_COST;
}

static void round_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    monitor->user_waits = false;
    set_cost(monitor);
    feed_done(&monitor->usage, result);
    sampler_stop(monitor);
}

static bool must_wait(const struct monitor *monitor)
{
    const struct config *config = monitor->source->config;
    if (monitor->user_waits || monitor->loads_once || !monitor->round_ms)
        return false;
    return (double)monitor_idle_ms(monitor) > config->refresh_idle_after * 1000 ||
           (double)(clock_ms() - monitor->round_ms) < config->refresh_usage * 1000 / ROUNDS_AN_INTERVAL;
}

static struct query *ask_usage(void *context)
{
    struct monitor *monitor = context;
    bool from_nodes = sampler_asks_nodes(monitor);
    sampler_stop(monitor);
    monitor->sstat_paid = monitor->usage.cost != 0 || monitor->loads_once;
    set_cost(monitor);
    if (!from_nodes || !must_wait(monitor))
        choose_round(monitor, from_nodes);
    if (!monitor->sampling.len)
        return NULL;
    monitor->sstat_paid &= !from_nodes;
    bool is_awaited = monitor->loads_once || (monitor->without_list && !monitor->round_ms);
    monitor->round_ms = clock_ms();
    struct jobs jobs = {0};
    VEC_EACH (entry, &monitor->sampling)
        jobs_add(&jobs, (*entry)->job);
    struct usage_spec spec = {.jobs = jobs.at,
                              .count = jobs.len,
                              .on_record = take_steps,
                              .skips_accounting = !knows_steps(monitor),
                              .in_background = !is_awaited,
                              .may_sstat = may_sstat,
                              .on_job = job_sampled,
                              .on_no_steps = pause_step_queries,
                              .on_done = round_done,
                              .context = monitor};
    struct query *query = usage_sample(monitor->source->slurm, &spec);
    VEC_FREE(&jobs);
    return query;
}

void sampler_run_once(struct monitor *monitor, int rpcs)
{
    struct feed *feed = &monitor->usage;
    monitor->once_rpcs = rpcs;
    monitor->once_messages = USAGE_MESSAGES_A_COMMAND;
    if (monitor->accounting.error)
        pause_step_queries(monitor);
    while ((sampler_asks_nodes(monitor) || monitor->once_rpcs >= SSTAT_COST) &&
           feed->status != QUERY_UNREACHABLE && (feed->query = ask_usage(monitor)))
        while (feed->query)
            loop_step();
}

static void take_others_steps(void *monitor, struct job *job)
{
    if (job_phase(job) == PHASE_RUNNING)
        entries_take(monitor, job);
    else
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
    return runs_load(monitor->source->slurm, RUNS_ACCOUNTED, &(struct job_filter){.ids = job->id},
                     take_others_steps, others_steps_done, monitor);
}

void sampler_focus(struct monitor *monitor)
{
    feed_refresh(&monitor->steps);
    if (!monitor->focus || !is_due(monitor, monitor->focus, 1))
        return;
    VEC_EACH (entry, &monitor->sampling)
        if (*entry == monitor->focus)
            return;
    monitor->user_waits = true;
    feed_refresh(&monitor->usage);
}

void sampler_start(struct monitor *monitor)
{
    monitor->usage =
        (struct feed){.ask = ask_usage, .context = monitor, .interval_ms = PAUSE_MS, .rank = RANK_USAGE};
    monitor->user_waits = true;
    set_cost(monitor);
    monitor->steps =
        (struct feed){.ask = ask_others_steps, .context = monitor, .interval_ms = OTHERS_STEPS_MS};
    feed_start(monitor->source->feeds, &monitor->usage);
    feed_start(monitor->source->feeds, &monitor->steps);
}
