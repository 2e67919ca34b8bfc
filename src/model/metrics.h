/* The named numbers in a job's log, such as a loss or an energy, and how far the log has been read for them.
 * A struct metrics owns all that it points to. */
#ifndef SJTOP_MODEL_METRICS_H
#define SJTOP_MODEL_METRICS_H

#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { METRIC_NAME = 32, LOG_STREAMS = 2 };

/* What a point's step counts. With AXIS_LOG there is no such count, and only its place in the log is known.
 */
enum metric_axis { AXIS_LOG, AXIS_STEP, AXIS_EPOCH };

struct metric_point {
    double value;  /* may be NaN or infinite */
    double step;   /* along the metric's axis */
    float seconds; /* since the run began, or NAN */
    float offset;  /* in the log, roughly */
};

struct metric {
    char name[METRIC_NAME];
    struct metric_point last;
    double min, max;  /* of the finite values; NAN without any */
    double bad_since; /* the epoch or step of the first of the bad values, or NAN */
    int64_t count;
    VEC(struct metric_point) points; /* thinned; the last is always there, unless none are kept */
    float gap;                       /* the bytes of log between points */
    uint8_t bad_count;               /* of the last values in a row that are not finite, up to 255 */
    uint8_t axis, bad_axis;          /* each an enum metric_axis */
    uint8_t stream;                  /* 0 for stdout */
    uint8_t rank;                    /* the higher, the likelier that people look for it */
    int8_t direction;                /* -1 where its name shows that less is better, 1 for more, else 0 */
    bool can_diverge;                /* it is a loss or an energy */
    bool is_stamped;                 /* its times are the log's own, and no estimates */
    bool is_counted, has_fraction;   /* it was seen beside a step or an epoch; it was not always whole */
};

struct metric_stream {
    int64_t start;         /* of the run's bytes in the file */
    int64_t offset, mtime; /* how far it was read, and when that much had been written */
    char *header;          /* of the table that it is in, or NULL */
    char *words;           /* the last line, if it may turn out to be a header; or NULL */
    char *heading;         /* the last line that began an epoch, or NULL */
    double epoch, step;    /* the last that it named, or NAN */
    double first_epoch;    /* 0 or 1 */
    double seconds;        /* by the clock times in its lines, or NAN */
    int32_t time_of_day;   /* the last of those */
};

struct metrics {
    VEC_OF(struct metric); /* the main one first */
    size_t shown;          /* the first so many are metrics; the others may turn out to be */
    int64_t start;         /* of the run */
    char *parameters;      /* "name=value" between spaces, from before the first result; or NULL */
    struct metric_stream streams[LOG_STREAMS];
    bool is_detailed; /* every metric has its points, and many */
    bool is_sampled;  /* parts of the log were passed over */
    bool wants_parameters;
};

/* These take NULL. */
struct metrics *metrics_copy(const struct metrics *metrics);
void metrics_free(struct metrics *metrics);
const struct metric *metrics_find(const struct metrics *metrics, const char *name);
/* Whether it is likely to be a result, and so worth showing unasked. */
bool metric_is_notable(const struct metric *metric);
/* The main loss or energy that was finite, and has stayed NaN or infinite; or NULL. */
const struct metric *metrics_diverged(const struct metrics *metrics);

#endif
