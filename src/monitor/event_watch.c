#include "monitor/event_watch.h"

#include "judge/findings/assess.h"
#include "source/slurm/sacct.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

struct event_watch {
    struct monitor *monitor;
    const struct strings *ids;
    struct events *events;
    struct query *recall;
    struct timer tick;
    bool lacks_accounting;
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
    struct sighting sighting = {
        .job = job, .now = clock_now(), .final = job->accounted || event_watch->lacks_accounting};
    if (!is_wanted(event_watch, entry, &sighting.alone))
        return;
    struct assessment assessment = {0};
    if (entry->severity >= SEVERITY_WARNING)
        assess_job(job, NULL, monitor_config(event_watch->monitor), &assessment);
    sighting.findings = &assessment.findings;
    sighting.elapsed_s = entry_elapsed(entry, sighting.now);
    /* A task that still waits within its array's range is told under its own id. */
    if (sighting.alone && job->key.kind == ID_RANGE) {
        VEC_EACH (id, event_watch->ids) {
            struct job *task = job_id_selects(*id, job->id) ? job_new(*id) : NULL;
            if (task && job->state != STATE_UNKNOWN) {
                task->name = intern_share(job->name);
                task->state = job->state;
                task->elapsed_s = 0;
                sighting.job = task;
                events_see(event_watch->events, &sighting);
            }
            job_free(task);
        }
    } else {
        events_see(event_watch->events, &sighting);
    }
    assessment_free(&assessment);
}

static void entry_changed(void *context, struct entry *entry, enum job_state before)
{
    (void)before;
    struct event_watch *event_watch = context;
    bool alone = false;
    if (event_watch->ids && !entry->holds && is_wanted(event_watch, entry, &alone))
        monitor_hold(event_watch->monitor, entry->job);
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

static void recall_task(void *context, struct job *job)
{
    struct event_watch *event_watch = context;
    struct assessment assessment;
    assess_job(job, NULL, monitor_config(event_watch->monitor), &assessment);
    events_recall(event_watch->events, job, &assessment.findings);
    assessment_free(&assessment);
    job_free(job);
}

static void recall_done(void *context, const struct query_result *result)
{
    (void)result;
    ((struct event_watch *)context)->recall = NULL;
}

bool event_watch_next(struct event_watch *event_watch, struct event *event)
{
    if (event_watch->recall || monitor_queue_feed(event_watch->monitor)->query)
        return false;
    int64_t now = clock_now();
    uint32_t array = event_watch->lacks_accounting ? 0 : events_ending_array(event_watch->events, now);
    if (array)
        event_watch->recall = sacct_jobs(monitor_slurm(event_watch->monitor),
                                         &(struct job_filter){.ids = format_count(array).text}, recall_task,
                                         recall_done, event_watch);
    return !array && events_take(event_watch->events, now, event);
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
    return events_are_over(event_watch->events);
}

struct event_watch *event_watch_new(struct monitor *monitor, const struct strings *ids)
{
    struct event_watch *event_watch = xmalloc(sizeof *event_watch);
    *event_watch =
        (struct event_watch){.monitor = monitor, .ids = ids, .events = events_new(clock_now(), ids != NULL)};
    monitor_listen(monitor, entry_changed, event_watch);
    tick(event_watch);
    return event_watch;
}

void event_watch_free(struct event_watch *event_watch)
{
    if (!event_watch)
        return;
    monitor_listen(event_watch->monitor, NULL, NULL);
    query_cancel(event_watch->recall);
    timer_stop(&event_watch->tick);
    events_free(event_watch->events);
    free(event_watch);
}
