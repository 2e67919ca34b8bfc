/* Fetches the detail of the job that the user looks at: from the controller while it knows the job, else from
 * accounting. */
#include "model/run.h"
#include "monitor/state.h"
#include "source/slurm/runs.h"
#include "source/slurm/stored.h"
#include "util/units.h"

static void stored_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    feed_done(&monitor->detail, result);
    monitor->focus->revision++;
}

static void take_detail(void *context, struct job *job)
{
    struct monitor *monitor = context;
    struct job *focus = monitor->focus->job;
    if (monitor_find(monitor, job->id) == monitor->focus &&
        (run_compare(job, focus) == RUN_SAME || monitor->focus->queued)) {
        job_take_detail(focus, job->detail);
        monitor->focus->revision++;
    }
    job_free(job);
}

static void queue_done(void *context, const struct query_result *result)
{
    struct monitor *monitor = context;
    if (monitor->focus->job->detail || monitor->focus->queued)
        feed_done(&monitor->detail, result);
    else
        monitor->detail.query =
            stored_detail(monitor->source->slurm, &monitor->focus->job, 1, stored_done, monitor);
}

static struct query *ask_detail(void *context)
{
    enum { LONG_FORGOTTEN_S = HOUR };
    struct monitor *monitor = context;
    struct job *job = monitor->focus->job;
    if (!monitor->focus->queued && job->end > 0 && clock_now() - job->end > LONG_FORGOTTEN_S)
        return stored_detail(monitor->source->slurm, &job, 1, stored_done, monitor);
    return runs_load(monitor->source->slurm, RUNS_QUEUED, &(struct job_filter){.ids = job->id}, take_detail,
                     queue_done, monitor);
}

void focus_fetch(struct monitor *monitor)
{
    if (!monitor->source->slurm)
        return;
    monitor->detail.ask = ask_detail;
    monitor->detail.context = monitor;
    feed_start(monitor->source->feeds, &monitor->detail);
}

void monitor_focus(struct monitor *monitor, struct entry *entry)
{
    if (entry == monitor->focus)
        return;
    feed_stop(&monitor->detail);
    monitor->detail.answered_at = 0;
    monitor->focus = entry;
    const struct job_detail *detail = entry ? entry->job->detail : NULL;
    if (entry &&
        (!detail || detail->brief || detail->from_accounting || job_phase(entry->job) == PHASE_WAITING ||
         (entry->job->state == STATE_RUNNING && !detail->batch_host)))
        focus_fetch(monitor);
    sampler_focus(monitor);
}
