#include "analysis/verdict.h"
#include "judge/waiting/reason.h"
#include "model/run.h"
#include "monitor/dismissed.h"
#include "monitor/state.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

#include <stdio.h>

/* Steps are reported apart from their job, a little later; after this long a missing end is taken as lost. */
enum { STEPS_MAY_LAG_S = 30 };

struct key {
    char text[24];
};

/* An array's waiting tasks are one record whose id changes as they start, so its key leaves the range out. */
static const char *key_of(const char *id, struct key *key)
{
    const char *bracket = strchr(id, '[');
    if (!bracket)
        return id;
    str_copy(key->text, MIN_OF(sizeof key->text, (size_t)(bracket - id) + 2), id);
    return key->text;
}

struct entry *monitor_find(const struct monitor *monitor, const char *id)
{
    struct key key;
    return map_get(&monitor->by_key, key_of(id, &key));
}

static void unfile(struct monitor *monitor, struct entry *entry)
{
    if (entry->key)
        map_remove(&monitor->by_key, entry->key);
    intern_set(&entry->key, NULL);
}

static void file_under_id(struct monitor *monitor, struct entry *entry, const char *id)
{
    struct key key;
    unfile(monitor, entry);
    /* Another run of a job that is filed already stands apart, and nothing updates it. */
    if (monitor_find(monitor, id))
        return;
    entry->key = intern(key_of(id, &key));
    map_put(&monitor->by_key, entry->key, entry);
}

struct entry *entries_add(struct monitor *monitor, struct job *job)
{
    struct entry *entry = xcalloc(1, sizeof *entry);
    entry->monitor = monitor;
    entry->job = job;
    entry->seen_at = clock_now();
    file_under_id(monitor, entry, job->id);
    VEC_PUSH(&monitor->entries, entry);
    return entry;
}

/* Thousands of waiting jobs share a handful of reasons, so the last answer is kept. */
static bool never_starts(struct monitor *monitor, const struct job *job)
{
    if (job_phase(job) != PHASE_WAITING)
        return false;
    if (job->reason != monitor->last_reason) {
        intern_set(&monitor->last_reason, job->reason);
        monitor->last_reason_is_final = reason_parse(job->reason).outlook == OUTLOOK_NEVER;
    }
    return monitor->last_reason_is_final;
}

void entries_changed(struct monitor *monitor, struct entry *entry, enum job_state before)
{
    struct verdict verdict;
    files_note(monitor, entry);
    verdict_of_job(monitor->source, entry->job, &verdict);
    const struct assessment *assessment = &verdict.assessment;
    entry->cpu_pct = (float)assessment->figures.cpu_pct;
    entry->mem_pct = (float)efficiency_shown_mem_pct(&assessment->figures);
    entry->measured_at = job_phase(entry->job) == PHASE_RUNNING ? assessment->figures.measured_at : UNKNOWN;
    struct row_verdict row = row_verdict_of(&verdict);
    entry->severity = never_starts(monitor, entry->job) ? SEVERITY_WARNING : row.severity;
    entry->ending = (uint8_t)assessment->ending;
    entry->waits_for = (uint8_t)assessment->waits_for;
    entry->dismissed = entry->severity >= SEVERITY_WARNING && dismissed_has(entry->job);
    intern_set(&entry->note, row.note);
    free(row.note);
    verdict_free(&verdict);
    bool ended_task =
        entry->job->key.kind == ID_TASK && entry->job->accounted; /* its array is judged as a whole */
    if ((entry->waits_for & NEEDS_SITE) || ended_task)
        site_watch_start(&monitor->site, monitor->source, SITE_FOR_FINDINGS, NULL);
    if (entry->files_due_ms && entry->files_due_ms <= clock_ms())
        files_check(monitor, 0);
    entry->revision++;
    monitor->revision++;
    if (entry == monitor->focus && before != entry->job->state && job_phase(entry->job) != PHASE_ENDED) {
        focus_fetch(monitor);
        sampler_focus(monitor);
    }
    if (monitor->listener)
        monitor->listener(monitor->listener_context, entry, before);
}

void monitor_reassess(struct monitor *monitor, struct entry *entry)
{
    entries_changed(monitor, entry, entry->job->state);
}

/* The entry's job keeps its address. Frees NEXT. */
static void begin_next_run(struct entry *entry, struct job *next)
{
    struct job last = *entry->job;
    *entry->job = *next;
    *next = last;
    if (last.accounted)
        run_link(next, entry->job);
    if (run_compare(next, entry->job) != RUN_OTHER_JOB && !entry->job->detail)
        job_take_detail(entry->job, last.detail);
    entry->tried_ms = 0;
    entry->files_stage = 0;
    job_free(next);
}

