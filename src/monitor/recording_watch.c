#include "monitor/recording_watch.h"

#include "judge/findings/recorded.h"
#include "source/recording/load.h"

/* A running job's story is read again at its pace, but a huge one never takes over a fiftieth of the time. */
enum { CHECK_MS = 1000, LEAST_REST_MS = 10000, REST_PER_LOAD = 50 };

struct chronicle {
    struct monitor *monitor;
    struct entry *entry;
    struct story *story;
    struct story_loader *loader;
    struct timer timer;
    int64_t asked_ms, due_ms;
    int64_t start; /* of the run that was asked for */
    enum job_phase phase;
    uint32_t revision;
};

static void loaded(void *context, struct story *story)
{
    struct chronicle *chronicle = context;
    chronicle->loader = NULL;
    chronicle->due_ms =
        clock_ms() + MAX_OF(LEAST_REST_MS, REST_PER_LOAD * (clock_ms() - chronicle->asked_ms));
    story_free(chronicle->story);
    chronicle->story = story;
    if (story && chronicle->start == chronicle->entry->job->start) {
        recorded_observe(chronicle->entry->job, story, monitor_config(chronicle->monitor));
        monitor_reassess(chronicle->monitor, chronicle->entry);
    }
}

static void check(void *context)
{
    struct chronicle *chronicle = context;
    const struct job *job = chronicle->entry->job;
    enum job_phase phase = job_phase(job);
    bool changed = phase != chronicle->phase || job->start != chronicle->start;
    if (!chronicle->loader && phase != PHASE_WAITING &&
        (changed || (phase == PHASE_RUNNING && clock_ms() >= chronicle->due_ms))) {
        chronicle->phase = phase;
        chronicle->start = job->start;
        chronicle->asked_ms = clock_ms();
        chronicle->loader = story_load_start(monitor_config(chronicle->monitor), job, loaded, chronicle);
    }
    timer_start(&chronicle->timer, CHECK_MS, check, chronicle);
}

struct chronicle *chronicle_open(struct monitor *monitor, struct entry *entry)
{
    struct chronicle *chronicle = xmalloc(sizeof *chronicle);
    *chronicle = (struct chronicle){.monitor = monitor, .entry = entry};
    check(chronicle);
    return chronicle;
}

const struct story *chronicle_story(struct chronicle *chronicle)
{
    struct entry *entry = chronicle->entry;
    if (chronicle->start != entry->job->start)
        return NULL;
    if (chronicle->revision != entry->revision)
        recorded_observe(entry->job, chronicle->story, monitor_config(chronicle->monitor));
    chronicle->revision = entry->revision;
    return chronicle->story;
}

void chronicle_close(struct chronicle *chronicle)
{
    if (!chronicle)
        return;
    timer_stop(&chronicle->timer);
    story_load_cancel(chronicle->loader);
    story_free(chronicle->story);
    free(chronicle);
}
