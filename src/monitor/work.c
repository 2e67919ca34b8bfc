#include "monitor/work.h"

#include "analysis/work_set.h"
#include "monitor/state.h"

enum {
    MAX_WANTED_LINES = 2000,
    MAX_LINE_TRIES = 4, /* accounting hears of a new job within seconds */
    LINE_RETRY_MS = 3000,
    MIN_JOBS_TO_TRIM = 500,
};

/* A job that has not started has no files, but its submit line tells which work it is. */
static void want_lines(struct monitor *monitor)
{
    struct map ended_names = {0};
    size_t wanted = 0;
    VEC_EACH (entry, &monitor->entries)
        if ((*entry)->job->name && ((*entry)->ending == ENDING_FAILED || (*entry)->job->dependency))
            map_put(&ended_names, (*entry)->job->name, *entry);
    VEC_EACH (each, &monitor->entries) {
        struct entry *entry = *each;
        const struct job *job = entry->job;
        bool may_belong = job->work.kind || job->dependency || job_phase(job) == PHASE_ENDED ||
                          (job->name && map_get(&ended_names, job->name));
        if (job->nodes || !may_belong || job->work.kind == WORK_WORKFLOW || ++wanted > MAX_WANTED_LINES ||
            entry->wants_line || entry->line_tries >= MAX_LINE_TRIES ||
            (job->detail && job->detail->accounting_read) || !source_owns(monitor->source, job))
            continue;
        int64_t delay_ms = entry->line_tries++ ? LINE_RETRY_MS : 0;
        entry->own = entry->wants_line = true;
        entry->files_due_ms = clock_ms() + delay_ms;
        files_check(monitor, delay_ms);
    }
    map_free(&ended_names);
}

static void take_place(void *context, size_t index, const struct work_place *place)
{
    struct monitor *monitor = context;
    struct entry *entry = index < monitor->entries.len ? monitor->entries.at[index] : NULL;
    /* A job that was opened from History brings its place along. */
    if (!entry || work_place_equals(&entry->job->work, place) || (!place->kind && !entry->in_scope))
        return;
    bool is_renumbered = place->kind == WORK_WORKFLOW && !place->is_driver &&
                         entry->job->work.superseded_by == place->superseded_by &&
                         entry->job->work.may_be_retried == place->may_be_retried;
    work_place_set(&entry->job->work, place);
    monitor->revision++;
    if (!is_renumbered)
        monitor_reassess(monitor, entry);
}

void work_regroup(struct monitor *monitor)
{
    struct jobs jobs = {0};
    VEC_EACH (entry, &monitor->entries)
        jobs_add(&jobs, (*entry)->job);
    for (size_t i = 0; !monitor->relatives.busy && i < monitor->relatives.jobs.len; i++)
        if (!monitor_find(monitor, monitor->relatives.jobs.at[i]->id))
            jobs_add(&jobs, monitor->relatives.jobs.at[i]);
    work_regroup_jobs(&jobs, take_place, monitor);
    VEC_FREE(&jobs);
    if (monitor->source->slurm && !monitor->source->lacks_accounting)
        want_lines(monitor);
    if (!monitor->loads_once && monitor->entries.len >= MIN_JOBS_TO_TRIM)
        alloc_trim();
}

static void relatives_done(void *context)
{
    struct monitor *monitor = context;
    work_regroup(monitor);
    for (size_t i = 0; i < monitor->entries.len; i++)
        if (monitor->entries.at[i]->job->key.base == monitor->relatives.subject->key.base)
            monitor_reassess(monitor, monitor->entries.at[i]);
}

void work_note_change(struct monitor *monitor, struct entry *entry)
{
    const struct job *job = entry->job;
    bool is_alone = (monitor->without_list || monitor->scope.ids) && job->key.kind == ID_PLAIN;
    bool looks_bad = (job->accounted && state_is_over(job->state) && job->state != STATE_COMPLETED) ||
                     job_expects_overrun(job);
    if (!is_alone || !monitor->source->slurm || monitor->source->lacks_accounting ||
        monitor->relatives.busy || job->files == FACT_LOADING || entry->related_in == job->state ||
        !(looks_bad || (monitor->loads_once && monitor->entries.len == 1)))
        return;
    entry->related_in = (uint8_t)job->state;
    relatives_fetch(&monitor->relatives, monitor->source, job, relatives_done, monitor);
}

void work_stop(struct monitor *monitor)
{
    relatives_clear(&monitor->relatives);
}

bool monitor_awaits_work(const struct monitor *monitor)
{
    return monitor->relatives.busy;
}

void monitor_work_of(const struct entry *entry, struct entries *out)
{
    const struct job *job = entry->job;
    VEC_EACH (other, &entry->monitor->entries)
        if ((*other)->job->work.kind && (*other)->job->work.id == job->work.id &&
            (*other)->job->user == job->user)
            VEC_PUSH(out, *other);
}