static struct entry *entry_for(struct monitor *monitor, const struct job *job)
{
    struct entry *entry = monitor_find(monitor, job->id);
    if (entry || job->key.kind != ID_TASK || job->raw_id != job->key.base)
        return entry;
    /* The last task to start takes over the record of the waiting ones. */
    struct key key;
    snprintf(key.text, sizeof key.text, "%u_[", job->key.base);
    entry = map_get(&monitor->by_key, key.text);
    if (!entry || job_phase(entry->job) != PHASE_WAITING)
        return NULL;
    file_under_id(monitor, entry, job->id);
    return entry;
}

/* Whether a record from accounting is to be taken in. ENTRY has its id, or is NULL. */
static bool is_news(const struct monitor *monitor, const struct entry *entry, const struct job *record)
{
    bool has_steps = record->steps.len || !record->nodes || clock_now() - record->end > STEPS_MAY_LAG_S;
    bool is_whole = run_is_final(record) && has_steps;
    if (!entry)
        return is_whole && monitor->catching_up;
    bool same = run_compare(record, entry->job) == RUN_SAME;
    if (entry->queued && job_phase(entry->job) != PHASE_ENDED) /* it ends when the controller says so */
        return same && job_phase(entry->job) == PHASE_RUNNING && job_phase(record) == PHASE_RUNNING;
    return is_whole && (same || record->submit >= entry->job->submit);
}

struct entry *entries_take(struct monitor *monitor, struct job *job)
{
    bool queued = job->from_controller;
    struct entry *entry = queued ? entry_for(monitor, job) : monitor_find(monitor, job->id);
    enum job_state before = entry ? entry->job->state : STATE_UNKNOWN;
    if (!queued && !is_news(monitor, entry, job)) {
        if (entry && !entry->job->ran_before && run_compare(job, entry->job) == RUN_EARLIER) {
            run_link(job, entry->job);
            monitor_reassess(monitor, entry);
        }
        job_free(job);
        return NULL;
    }
    bool was_final = entry && entry->job->accounted && job_phase(entry->job) == PHASE_ENDED;
    bool same = entry && run_compare(job, entry->job) == RUN_SAME;
    if (same)
        run_merge(entry->job, job);
    else if (entry)
        begin_next_run(entry, job);
    else
        entry = entries_add(monitor, job);
    if (queued || !entry->job->from_controller)
        entry->seen_at = clock_now();
    entry->queued |= queued;
    entry->round = queued ? monitor->round : entry->round;
    if (!queued || !same || !was_final || entry->job->state != before)
        entries_changed(monitor, entry, before);
    return entry;
}

void entries_note_gone(struct monitor *monitor, struct entry *entry)
{
    struct job *job = entry->job;
    enum job_state before = job->state;
    entry->queued = false;
    if (state_phase(before) == PHASE_ENDED || before == STATE_UNKNOWN)
        return;
    /* It ended unseen. A range may also have turned into its tasks, which have entries of their own. */
    entry->in_scope &= job->key.kind != ID_RANGE;
    job->state = STATE_UNKNOWN;
    entries_changed(monitor, entry, before);
}

static bool is_recent(const struct entry *entry, int64_t now)
{
    int64_t ended = entry->job->end > 0 ? entry->job->end : entry->seen_at;
    return entry->queued || now - ended < entry->monitor->keep_ended_s;
}

bool entry_is_unseen(const struct entry *entry)
{
    return entry->monitor->looked_at &&
           entry->job->end > MAX_OF(entry->monitor->looked_at, clock_now() - MAX_AWAY_S);
}

bool entry_is_failure(const struct entry *entry)
{
    const struct work_place *work = &entry->job->work;
    return entry->ending == ENDING_FAILED && !work->superseded_by && (!work->is_driver || work->leads);
}

bool entry_is_listed(const struct entry *entry)
{
    return entry->in_scope && (!entry_is_unseen(entry) || is_recent(entry, clock_now()) ||
                               (entry->ending == ENDING_FAILED && !entry->dismissed));
}

static bool is_needed(const struct entry *entry, int64_t now)
{
    return entry->holds || (entry->in_scope && (is_recent(entry, now) || entry_is_unseen(entry)));
}

void entries_sweep(struct monitor *monitor, bool all)
{
    int64_t now = clock_now();
    size_t kept = 0;
    if (!monitor->looked_at && monitor_idle_ms(monitor) / 1000 > monitor->keep_ended_s / 2 &&
        monitor->keep_ended_s)
        monitor->looked_at = now - monitor_idle_ms(monitor) / 1000;
    VEC_EACH (each, &monitor->entries) {
        struct entry *entry = *each;
        if (!all && is_needed(entry, now)) {
            monitor->entries.at[kept++] = entry;
            continue;
        }
        unfile(monitor, entry);
        intern_release(entry->note);
        observed_free(entry->recorded);
        job_free(entry->job);
        free(entry);
    }
    monitor->entries.len = kept;
    monitor->revision++;
}

int64_t entry_elapsed(const struct entry *entry, int64_t now)
{
    const struct job *job = entry->job;
    bool ticking = job->state == STATE_RUNNING && job->elapsed_s >= 0 && entry->queued;
    return job->elapsed_s + (ticking ? MAX_OF(now - entry->seen_at, 0) : 0);
}
