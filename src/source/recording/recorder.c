#include "source/recording/recorder.h"

#include "source/recording/slicer.h"
#include "source/recording/store.h"
#include "source/slurm/probe.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

enum {
    SECOND_TRY_MS = 1000, /* while nothing is recorded yet */
    FIRST_RETRY_MS = 5000,
    MAX_RETRIES = 8, /* each waits twice as long as the last: about 20 minutes in all */
    STEADY_MS = 600000,
    MAX_NODES_WITH_PROCESSES = 4, /* for each core's memory; a wide job's would flood srun */
};

struct recorder {
    struct recorder_setup setup;
    struct job *job;
    struct slicer *slicer;
    struct store_file file;
    struct probe *probe;
    struct timer retry;
    int64_t started_ms, launched_ms;
    int retries, write_error;
    bool here, sampled, gave_up;
};

static void tell(const struct recorder *recorder, const char *sentence)
{
    if (recorder->setup.on_trouble)
        recorder->setup.on_trouble(sentence);
}

static void store(struct recorder *recorder, struct buf *records)
{
    int error = records->len ? store_file_append(&recorder->file, records->data, records->len) : 0;
    if (error && error != recorder->write_error) {
        char *sentence =
            xasprintf(_("Cannot write %s: %s."), str_or(recorder->file.path, "~"), strerror(error));
        tell(recorder, sentence);
        free(sentence);
        recorder->write_error = error;
    }
    buf_free(records);
}

void recorder_note(struct recorder *recorder, const char *sentence)
{
    struct buf records = {0};
    recording_put_note(&records, sentence);
    store(recorder, &records);
    tell(recorder, sentence);
}

void recorder_flush(struct recorder *recorder)
{
    struct buf records = {0};
    slicer_flush(recorder->slicer, &records);
    store(recorder, &records);
}

static struct probe_order current_order(const struct recorder *recorder)
{
    int64_t floor_ms = (int64_t)(recorder->setup.config->site_min_refresh * 1000);
    int64_t wanted_ms = slicer_sample_interval_ms(clock_ms() - recorder->started_ms);
    struct probe_order order = {.interval_ms = MAX_OF(wanted_ms, floor_ms)};
    if (recorder->here || recorder->job->node_count <= MAX_NODES_WITH_PROCESSES)
        str_copy(order.processes_of, sizeof order.processes_of, ORDER_EVERY_NODE);
    return order;
}

static void take_sample(void *context, const struct sample *sample)
{
    struct recorder *recorder = context;
    struct buf records = {0};
    recorder->sampled = true;
    slicer_add(recorder->slicer, sample, &records);
    store(recorder, &records);
    struct probe_order order = current_order(recorder);
    probe_set_order(recorder->probe, &order);
}

static void launch(void *context);

static void note_why(struct recorder *recorder, char *sentence)
{
    recorder_note(recorder, sentence);
    free(sentence);
}

static void probe_ended(void *context, enum probe_end end, const char *why)
{
    struct recorder *recorder = context;
    recorder->probe = NULL;
    recorder_flush(recorder);
    if (end == PROBE_ENDED && clock_ms() - recorder->launched_ms > STEADY_MS)
        recorder->retries = 0;
    /* A step that once worked is lost when the job ends, but also when it is suspended or signalled. */
    bool may_pass = end == PROBE_ENDED || (end == PROBE_REFUSED && (recorder->sampled || !recorder->retries));
    if (may_pass && recorder->retries < MAX_RETRIES) {
        int64_t pause_ms = recorder->sampled ? (int64_t)FIRST_RETRY_MS << recorder->retries : SECOND_TRY_MS;
        recorder->retries++;
        timer_start(&recorder->retry, pause_ms, launch, recorder);
    } else if (recorder->setup.on_its_node && !recorder->here && recorder->setup.config->site_probe) {
        note_why(recorder, xasprintf(_("Only the first node was recorded. %s"), why));
        recorder->here = true;
        recorder->retries = 0;
        launch(recorder);
    } else {
        note_why(recorder, xasprintf(recorder->sampled ? _("The recording stopped early. %s")
                                                       : _("Nothing could be recorded. %s"),
                                     why));
        recorder->gave_up = true;
    }
}

static void launch(void *context)
{
    struct recorder *recorder = context;
    recorder->launched_ms = clock_ms();
    recorder->probe = probe_start(recorder->setup.slurm, recorder->setup.config,
                                  &(struct probe_spec){.job = recorder->job,
                                                       .here = recorder->here,
                                                       .may_use_reserve = true,
                                                       .order = current_order(recorder),
                                                       .on_sample = take_sample,
                                                       .on_end = probe_ended,
                                                       .context = recorder});
}

struct recorder *recorder_start(const struct recorder_setup *setup)
{
    const struct job *job = setup->job;
    struct recorder *recorder = xmalloc(sizeof *recorder);
    *recorder = (struct recorder){.setup = *setup,
                                  .job = job_copy(job),
                                  .slicer = slicer_new(),
                                  .started_ms = clock_ms(),
                                  .here = setup->on_its_node && job->node_count == 1};

    store_file_init(&recorder->file, setup->config, &(struct run_key){job->cluster, job->id, job->start},
                    STORE_ASKED);
    launch(recorder);
    return recorder;
}

bool recorder_gave_up(const struct recorder *recorder)
{
    return recorder->gave_up;
}

bool recorder_has_samples(const struct recorder *recorder)
{
    return recorder->sampled;
}

bool recorder_is_sampling(const struct recorder *recorder)
{
    return recorder->probe && recorder->sampled;
}

void recorder_stop(struct recorder *recorder)
{
    if (!recorder)
        return;
    probe_stop(recorder->probe);
    timer_stop(&recorder->retry);
    recorder_flush(recorder);
    store_file_close(&recorder->file);
    slicer_free(recorder->slicer);
    job_free(recorder->job);
    free(recorder);
}
