/* Takes the metrics out of a log's bytes, a part at a time. Pure. */
#ifndef SJTOP_JUDGE_METRICS_METRIC_READER_H
#define SJTOP_JUDGE_METRICS_METRIC_READER_H

#include "model/metrics.h"

/* Bytes of one stream, which are at or after the offset that it has come to. */
struct log_part {
    size_t stream;
    const char *bytes;
    size_t len;
    int64_t offset;
    int64_t from, size,
        mtime;    /* this look is at the bytes between the first two, which were there by MTIME */
    bool is_last; /* nothing will be added to it */
};

/* START is the run's, or UNKNOWN. The caller frees the result. */
struct metrics *metrics_new(int64_t start);
/* A line that is not complete is left for the next look. */
void metrics_read(struct metrics *metrics, const struct log_part *part);
/* Ends a look: sorts them, and drops what need not be kept. */
void metrics_finish(struct metrics *metrics);

#endif
