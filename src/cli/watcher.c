#include "cli/watcher.h"

#include "source/slurm/silent_nodes.h"
#include "source/slurm/usage.h"
#include "util/i18n.h"
#include "util/loop.h"

enum {
    POLL_MS = 50,
    SILENT_NODES_TIMEOUT_MS =
        300, /* once another has answered, for those that have already been waited for */
    OUTSIDE_TIMEOUT_MS = 10000,
};

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

bool watcher_goes_on(const struct watcher *watcher)
{
    return !watcher->interrupted && job_phase(watcher->entry->job) == PHASE_RUNNING &&
           watcher->entry->job->state != STATE_COMPLETING;
}

void watcher_pause(const struct watcher *watcher, int64_t ms)
{
    bool over = false;
    struct timer timer = {0};
    timer_start(&timer, ms, set_flag, &over);
    while (!over && watcher_goes_on(watcher))
        loop_step();
    timer_stop(&timer);
}

static bool outside_has_answered(const struct watcher *watcher, const struct live_snapshot *live)
{
    if (live->source == FROM_NODES)
        return live->series->nodes.len && live->series->nodes.at[0].all_cpus >= 0;
    return live->job->sampled_at > 0 || live->job->state != STATE_RUNNING ||
           monitor_usage_feed(watcher->monitor)->error ||
           silent_nodes_include(watcher->call->slurm, live->job->nodes);
}

static int64_t late_nodes_timeout_ms(const struct slurm *slurm, const struct live_series *series)
{
    VEC_EACH (node, &series->nodes)
        if (node->seen_at <= 0 && !silent_nodes_include(slurm, node->name))
            return node_timeout_ms(slurm, (int64_t)series->nodes.len);
    return slurm->silent_nodes.len ? SILENT_NODES_TIMEOUT_MS : node_timeout_ms(slurm, 0);
}

static void note_late_nodes(struct slurm *slurm, const struct live_series *series)
{
    VEC_EACH (node, &series->nodes)
        if (node->seen_at <= 0)
            silent_nodes_add(slurm, node->name);
}

void watcher_await_figures(const struct watcher *watcher)
{
    struct slurm *slurm = watcher->call->slurm;
    for (int64_t waited_ms = 0; watcher_goes_on(watcher); watcher_pause(watcher, POLL_MS)) {
        struct live_snapshot live = live_snapshot_of(watcher->live);
        bool probe = live.source == FROM_PROBE;
        if (probe ? !live_is_starting(watcher->live) : outside_has_answered(watcher, &live))
            break;
        waited_ms += !probe || live.series->first_at > 0 ? POLL_MS : 0;
        if (waited_ms <= (probe ? late_nodes_timeout_ms(slurm, live.series) : OUTSIDE_TIMEOUT_MS))
            continue;
        if (probe && !live.reason)
            note_late_nodes(slurm, live.series);
        break;
    }
    watcher_pause(watcher, 2 * POLL_MS); /* for the verdict on the last sample */
}

void watcher_open(struct watcher *watcher, const struct invocation *call, const struct job *job)
{
    *watcher = (struct watcher){.call = call};
    watcher->monitor = monitor_new(call->source, NULL);
    watcher->entry = monitor_hold(watcher->monitor, job);
    monitor_focus(watcher->monitor, watcher->entry);
    watcher->live = live_open(watcher->entry);
}

void watcher_close(struct watcher *watcher)
{
    monitor_release(watcher->monitor, watcher->entry);
    monitor_free(watcher->monitor);
}

struct activity cli_job_activity(const struct invocation *call, const struct job *job)
{
    enum { SECOND_SAMPLE_MS = 2200 }; /* the first covers less than half a second */
    struct watcher watcher;
    watcher_open(&watcher, call, job);
    watcher_await_figures(&watcher);
    char *silence = silent_nodes_sentence(call->slurm);
    if (!silence && live_snapshot_of(watcher.live).source == FROM_PROBE)
        watcher_pause(&watcher, SECOND_SAMPLE_MS);
    struct activity activity = silence ? (struct activity){"unknown", silence} : live_activity(watcher.live);
    watcher_close(&watcher);
    return activity;
}

static bool may_sstat(void *context, size_t index)
{
    (void)context;
    (void)index;
    return true;
}

void cli_sample_memory(const struct invocation *call, struct job *job)
{
    /* sstat has no --clusters, and would ask a job of that number here. */
    if (job->state != STATE_RUNNING || call->slurm->cluster)
        return;
    struct outcome usage = {0};
    usage_sample(
        call->slurm,
        &(struct usage_spec){
            .jobs = &job, .count = 1, .may_sstat = may_sstat, .on_done = outcome_set, .context = &usage});
    outcome_wait(&usage);
    free(usage.message);
}

void cli_warn_silent_nodes(const struct slurm *slurm)
{
    char *sentence = silent_nodes_sentence(slurm);
    if (sentence)
        cli_warn("%s", sentence);
    free(sentence);
}

int cli_not_running(const struct job *job)
{
    if (job_phase(job) == PHASE_WAITING)
        return cli_fail(_("Job %s is not running yet. See why with: sjtop why %s"), job->id, job->id);
    if (job->state == STATE_COMPLETING)
        return cli_fail(
            _("Job %s has finished, and Slurm is cleaning up after it. See how it did with: sjtop report %s"),
            job->id, job->id);
    return cli_fail(_("Job %s has ended. See how it did with: sjtop report %s"), job->id, job->id);
}

int cli_find_running(const struct invocation *call, struct jobs *jobs)
{
    int status = cli_find_jobs(call, call->arguments.at[0], jobs);
    if (status != EXIT_DONE)
        return status;
    const struct job *job = jobs->at[0];
    if (job_phase(job) != PHASE_RUNNING || job->state == STATE_COMPLETING) {
        status = cli_not_running(job);
        jobs_free(jobs);
    } else if (jobs->len > 1 && job_phase(jobs->at[1]) == PHASE_RUNNING) {
        cli_warn(_("Showing %s. Name another, such as %s, to see that one."), job->id, jobs->at[1]->id);
    }
    return status;
}
