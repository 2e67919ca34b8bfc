/* Asks accounting for the jobs that ended before sjtop looked, and then only for those that it sees end. */
#include "monitor/state.h"
#include "monitor/work.h"
#include "source/slurm/runs.h"
#include "util/buf.h"
#include "util/units.h"

enum { MAX_IDS = 200, FIRST_WAIT_MS = 500, MAX_WAIT_MS = 30000, JOBSTATS_LAG_S = 60 };

static bool lacks_record(const struct entry *entry)
{
    const struct job *job = entry->job;
    bool ended = job_phase(job) == PHASE_ENDED || job->state == STATE_UNKNOWN;
    /* Jobstats adds its figures some seconds after the end, for all but the shortest jobs. */
    const struct slurm *slurm = entry->monitor->source->slurm;
    bool awaits_jobstats = slurm && slurm->has_jobstats && !job->jobstats && job->elapsed_s >= MINUTE &&
                           clock_now() - job->end < JOBSTATS_LAG_S;
    return ended && (!job->accounted || awaits_jobstats) && job->key.kind != ID_RANGE;
}

static void take_record(void *context, struct job *job)
{
    struct monitor *monitor = context;
    struct entry *entry = monitor_find(monitor, job->id);
    monitor->source->slurm->has_jobstats |= job->jobstats != NULL;
    if (monitor->catching_up && !scope_takes(monitor, job) && !(entry && entry->in_scope))
        job_free(job);
    else if ((entry = entries_take(monitor, job)))
        entry->in_scope |= monitor->catching_up;
}

static void accounts_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    monitor->revision++;
    work_regroup(monitor);
    /* Such a window will fare no better next time. Jobs that are seen to end are still asked for, by id. */
    if (result->status == QUERY_TOO_SLOW || result->status == QUERY_TOO_WIDE)
        monitor->catch_up_since = 0;
    if (!feed_done(&monitor->accounting, result))
        return;
    if (monitor->catching_up)
        monitor->catch_up_since = 0;
    monitor->catching_up = false;
    feed_ask_in(&monitor->accounting, monitor->accounting_wait_ms);
    monitor->accounting_wait_ms = MIN_OF(monitor->accounting_wait_ms * 2, MAX_WAIT_MS);
}

static struct query *ask_accounts(void *context)
{
    struct monitor *monitor = context;
    struct buf ids = {0};
    size_t lacking = 0;
    int64_t oldest = clock_now();
    VEC_EACH (entry, &monitor->entries) {
        if (!lacks_record(*entry))
            continue;
        if (lacking++ < MAX_IDS || (*entry)->holds)
            buf_join(&ids, ",", (*entry)->job->id);
        oldest = MIN_OF(oldest, (*entry)->job->end > 0 ? (*entry)->job->end : (*entry)->seen_at);
    }
    if (lacking > MAX_IDS && !monitor->catch_up_since && !monitor->without_list)
        monitor->catch_up_since = oldest - 1;

    monitor->catching_up = monitor->catch_up_since != 0;
    struct job_filter filter = {.ids = ids.data};
    if (monitor->catching_up) {
        filter = monitor->scope;
        filter.states = NULL; /* sacct would give the jobs that were in them at any time */
        filter.since = monitor->catch_up_since;
        filter.ended_only = filter.newest_first = true;
    }
    struct query *query = NULL;
    if (monitor->catching_up || lacking)
        query =
            runs_load(monitor->source->slurm, RUNS_ACCOUNTED, &filter, take_record, accounts_done, monitor);
    buf_free(&ids);
    return query;
}

void accounts_check(struct monitor *monitor)
{
    struct feed *feed = &monitor->accounting;
    if (feed->status == QUERY_NO_ACCOUNTING || feed->failures)
        return;
    bool news = monitor->catch_up_since != 0;
    VEC_EACH (entry, &monitor->entries)
        news |= lacks_record(*entry) &&
                (*entry)->job->end >= feed->answered_at - monitor->queue.interval_ms / 1000;
    if (news)
        monitor->accounting_wait_ms = FIRST_WAIT_MS;
    feed_ask_in(feed, news ? 0 : monitor->accounting_wait_ms);
}

void accounts_start(struct monitor *monitor)
{
    monitor->accounting.ask = ask_accounts;
    monitor->accounting.context = monitor;
    monitor->accounting_wait_ms = FIRST_WAIT_MS;
    monitor->catch_up_since =
        monitor->keep_ended_s && !monitor->without_list ? clock_now() - monitor->keep_ended_s : 0;
    feed_start(monitor->source->feeds, &monitor->accounting);
}
