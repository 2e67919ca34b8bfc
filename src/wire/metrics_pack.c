#include "wire/metrics_pack.h"

#include "wire/pack.h"

void pack_metrics(const struct metrics *metrics)
{
    PACK(&(bool){metrics != NULL});
    if (!metrics)
        return;
    PACK(metrics);
    PACK_VEC(metrics);
    VEC_EACH (metric, metrics)
        PACK_VEC(&metric->points);
    pack_text(metrics->parameters);
    for (size_t i = 0; i < LOG_STREAMS; i++) {
        pack_text(metrics->streams[i].header);
        pack_text(metrics->streams[i].heading);
        pack_text(metrics->streams[i].words);
    }
}

struct metrics *unpack_metrics(const char **from)
{
    bool present;
    UNPACK(from, &present);
    struct metrics *metrics = unpack_items(from, present, sizeof *metrics);
    if (!metrics)
        return NULL;
    UNPACK_VEC(from, metrics);
    VEC_EACH (metric, metrics)
        UNPACK_VEC(from, &metric->points);
    metrics->parameters = unpack_text(from);
    for (size_t i = 0; i < LOG_STREAMS; i++) {
        metrics->streams[i].header = unpack_text(from);
        metrics->streams[i].heading = unpack_text(from);
        metrics->streams[i].words = unpack_text(from);
    }
    return metrics;
}
