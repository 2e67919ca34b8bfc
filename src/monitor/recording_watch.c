#include "monitor/recording_watch.h"

#include "source/recording/load.h"

/* A running job's summary is read again at its pace, but a huge one never takes over a fiftieth of the time.
 */
enum { CHECK_MS = 1000, MIN_PAUSE_MS = 10000, PAUSE_PER_LOAD = 50 };

struct recording_watch {
    struct monitor *monitor;
    struct entry *entry;
    struct recording_summary *summary;
    struct recording_loader *loader;
    struct timer timer;
    int64_t asked_ms, due_ms;
    int64_t start; /* of the run that was asked for */
    enum job_phase phase;
};

static void loaded(void *context, struct recording_summary *summary)
{
    struct recording_watch *recording = context;
    recording->loader = NULL;
    recording->due_ms =
        clock_ms() + MAX_OF(MIN_PAUSE_MS, PAUSE_PER_LOAD * (clock_ms() - recording->asked_ms));
    recording_summary_free(recording->summary);
    recording->summary = summary;
    if (summary && recording->phase == PHASE_RUNNING)
        monitor_reread(recording->monitor, recording->entry, 0);
}

static void check(void *context)
{
    struct recording_watch *recording = context;
    const struct job *job = recording->entry->job;
    enum job_phase phase = job_phase(job);
    bool changed = phase != recording->phase || job->start != recording->start;
    if (!recording->loader && phase != PHASE_WAITING &&
        (changed || (phase == PHASE_RUNNING && clock_ms() >= recording->due_ms))) {
        recording->phase = phase;
        recording->start = job->start;
        recording->asked_ms = clock_ms();
        recording->loader = recording_load_start(monitor_config(recording->monitor), job, loaded, recording);
    }
    timer_start(&recording->timer, CHECK_MS, check, recording);
}

struct recording_watch *recording_watch_open(struct monitor *monitor, struct entry *entry)
{
    struct recording_watch *recording = xmalloc(sizeof *recording);
    *recording = (struct recording_watch){.monitor = monitor, .entry = entry};
    check(recording);
    return recording;
}

const struct recording_summary *recording_watch_summary(const struct recording_watch *recording)
{
    return recording && recording->start == recording->entry->job->start ? recording->summary : NULL;
}

void recording_watch_close(struct recording_watch *recording)
{
    if (!recording)
        return;
    timer_stop(&recording->timer);
    recording_load_cancel(recording->loader);
    recording_summary_free(recording->summary);
    free(recording);
}
