#include "monitor/event_watch.h"

#include "analysis/analysis.h"
#include "monitor/work_events.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

struct event_watch {
    struct monitor *monitor;
    const struct strings *ids;
    struct events *events;
    struct work_events work;
    uint64_t work_revision; /* the monitor's, at the last look at the work; 0 when another is needed */
    int64_t paused_ms;      /* how long sjtop had been stopped in all, at the last look */
    struct analysis *recall;
    struct timer tick;
    bool lacks_accounting, has_taken;
    bool awaits_files; /* of a running job, which may show it to drive others */
};

static bool is_wanted(const struct event_watch *event_watch, const struct entry *entry, bool *alone)
{
    bool wanted =
        !event_watch->ids && (entry->in_scope || entry->queued || entry->job->state == STATE_UNKNOWN);
    bool whole = false;
    for (size_t i = 0; event_watch->ids && i < event_watch->ids->len; i++) {
        const char *id = event_watch->ids->at[i];
        bool selects = job_id_selects(id, entry->job->id);
        wanted |= selects;
        whole |= selects && !strchr(id, '_');
    }
    *alone = event_watch->ids && !whole;
    return wanted && (event_watch->ids || !str_eq(entry->job->name, MAIL_JOB_NAME));
}

static void see(struct event_watch *event_watch, const struct entry *entry)
{
    const struct job *job = entry->job;
    struct observation observation = {.job = job,
                                      .now = clock_now(),
                                      .final = (job->accounted || event_watch->lacks_accounting) &&
                                               !entry_is_loading(entry)};
    if (!is_wanted(event_watch, entry, &observation.alone))
        return;
    struct verdict verdict;
    verdict_of_job(monitor_source(event_watch->monitor), job, &verdict);
    observation.findings = monitor_awaits_work(event_watch->monitor) ? NULL : &verdict.assessment.findings;
    observation.ending = verdict.facts.ending;
    observation.elapsed_s = entry_elapsed(entry, observation.now);
    /* A task that still waits within its array's range is told under its own id. */
    if (observation.alone && job->key.kind == ID_RANGE) {
        VEC_EACH (id, event_watch->ids) {
            struct job *task = job_id_selects(*id, job->id) ? job_new(*id) : NULL;
            if (task && job->state != STATE_UNKNOWN) {
                task->name = intern_share(job->name);
                task->state = job->state;
                task->elapsed_s = 0;
                observation.job = task;
                events_see(event_watch->events, &observation);
            }
            job_free(task);
        }
    } else {
        events_see(event_watch->events, &observation);
    }
    verdict_free(&verdict);
}

static void entry_changed(void *context, struct entry *entry, enum job_state before)
{
    (void)before;
    struct event_watch *event_watch = context;
    bool alone = false;
    if (event_watch->ids && !entry->watched && is_wanted(event_watch, entry, &alone))
        monitor_hold(event_watch->monitor, entry->job)->watched = true;
    see(event_watch, entry);
}

static void tick(void *context)
{
    struct event_watch *event_watch = context;
    bool lacked = event_watch->lacks_accounting;
    event_watch->lacks_accounting =
        monitor_accounting_feed(event_watch->monitor)->status == QUERY_NO_ACCOUNTING;
    if (event_watch->lacks_accounting && !lacked)
        VEC_EACH (entry, monitor_entries(event_watch->monitor))
            see(event_watch, *entry);
    timer_start(&event_watch->tick, clock_next_second_ms() - clock_ms(), tick, event_watch);
}

/* Returns whether it is over. */
static bool finish_recall(struct event_watch *event_watch)
{
    struct analysis *analysis = event_watch->recall;
    analysis_update(analysis);
    if (analysis->stage != STAGE_DONE)
        return false;
    for (size_t i = 0; i < analysis->store->len; i++) {
        struct verdict verdict;
        analysis_verdict(analysis, i, &verdict);
        if (!verdict.facts.job->ran_again)
            events_recall(event_watch->events, &(struct observation){.job = verdict.facts.job,
                                                                     .findings = &verdict.assessment.findings,
                                                                     .final = true,
                                                                     .ending = verdict.facts.ending});
        verdict_free(&verdict);
    }
    analysis_free(analysis);
    event_watch->recall = NULL;
    return true;
}

