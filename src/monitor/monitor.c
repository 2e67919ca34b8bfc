#include "analysis/verdict.h"
#include "model/run.h"
#include "monitor/state.h"
#include "source/storage/storage_watch.h"
#include "util/intern.h"
#include "util/units.h"

static void reassess_all(void *context)
{
    struct monitor *monitor = context;
    for (size_t i = 0; i < monitor->entries.len; i++)
        if (job_phase(monitor->entries.at[i]->job) != PHASE_WAITING)
            monitor_reassess(monitor, monitor->entries.at[i]);
}

static void reassess_own(void *context)
{
    struct monitor *monitor = context;
    for (size_t i = 0; i < monitor->entries.len; i++)
        if (source_owns(monitor->source, monitor->entries.at[i]->job))
            monitor_reassess(monitor, monitor->entries.at[i]);
}

struct monitor *monitor_new(struct source *source, const struct job_filter *scope)
{
    struct monitor *monitor = xcalloc(1, sizeof *monitor);
    monitor->source = source;
    monitor->site.once = true;
    monitor->revision = 1;
    monitor->without_list = !scope;
    scope = scope ? scope : &monitor->scope;
    monitor->scope = (struct job_filter){.user = intern(scope->user),
                                         .partition = intern(scope->partition),
                                         .ids = intern(scope->ids),
                                         .account = intern(scope->account),
                                         .states = intern(scope->states),
                                         .since = scope->since};
    monitor->keep_ended_s = scope->since ? MAX_OF(clock_now() - scope->since, 1) : 0;
    if (source->slurm) {
        source->slurm->site_state.on_known = reassess_all;
        source->slurm->site_state.context = monitor;
        storage_watch_listen(source->storage, reassess_own, monitor);
        refresh_start(monitor);
        accounts_start(monitor);
        sampler_start(monitor);
    }
    return monitor;
}

void monitor_free(struct monitor *monitor)
{
    if (!monitor)
        return;
    live_stop_all(monitor);
    if (monitor->source->slurm)
        monitor->source->slurm->site_state.on_known = NULL;
    storage_watch_listen(monitor->source->storage, NULL, NULL);
    site_watch_stop(&monitor->site);
    files_stop(monitor);
    struct feed *const feeds[] = {&monitor->queue, &monitor->follow, &monitor->accounting,
                                  &monitor->usage, &monitor->steps,  &monitor->detail};
    for (size_t i = 0; i < COUNT_OF(feeds); i++)
        feed_stop(feeds[i]);
    sampler_stop(monitor);
    entries_sweep(monitor, true);
    VEC_FREE(&monitor->entries);
    map_free(&monitor->by_key);
    intern_release(monitor->last_reason);
    intern_release(monitor->scope.user);
    intern_release(monitor->scope.partition);
    intern_release(monitor->scope.ids);
    intern_release(monitor->scope.account);
    intern_release(monitor->scope.states);
    free(monitor);
}

const struct config *monitor_config(const struct monitor *monitor)
{
    return monitor->source->config;
}

struct slurm *monitor_slurm(const struct monitor *monitor)
{
    return monitor->source->slurm;
}

struct source *monitor_source(const struct monitor *monitor)
{
    return monitor->source;
}

struct feeds *monitor_feeds(struct monitor *monitor)
{
    return monitor->source->feeds;
}

const struct entries *monitor_entries(const struct monitor *monitor)
{
    return &monitor->entries;
}

uint64_t monitor_revision(const struct monitor *monitor)
{
    return monitor->revision;
}

struct entry *monitor_hold(struct monitor *monitor, const struct job *job)
{
    struct entry *entry = monitor_find(monitor, job->id);
    if (entry && !job->from_controller && run_compare(job, entry->job) != RUN_SAME)
        entry = NULL;
    if (!entry) {
        entry = entries_add(monitor, job_copy(job));
        entry->queued = monitor->source->slurm && job_phase(job) != PHASE_ENDED;
        entries_changed(monitor, entry, STATE_UNKNOWN);
        accounts_check(monitor);
    }
    if (entry->job->files >= FACT_SKIPPED && !monitor->without_list)
        monitor_reread(monitor, entry, 0);
    entry->holds++;
    return entry;
}

void monitor_release(struct monitor *monitor, struct entry *entry)
{
    if (!--entry->holds && entry == monitor->focus)
        monitor_focus(monitor, NULL);
}

void monitor_note_shown(struct entry *entry)
{
    entry->shown_ms = clock_ms();
}

bool entry_is_shown(const struct entry *entry)
{
    enum { SHOWN_FOR_MS = 3000 };
    return entry->shown_ms && clock_ms() - entry->shown_ms < SHOWN_FOR_MS;
}

void monitor_listen(struct monitor *monitor, monitor_listener *listener, void *context)
{
    monitor->listener = listener;
    monitor->listener_context = context;
}

