/* Asks the controller for the jobs in scope, and for the held ones outside it. */
#include "judge/groups/job_set.h"
#include "monitor/state.h"
#include "monitor/work.h"
#include "source/slurm/queue.h"
#include "source/slurm/runs.h"
#include "source/slurm/sstat.h"
#include "source/storage/storage_watch.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

enum {
    DEFAULT_LIST_S = 10,
    DEFAULT_USAGE_S = 60,
    FEW_JOBS = 2,
    OTHERS_WITH_FEW_JOBS = FEW_JOBS * SSTAT_COST,
    OTHERS_WITH_MANY_JOBS = 24,
    IDLE_PER_MINUTE = 2,
    CONTROLLER_REMEMBERS_S = 120, /* MinJobAge is 300 s by default; allow for less */
    COMPLETING_RECHECK_MS = 2000,
};

void refresh_set_pace(struct monitor *monitor)
{
    const struct config *config = monitor->source->config;
    bool idle = (double)monitor_idle_ms(monitor) > config->refresh_idle_after * 1000;
    int cost = queue_cost(monitor->source->slurm);
    /* squeue costs twice what the bridge does, so it is asked half as often. */
    double every_s = fmax(config->refresh_jobs, idle ? 60.0 / IDLE_PER_MINUTE : 0) * cost;
    int for_list = (int)ceil(60 / every_s) * cost;
    /* The allowance is for the default intervals: whoever shortens them gets more in proportion. */
    double speedup =
        fmax(1, fmax(DEFAULT_LIST_S / config->refresh_jobs, DEFAULT_USAGE_S / config->refresh_usage));
    bool needs_more = monitor_totals(monitor)->running > FEW_JOBS &&
                      (!sampler_asks_nodes(monitor) || monitor->source->slurm->sstat_nodes.len);
    int others = needs_more ? OTHERS_WITH_MANY_JOBS : OTHERS_WITH_FEW_JOBS;
    feeds_set_allowance(monitor->source->feeds, for_list + (idle ? 0 : (int)(others * speedup)), for_list);
    monitor->queue.cost = monitor->follow.cost = monitor->detail.cost = cost;
    monitor->queue.interval_ms = monitor->follow.interval_ms = (int64_t)(every_s * 1000);
}

static bool is_followed(const struct entry *entry)
{
    return entry->holds && !entry->in_scope && entry->queued && job_phase(entry->job) != PHASE_ENDED;
}

bool scope_takes(const struct monitor *monitor, const struct job *job)
{
    const struct job_filter *scope = &monitor->scope;
    return (!scope->account || str_listed_caseless(scope->account, str_or(job->account, ""))) &&
           (!scope->states || job_set_filter_takes(&(struct job_filter){.states = scope->states}, job));
}

static void take_listed(void *context, struct job *job)
{
    bool in_scope = scope_takes(context, job);
    if (in_scope || monitor_find(context, job->id))
        entries_take(context, job)->in_scope = in_scope;
    else
        job_free(job);
}

void refresh_storage(const struct monitor *monitor)
{
    const char *last = NULL; /* thousands of waiting jobs have only a directory, and share it */
    VEC_EACH (entry, &monitor->entries) {
        const struct job *job = (*entry)->job;
        if (job->detail || job->work_dir != last)
            storage_watch_add_job(monitor->source->storage, job);
        last = job_phase(job) == PHASE_WAITING ? job->work_dir : last;
    }
}

static void after_answer(struct monitor *monitor, struct feed *feed)
{
    entries_sweep(monitor, false);
    work_regroup(monitor);
    accounts_check(monitor);
    files_check(monitor, 0);
    refresh_storage(monitor);
    /* An epilog takes a moment, and the user is waiting for the verdict. */
    const struct entry *focus = monitor->focus;
    if (focus && focus->job->state == STATE_COMPLETING && focus->in_scope == (feed == &monitor->queue))
        feed_ask_in(feed, COMPLETING_RECHECK_MS);
}

static void list_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    refresh_set_pace(monitor);
    if (!feed_done(&monitor->queue, result))
        return;
    VEC_EACH (entry, &monitor->entries)
        if ((*entry)->in_scope && (*entry)->round != monitor->round)
            entries_note_gone(monitor, *entry);
    int64_t now = clock_now();
    if (monitor->keep_ended_s && monitor->listed_at && now - monitor->listed_at > CONTROLLER_REMEMBERS_S &&
        !monitor->catch_up_since)
        monitor->catch_up_since = MAX_OF(monitor->listed_at, now - monitor->keep_ended_s);
    monitor->listed_at = now;
    after_answer(monitor, &monitor->queue);
    feed_ask_in(&monitor->usage, 0);
}

static struct query *ask_list(void *context)
{
    struct monitor *monitor = context;
    struct job_filter filter = {
        .user = monitor->scope.user, .partition = monitor->scope.partition, .ids = monitor->scope.ids};
    monitor->round++;
    return runs_load(monitor->source->slurm, RUNS_QUEUED, &filter, take_listed, list_done, monitor);
}

static void take_followed(void *context, struct job *job)
{
    struct monitor *monitor = context;
    if (monitor->without_list || monitor_find(monitor, job->id) || job->raw_id == job->key.base)
        entries_take(monitor, job)->followed = true;
    else
        job_free(job);
}

static void follow_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    refresh_set_pace(monitor);
    if (!feed_done(&monitor->follow, result))
        return;
    VEC_EACH (entry, &monitor->entries)
        if (is_followed(*entry) && !(*entry)->followed)
            entries_note_gone(monitor, *entry);
    after_answer(monitor, &monitor->follow);
}

static struct query *ask_followed(void *context)
{
    struct monitor *monitor = context;
    struct buf ids = {0};
    VEC_EACH (entry, &monitor->entries) {
        const struct job *job = (*entry)->job;
        (*entry)->followed = !is_followed(*entry);
        if (is_followed(*entry))
            buf_join(&ids, ",", job->key.kind == ID_RANGE ? format_count(job->key.base).text : job->id);
    }
    struct job_filter filter = {.ids = ids.data};
    struct query *query =
        ids.len ? runs_load(monitor->source->slurm, RUNS_QUEUED, &filter, take_followed, follow_done, monitor)
                : NULL;
    buf_free(&ids);
    return query;
}

void refresh_start(struct monitor *monitor)
{
    monitor->queue = (struct feed){.ask = ask_list, .context = monitor, .rank = RANK_LIST};
    monitor->follow = (struct feed){
        .ask = ask_followed, .context = monitor, .rank = monitor->without_list ? RANK_LIST : RANK_VIEW};
    refresh_set_pace(monitor);
    if (!monitor->without_list)
        feed_start(monitor->source->feeds, &monitor->queue);
    feed_start(monitor->source->feeds, &monitor->follow);
}