static void see_work(struct event_watch *event_watch)
{
    if (event_watch->work_revision == monitor_revision(event_watch->monitor))
        return;
    event_watch->work_revision = monitor_revision(event_watch->monitor);
    event_watch->awaits_files = false;
    struct jobs jobs = {0};
    VEC_EACH (entry, monitor_entries(event_watch->monitor)) {
        const struct job *job = (*entry)->job;
        bool alone = false;
        event_watch->awaits_files |=
            (*entry)->own && job->files == FACT_LOADING && job_phase(job) == PHASE_RUNNING;
        if (is_wanted(event_watch, *entry, &alone) && !alone)
            jobs_add(&jobs, (*entry)->job);
    }
    work_events_see(&event_watch->work, &jobs, event_watch->events);
    VEC_FREE(&jobs);
}

static bool take_event(struct event_watch *event_watch, int64_t now, struct event *event)
{
    see_work(event_watch);
    if (event_watch->awaits_files)
        return false;
    while (events_take(event_watch->events, now, event)) {
        event_watch->has_taken = true;
        if (!work_events_fold(&event_watch->work, event, now))
            return true;
    }
    if (event_watch->has_taken) /* fewer ends are owed now */
        event_watch->work_revision = 0;
    event_watch->has_taken = false;
    see_work(event_watch);
    return work_events_take(&event_watch->work, now, event);
}

bool event_watch_next(struct event_watch *event_watch, struct event *event)
{
    if ((event_watch->recall && !finish_recall(event_watch)) ||
        monitor_queue_feed(event_watch->monitor)->query)
        return false;
    int64_t now = clock_now();
    int64_t paused_ms = clock_ms() - clock_awake_ms();
    if (paused_ms - event_watch->paused_ms > 1000)
        events_restart_waits(event_watch->events, now);
    event_watch->paused_ms = paused_ms;
    uint32_t array = event_watch->lacks_accounting ? 0 : events_ending_array(event_watch->events, now);
    if (array) {
        struct label id = format_count(array);
        event_watch->recall = analysis_new(monitor_source(event_watch->monitor),
                                           &(struct job_filter){.ids = id.text}, DEPTH_FINDINGS);
        analysis_fetch(event_watch->recall, &(struct job_filter){.ids = id.text});
    }
    return !array && take_event(event_watch, now, event);
}

bool event_watch_rings(struct event_watch *event_watch)
{
    bool rings = false;
    for (struct event event; event_watch && event_watch_next(event_watch, &event); event_free(&event))
        rings = true;
    return rings;
}

bool event_watch_is_over(const struct event_watch *event_watch)
{
    return events_are_over(event_watch->events) && work_events_are_over(&event_watch->work);
}

struct event_watch *event_watch_new(struct monitor *monitor, const struct strings *ids)
{
    struct event_watch *event_watch = xmalloc(sizeof *event_watch);
    *event_watch = (struct event_watch){.monitor = monitor,
                                        .ids = ids,
                                        .events = events_new(clock_now(), ids != NULL),
                                        .work = {.jobs_were_named = ids != NULL}};
    monitor_listen(monitor, entry_changed, event_watch);
    tick(event_watch);
    return event_watch;
}

void event_watch_free(struct event_watch *event_watch)
{
    if (!event_watch)
        return;
    monitor_listen(event_watch->monitor, NULL, NULL);
    analysis_free(event_watch->recall);
    timer_stop(&event_watch->tick);
    events_free(event_watch->events);
    work_events_free(&event_watch->work);
    free(event_watch);
}
