#include "analysis/verdict.h"
#include "judge/waiting/reason.h"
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
    verdict_of_job(&monitor->source, entry->job, &verdict);
    const struct assessment *assessment = &verdict.assessment;
    entry->cpu_pct = (float)assessment->figures.cpu_pct;
    entry->mem_pct = (float)assessment->figures.mem_pct;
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
        site_watch_start(&monitor->site, &monitor->source, SITE_FOR_FINDINGS, NULL);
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

#define SWAP(a, b) \
    do { \
        __typeof__(a) swapped = (a); \
        (a) = (b); \
        (b) = swapped; \
    } while (0)

static bool same_run(const struct job *a, const struct job *b)
{
    return job_phase(a) != PHASE_WAITING && job_phase(b) != PHASE_WAITING &&
           (a->start == b->start || (a->submit == b->submit && a->submit != UNKNOWN));
}

/* The entry's job keeps its address, and what was learnt about it elsewhere. Frees FRESH. */
static void replace(struct entry *entry, struct job *fresh)
{
    struct job *job = entry->job;
    bool keep_usage = same_run(job, fresh);
    SWAP(*job, *fresh);
    SWAP(job->detail, fresh->detail);
    job_take_detail(job, fresh->detail);
    if (keep_usage) {
        SWAP(job->observed, fresh->observed);
        job_take_files(job, fresh);
    } else if (fresh->accounted && job->start > fresh->start) {
        job_link_runs(fresh, job);
    }
    if (keep_usage && !job->accounted) {
        SWAP(job->steps, fresh->steps);
        SWAP(job->req_mem, fresh->req_mem);
        job->sampled_at = fresh->sampled_at;
    }
    if (!job->raw_id)
        job->raw_id = fresh->raw_id;
    if (!keep_usage) {
        entry->tried_ms = 0;
        entry->files_stage = 0;
    }
    entry->seen_at = clock_now();
    job_free(fresh);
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

struct entry *entries_take_queued(struct monitor *monitor, struct job *job)
{
    bool ended = job_phase(job) == PHASE_ENDED;
    job->accounted = ended && !job->nodes; /* it never ran, so there is nothing to wait for */
    struct entry *entry = entry_for(monitor, job);
    enum job_state before = entry ? entry->job->state : STATE_UNKNOWN;
    if (entry && ended && entry->job->accounted && job_phase(entry->job) == PHASE_ENDED &&
        same_run(entry->job, job)) {
        SWAP(entry->job->name, job->name);
        job_take_detail(entry->job, job->detail);
        job_free(job);
    } else {
        if (entry)
            replace(entry, job);
        else
            entry = entries_add(monitor, job);
        entry->queued = true;
        entries_changed(monitor, entry, before);
    }
    entry->queued = true;
    entry->round = monitor->round;
    return entry;
}

static bool is_final(const struct job *record)
{
    if (job_phase(record) != PHASE_ENDED)
        return false;
    bool steps_ended = !job_is_stub(record) && (record->steps.len || !record->nodes);
    VEC_EACH (step, &record->steps)
        steps_ended &= state_phase(step->state) == PHASE_ENDED || step_is_probe(step);
    return steps_ended || clock_now() - record->end > STEPS_MAY_LAG_S;
}

void entries_take_accounted(struct monitor *monitor, struct job *job)
{
    struct entry *entry = monitor_find(monitor, job->id);
    enum job_state before = entry ? entry->job->state : STATE_UNKNOWN;
    bool active = entry && entry->queued && job_phase(entry->job) != PHASE_ENDED;
    bool earlier_run = entry && job->submit < entry->job->submit && !same_run(job, entry->job);
    if (earlier_run && !entry->job->ran_before) {
        job_link_runs(job, entry->job);
        monitor_reassess(monitor, entry);
    }
    if (active || earlier_run || !is_final(job) || (!entry && !monitor->catching_up)) {
        job_free(job);
        return;
    }
    /* The controller's name is the true one: a database in Latin-1 turns other scripts into question marks.
     */
    if (entry && entry->job->name && same_run(job, entry->job))
        intern_set(&job->name, entry->job->name);
    if (entry)
        replace(entry, job);
    else
        entry = entries_add(monitor, job);
    entry->in_scope |= monitor->catching_up;
    entries_changed(monitor, entry, before);
}

void entries_take_steps(struct entry *entry, struct job *record)
{
    struct job *job = entry->job;
    if (job_phase(job) != PHASE_RUNNING || !same_run(job, record))
        return;
    /* A step that still runs has no figures in accounting, so it keeps its last sample. */
    VEC_EACH (step, &record->steps) {
        struct step *known = steps_find(&job->steps, step->id);
        if (known && known->sampled && state_phase(step->state) != PHASE_ENDED) {
            SWAP(*step, *known);
            SWAP(step->name, known->name);
        }
    }
    SWAP(job->steps, record->steps);
    intern_set(&job->req_mem, record->req_mem);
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

static bool is_needed(const struct monitor *monitor, const struct entry *entry, int64_t now)
{
    int64_t ended = entry->job->end > 0 ? entry->job->end : entry->seen_at;
    return entry->holds || (entry->in_scope && (entry->queued || now - ended < monitor->keep_ended_s));
}

void entries_sweep(struct monitor *monitor, bool all)
{
    int64_t now = clock_now();
    size_t kept = 0;
    VEC_EACH (each, &monitor->entries) {
        struct entry *entry = *each;
        if (!all && is_needed(monitor, entry, now)) {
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
