/* Fills the table once, for a command that prints it and exits. */
#include "model/run.h"
#include "monitor/state.h"
#include "monitor/work.h"
#include "source/budget.h"
#include "source/clusters.h"
#include "source/slurm/runs.h"
#include "source/slurm/site.h"
#include "source/slurm/stored.h"
#include "source/storage/storage_watch.h"
#include "util/buf.h"
#include "util/i18n.h"

static bool has_answered(const struct feed *feed)
{
    return !feed->query && (feed->answered_at || feed->error);
}

static void load_rest(struct monitor *monitor, bool with_usage)
{
    while (monitor->catch_up_since && !monitor->accounting.error)
        loop_step();
    work_regroup(monitor);
    int left = BUDGET_BURST - monitor->queue.cost;
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        left -= SITE_FOR_FINDINGS & SITE_BIT(part) ? site_cost(monitor->source->slurm, part) : 0;
    if (with_usage)
        sampler_run_once(monitor, left);
    for (size_t i = 0; with_usage && i < monitor->entries.len; i++)
        while (entry_is_loading(monitor->entries.at[i]) &&
               (monitor->files_timer.due_ms || monitor->loading.len || monitor->relatives.busy ||
                !site_watch_is_done(&monitor->site)))
            loop_step();
    refresh_storage(monitor);
    while (with_usage && !storage_watch_is_done(monitor->source->storage))
        loop_step();
}

static void give_up_on_late_ones(void *context)
{
    const struct monitors *monitors = context;
    VEC_EACH (monitor, monitors) {
        struct feed *queue = &(*monitor)->queue;
        if (!has_answered(queue)) {
            feed_stop(queue);
            queue->error = xstrdup(_("The Slurm controller is slow to answer."));
        }
    }
}

void monitors_load_once(const struct monitors *monitors, bool with_usage)
{
    struct timer late = {0};
    VEC_EACH (monitor, monitors) {
        (*monitor)->loads_once = true;
        feed_stop(&(*monitor)->usage);
    }
    for (size_t waiting = monitors->len; waiting;) {
        loop_step();
        waiting = 0;
        VEC_EACH (monitor, monitors) {
            struct feed *queue = &(*monitor)->queue;
            waiting += !has_answered(queue);
            if (!has_answered(queue) || !queue->feeds)
                continue;
            char *error = queue->error; /* stopping it would drop that */
            queue->error = NULL;
            feed_stop(queue);
            queue->error = error;
            if (!error && !late.due_ms)
                timer_start(&late, CLUSTERS_LATE_MS, give_up_on_late_ones, (void *)monitors);
        }
    }
    timer_stop(&late);
    VEC_EACH (monitor, monitors)
        if (!(*monitor)->queue.error)
            load_rest(*monitor, with_usage);
}

void monitor_load_details(struct monitor *monitor)
{
    enum { MAX_JOBS = 2000 };
    struct jobs jobs = {0};
    struct buf ids = {0};
    VEC_EACH (entry, &monitor->entries) {
        if ((*entry)->queued && jobs.len < MAX_JOBS) {
            jobs_add(&jobs, (*entry)->job);
            buf_join(&ids, ",", format_count((*entry)->job->key.base).text);
            (*entry)->holds++;
        }
    }
    struct slurm *slurm = monitor->source->slurm;
    struct runs_answer queued = {0};
    struct outcome stored = {0};
    if (jobs.len) {
        runs_wait(slurm, RUNS_QUEUED, &(struct job_filter){.ids = ids.data}, &queued);
        VEC_EACH (job, &queued.jobs) {
            struct entry *entry = monitor_find(monitor, (*job)->id);
            if (entry && run_compare(*job, entry->job) == RUN_SAME)
                job_take_detail(entry->job, (*job)->detail);
        }
        stored_detail(slurm, jobs.at, jobs.len, outcome_set, &stored);
        outcome_wait(&stored);
    }
    runs_answer_clear(&queued);
    free(stored.message);
    buf_free(&ids);
    VEC_FREE(&jobs);
}
