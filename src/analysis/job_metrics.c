#include "analysis/job_metrics.h"

#include "judge/failure/failure.h"
#include "judge/metrics/metric_reader.h"
#include "model/saved_files.h"
#include "script/secrets/secrets.h"
#include "source/logs/log_read.h"
#include "source/logs/log_sample.h"
#include "util/units.h"

/* More than this that is new is sampled. */
#define MAX_BRIEF_BYTES MIB
#define MAX_DETAILED_BYTES (4 * MIB)

struct look {
    struct metrics *metrics;
    struct log_part part;
};

static void take_part(void *context, const char *bytes, size_t len, int64_t offset)
{
    struct look *look = context;
    look->part.bytes = bytes;
    look->part.len = len;
    look->part.offset = offset;
    metrics_read(look->metrics, &look->part);
}

static bool is_own(const struct job *job, const struct excerpt_file *file)
{
    return failure_log_is_of(job, file) && file->owner == OWNER_THIS_RUN && file->size > 0;
}

static struct metrics *read_on(const struct job *job, const struct log_excerpt *excerpt,
                               const struct metrics *before, bool is_detailed)
{
    const struct excerpt_file *const files[LOG_STREAMS] = {&excerpt->out, &excerpt->err};
    bool goes_on = job && before && before->start == job->start;
    bool has_text = false;
    for (size_t i = 0; i < LOG_STREAMS; i++) {
        const struct metric_stream *stream = goes_on ? &before->streams[i] : NULL;
        has_text |= is_own(job, files[i]);
        if (stream && stream->offset)
            goes_on =
                is_own(job, files[i]) && stream->start == files[i]->start && stream->offset <= files[i]->size;
    }
    if (!has_text)
        return NULL;
    struct look look = {.metrics = goes_on ? metrics_copy(before) : metrics_new(job ? job->start : UNKNOWN)};
    look.metrics->is_detailed = is_detailed;
    look.metrics->wants_parameters |= !goes_on && !is_detailed && job && job->key.kind == ID_TASK;
    for (size_t i = 0; i < LOG_STREAMS; i++) {
        struct metric_stream *stream = &look.metrics->streams[i];
        if (!is_own(job, files[i]))
            continue;
        stream->start = files[i]->start;
        look.part = (struct log_part){.stream = i,
                                      .from = stream->offset,
                                      .size = files[i]->size,
                                      .mtime = files[i]->mtime,
                                      .is_last = !job || job_phase(job) == PHASE_ENDED};
        log_sample(files[i], files[i]->mtime > 0 && !(job && job_saved_files(job)), stream->offset,
                   is_detailed ? MAX_DETAILED_BYTES : MAX_BRIEF_BYTES, take_part, &look);
        stream->mtime = MAX_OF(stream->mtime, files[i]->mtime);
    }
    metrics_finish(look.metrics);
    return look.metrics;
}

struct metrics *job_metrics(const struct job *job, const struct log_excerpt *excerpt)
{
    struct metrics *metrics = read_on(job, excerpt, job && job->log ? job->log->metrics : NULL, false);
    if (metrics && !metrics->shown && job && job_phase(job) == PHASE_ENDED && job->state != STATE_TIMEOUT) {
        metrics_free(metrics);
        return NULL;
    }
    if (metrics && metrics->parameters) {
        struct secrets *secrets = secrets_new();
        secrets_learn_job(secrets, job);
        secrets_learn(secrets, metrics->parameters);
        secrets_mask(secrets, metrics->parameters);
        secrets_free(secrets);
    }
    return metrics;
}

struct metrics *job_metrics_detailed(const struct job *job, const struct metrics *before)
{
    if (job_saved_files(job))
        return read_on(job, &job_saved_files(job)->logs, before, true);
    struct log_excerpt excerpt = {0};
    if (job->detail)
        log_read_job(job, LOG_DEPTH_ENDS, &excerpt);
    struct metrics *metrics = read_on(job, &excerpt, before, true);
    log_excerpt_free(&excerpt);
    return metrics;
}
