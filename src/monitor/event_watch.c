#include "monitor/event_watch.h"

#include "judge/findings/assess.h"
#include "source/slurm/sacct.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

struct lookout {
    struct monitor *monitor;
    const struct strings *ids;
    struct events *events;
    struct query *recall;
    struct timer tick;
    bool lacks_accounting;
};

static bool is_wanted(const struct lookout *lookout, const struct entry *entry, bool *alone)
{
    bool wanted = !lookout->ids && (entry->in_scope || entry->queued || entry->job->state == STATE_UNKNOWN);
    bool whole = false;
    for (size_t i = 0; lookout->ids && i < lookout->ids->len; i++) {
        const char *id = lookout->ids->at[i];
        bool selects = job_id_selects(id, entry->job->id);
        wanted |= selects;
        whole |= selects && !strchr(id, '_');
    }
    *alone = lookout->ids && !whole;
    return wanted && (lookout->ids || !str_eq(entry->job->name, MAIL_JOB_NAME));
}

static void see(struct lookout *lookout, const struct entry *entry)
{
    const struct job *job = entry->job;
    struct sighting sighting = {
        .job = job, .now = clock_now(), .final = job->accounted || lookout->lacks_accounting};
    if (!is_wanted(lookout, entry, &sighting.alone))
        return;
    struct assessment assessment = {0};
    if (entry->severity >= SEVERITY_WARNING)
        assess_job(job, NULL, monitor_config(lookout->monitor), &assessment);
    sighting.findings = &assessment.findings;
    sighting.elapsed_s = entry_elapsed(entry, sighting.now);
    /* A task that still waits within its array's range is told under its own id. */
    if (sighting.alone && job->key.kind == ID_RANGE) {
        VEC_EACH (id, lookout->ids) {
            struct job *task = job_id_selects(*id, job->id) ? job_new(*id) : NULL;
            if (task && job->state != STATE_UNKNOWN) {
                task->name = intern_share(job->name);
                task->state = job->state;
                task->elapsed_s = 0;
                sighting.job = task;
                events_see(lookout->events, &sighting);
            }
            job_free(task);
        }
    } else {
        events_see(lookout->events, &sighting);
    }
    assessment_free(&assessment);
}

static void entry_changed(void *context, struct entry *entry, enum job_state before)
{
    (void)before;
    struct lookout *lookout = context;
    bool alone = false;
    if (lookout->ids && !entry->holds && is_wanted(lookout, entry, &alone))
        monitor_hold(lookout->monitor, entry->job);
    see(lookout, entry);
}

static void tick(void *context)
{
    struct lookout *lookout = context;
    bool lacked = lookout->lacks_accounting;
    lookout->lacks_accounting = monitor_accounting_feed(lookout->monitor)->status == QUERY_NO_ACCOUNTING;
    if (lookout->lacks_accounting && !lacked)
        VEC_EACH (entry, monitor_entries(lookout->monitor))
            see(lookout, *entry);
    timer_start(&lookout->tick, clock_next_second_ms() - clock_ms(), tick, lookout);
}

static void recall_task(void *context, struct job *job)
{
    struct lookout *lookout = context;
    struct assessment assessment;
    assess_job(job, NULL, monitor_config(lookout->monitor), &assessment);
    events_recall(lookout->events, job, &assessment.findings);
    assessment_free(&assessment);
    job_free(job);
}

static void recall_done(void *context, const struct query_result *result)
{
    (void)result;
    ((struct lookout *)context)->recall = NULL;
}

bool lookout_next(struct lookout *lookout, struct event *event)
{
    if (lookout->recall || monitor_queue_feed(lookout->monitor)->query)
        return false;
    int64_t now = clock_now();
    uint32_t array = lookout->lacks_accounting ? 0 : events_ending_array(lookout->events, now);
    if (array)
        lookout->recall =
            sacct_jobs(monitor_slurm(lookout->monitor), &(struct job_filter){.ids = format_count(array).text},
                       recall_task, recall_done, lookout);
    return !array && events_take(lookout->events, now, event);
}

bool lookout_rings(struct lookout *lookout)
{
    bool rings = false;
    for (struct event event; lookout && lookout_next(lookout, &event); event_free(&event))
        rings = true;
    return rings;
}

bool lookout_is_over(const struct lookout *lookout)
{
    return events_are_over(lookout->events);
}

struct lookout *lookout_new(struct monitor *monitor, const struct strings *ids)
{
    struct lookout *lookout = xmalloc(sizeof *lookout);
    *lookout =
        (struct lookout){.monitor = monitor, .ids = ids, .events = events_new(clock_now(), ids != NULL)};
    monitor_listen(monitor, entry_changed, lookout);
    tick(lookout);
    return lookout;
}

void lookout_free(struct lookout *lookout)
{
    if (!lookout)
        return;
    monitor_listen(lookout->monitor, NULL, NULL);
    query_cancel(lookout->recall);
    timer_stop(&lookout->tick);
    events_free(lookout->events);
    free(lookout);
}
