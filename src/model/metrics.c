#include "model/metrics.h"

#include "util/alloc.h"
#include "util/str.h"

#include <math.h>

static char *copy_text(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

static void *copy_items(const void *items, size_t count, size_t size)
{
    return count ? memcpy(xcalloc(count, size), items, count * size) : NULL;
}

struct metrics *metrics_copy(const struct metrics *metrics)
{
    if (!metrics)
        return NULL;
    struct metrics *copy = copy_items(metrics, 1, sizeof *metrics);
    copy->at = copy_items(metrics->at, copy->cap = copy->len, sizeof *copy->at);
    VEC_EACH (metric, copy)
        metric->points.at =
            copy_items(metric->points.at, metric->points.cap = metric->points.len, sizeof *metric->points.at);
    copy->parameters = copy_text(copy->parameters);
    for (struct metric_stream *stream = copy->streams; stream < copy->streams + LOG_STREAMS; stream++) {
        stream->header = copy_text(stream->header);
        stream->heading = copy_text(stream->heading);
        stream->words = copy_text(stream->words);
    }
    return copy;
}

void metrics_free(struct metrics *metrics)
{
    if (!metrics)
        return;
    VEC_EACH (metric, metrics)
        VEC_FREE(&metric->points);
    VEC_FREE(metrics);
    free(metrics->parameters);
    for (size_t i = 0; i < LOG_STREAMS; i++) {
        free(metrics->streams[i].header);
        free(metrics->streams[i].heading);
        free(metrics->streams[i].words);
    }
    free(metrics);
}

const struct metric *metrics_find(const struct metrics *metrics, const char *name)
{
    for (size_t i = 0; metrics && i < metrics->shown; i++)
        if (str_eq(metrics->at[i].name, name))
            return &metrics->at[i];
    return NULL;
}

bool metric_is_notable(const struct metric *metric)
{
    return metric->rank || metric->is_counted || (metric->has_fraction && metric->count >= 10);
}

const struct metric *metrics_diverged(const struct metrics *metrics)
{
    const struct metric *found = NULL;
    for (size_t i = 0; metrics && i < metrics->shown; i++) {
        const struct metric *metric = &metrics->at[i];
        /* Mixed precision overflows for a step or two and recovers, but not for two whole epochs. */
        bool spans_epochs = metric->bad_axis == AXIS_EPOCH && metric->axis == AXIS_EPOCH &&
                            metric->last.step >= metric->bad_since + 1;
        bool stays = metric->bad_count >= (spans_epochs ? 2 : 3);
        if (metric->can_diverge && stays && !isnan(metric->min) && (!found || metric->count > found->count))
            found = metric;
    }
    return found;
}