const struct job_filter *monitor_scope(const struct monitor *monitor)
{
    return &monitor->scope;
}

void monitor_set_user(struct monitor *monitor, const char *user)
{
    intern_set(&monitor->scope.user, user);
    VEC_EACH (entry, &monitor->entries)
        (*entry)->in_scope = false;
    monitor->revision++;
    monitor->queue.answered_at = monitor->accounting.answered_at = 0;
    feed_refresh(&monitor->queue);
    accounts_start(monitor);
}

void monitor_refresh(struct monitor *monitor)
{
    feed_refresh(&monitor->queue);
    feed_refresh(&monitor->follow);
    if (monitor->accounting.failures)
        feed_refresh(&monitor->accounting);
    if (monitor->focus && job_phase(monitor->focus->job) == PHASE_WAITING)
        focus_fetch(monitor);
}

void monitor_note_key(struct monitor *monitor)
{
    bool was_idle = (double)monitor_idle_ms(monitor) > monitor->source->config->refresh_idle_after * 1000;
    if (was_idle && monitor->keep_ended_s) { /* coming back to a dashboard that was left open */
        monitor->looked_at = clock_now() - monitor_idle_ms(monitor) / 1000;
        monitor->revision++;
    }
    monitor->key_ms = clock_ms();
    if (was_idle && monitor->source->slurm) {
        refresh_set_pace(monitor);
        monitor_refresh(monitor);
    }
}

int64_t monitor_idle_ms(const struct monitor *monitor)
{
    return monitor->key_ms ? clock_ms() - monitor->key_ms : 0;
}

static int by_number(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

const struct totals *monitor_totals(struct monitor *monitor)
{
    struct totals *totals = &monitor->totals;
    if (monitor->totals_revision == monitor->revision)
        return totals;
    monitor->totals_revision = monitor->revision;
    *totals = (struct totals){0};
    int64_t *const by_phase[] = {[PHASE_UNKNOWN] = &totals->ended,
                                 [PHASE_WAITING] = &totals->waiting,
                                 [PHASE_RUNNING] = &totals->running,
                                 [PHASE_ENDED] = &totals->ended};
    VEC(uint64_t) troubled = {0}; /* a number, and below it whether no job of that number failed */
    VEC_EACH (each, &monitor->entries) {
        const struct entry *entry = *each;
        const struct job *job = entry->job;
        if (entry->in_scope && entry_is_unseen(entry)) {
            totals->done_unseen += entry->ending == ENDING_DONE;
            totals->failed_unseen += entry_is_failure(entry) && !job->work.may_be_retried;
        }
        if (!entry_is_listed(entry) || (job_phase(job) == PHASE_ENDED && !monitor->keep_ended_s))
            continue;
        *by_phase[job_phase(job)] += job->key.kind == ID_RANGE ? job_id_count(job->id) : 1;
        if (entry->severity >= SEVERITY_WARNING && !entry->dismissed)
            VEC_PUSH(&troubled, (uint64_t)(job->work.kind ? job->work.id : job->key.base) << 1 |
                                    (entry->ending != ENDING_FAILED || job->work.may_be_retried));
        if (monitor_can_sample(monitor, job)) {
            totals->checkable++;
            totals->checked += job->sampled_at > 0 || job->observed;
        }
    }
    VEC_SORT(&troubled, by_number);
    for (size_t i = 0; i < troubled.len; i++)
        *(troubled.at[i] & 1 ? &totals->troubled : &totals->failed) +=
            !i || troubled.at[i] >> 1 != troubled.at[i - 1] >> 1;
    VEC_FREE(&troubled);
    return totals;
}

const struct feed *monitor_queue_feed(const struct monitor *monitor)
{
    return monitor->without_list ? &monitor->follow : &monitor->queue;
}

const struct feed *monitor_accounting_feed(const struct monitor *monitor)
{
    return &monitor->accounting;
}

const struct feed *monitor_usage_feed(const struct monitor *monitor)
{
    return &monitor->usage;
}

const struct feed *monitor_detail_feed(const struct monitor *monitor)
{
    return &monitor->detail;
}

struct entry *monitor_failed_child(const struct monitor *monitor, const struct entry *driver)
{
    const struct job *job = driver->job;
    struct job_facts facts;
    struct entry *found = NULL;
    verdict_facts(monitor->source, job, &facts);
    if (driver->ending != ENDING_FAILED || !facts.context.idles_on_purpose)
        return NULL;
    VEC_EACH (entry, &monitor->entries) {
        const struct job *child = (*entry)->job;
        char stem[STEM_SIZE];
        if ((*entry)->ending == ENDING_FAILED && *entry != driver && !child->work.superseded_by &&
            child->work.id == job->work.id && child->user == job->user && child->submit >= job->start &&
            child->submit <= job->end && job_name_stem(child->name, stem) &&
            (!found || child->end > found->job->end))
            found = *entry;
    }
    return found;
}
