#include "judge/metrics/metric_reader.h"

#include "judge/log_pairs.h"
#include "judge/metrics/metric_name.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

enum {
    MAX_LINE = 4000,
    MAX_NAMES = 96, /* while reading */
    MAX_SHOWN = 32,
    MAX_UNSHOWN = 4,
    MAX_PARAMETER_BYTES = 1500,
    MAX_HEADING = 100,
    BRIEF_CURVES = 2,
    BRIEF_POINTS = 32,
    DETAILED_POINTS = 1024,
};

/* Where the line that is being read stands. */
struct reader {
    struct metrics *metrics;
    const struct log_part *part;
    struct metric_stream *stream;
    struct log_pairs pairs;
    struct metric_point point;
    double along[AXIS_EPOCH + 1]; /* on each axis, or NAN */
    enum metric_axis axis;        /* the best of them */
    bool is_counted, is_stamped;
};

struct metrics *metrics_new(int64_t start)
{
    struct metrics *metrics = xcalloc(1, sizeof *metrics);
    metrics->start = start;
    for (size_t i = 0; i < LOG_STREAMS; i++)
        metrics->streams[i] = (struct metric_stream){
            .mtime = start, .epoch = NAN, .step = NAN, .first_epoch = 1, .seconds = NAN};
    return metrics;
}

/* A setting is printed once, or once by each rank. */
static bool is_metric(const struct metric *metric)
{
    bool varies = metric->max > metric->min;
    if (metric->rank && (metric->has_fraction || metric->is_counted))
        return !isnan(metric->min) || metric->is_counted;
    return metric->count > 1 &&
           (metric->is_counted || (varies && (metric->has_fraction || metric->count > 2)));
}

static struct metric *metric_named(const struct reader *reader, const char *name, bool may_be_unknown)
{
    struct metrics *metrics = reader->metrics;
    VEC_EACH (metric, metrics)
        if (*metric->name == *name && metric->stream == reader->part->stream &&
            strcmp(metric->name, name) == 0)
            return metric->rank || may_be_unknown ? metric : NULL;
    struct metric fresh = {
        .min = NAN, .max = NAN, .axis = (uint8_t)reader->axis, .stream = (uint8_t)reader->part->stream};
    str_copy(fresh.name, sizeof fresh.name, name);
    metric_judge_name(&fresh);
    if (!fresh.rank && (!may_be_unknown || name_is_incidental(name)))
        return NULL;
    for (size_t i = 0; i < metrics->len && metrics->len == MAX_NAMES; i++) {
        if (!is_metric(&metrics->at[i]) || (fresh.rank && !metrics->at[i].rank)) {
            VEC_FREE(&metrics->at[i].points);
            VEC_REMOVE(metrics, i);
        }
    }
    if (metrics->len == MAX_NAMES)
        return NULL;
    VEC_PUSH(metrics, fresh);
    return &metrics->at[metrics->len - 1];
}

/* The points stay evenly spread over the log, whether it was read through or sampled. */
static void add_point(struct metric *metric, size_t most)
{
    struct metric_point *at = metric->points.at;
    size_t len = metric->points.len;
    if (len > 1 && at[len - 1].offset - at[len - 2].offset < metric->gap) {
        len--;
    } else if (len >= most) {
        metric->gap = fmaxf((at[len - 1].offset - at[0].offset) * 1.5F / (float)most, 1);
        size_t kept = 1;
        for (size_t i = 1; i < len; i++)
            if (at[i].offset - at[kept - 1].offset >= metric->gap)
                at[kept++] = at[i];
        len = kept;
    }
    metric->points.len = len;
    VEC_PUSH(&metric->points, metric->last);
}

static void add_value(const struct reader *reader, struct metric *metric, double value, bool is_whole)
{
    struct metric_point point = reader->point;
    point.value = value;
    point.step = reader->along[metric->axis];
    /* A bar that is drawn again, or another rank, says nothing new. */
    bool is_same = value == metric->last.value || (isnan(value) && isnan(metric->last.value));
    if (metric->count && is_same && reader->is_counted && point.step == metric->last.step)
        return;
    if (metric->axis == AXIS_EPOCH && metric->count && point.step >= metric->last.step - 1)
        point.step = fmax(point.step, metric->last.step);
    if (isnan(point.step) || (metric->count && point.step < 0.9 * metric->last.step))
        metric->axis = AXIS_LOG;
    if (isfinite(value)) {
        metric->min = fmin(metric->min, value);
        metric->max = fmax(metric->max, value);
        metric->bad_count = 0;
    } else if (!metric->bad_count++) {
        metric->bad_axis =
            (uint8_t)(reader->axis == AXIS_EPOCH || metric->axis == AXIS_STEP ? reader->axis : AXIS_LOG);
        metric->bad_since = metric->bad_axis == AXIS_EPOCH ? reader->stream->epoch : point.step;
    }
    metric->bad_count = MIN_OF(metric->bad_count, UINT8_MAX - 1);
    reader->metrics->wants_parameters &= !reader->is_counted;
    metric->count++;
    metric->last = point;
    metric->is_counted |= reader->is_counted;
    metric->has_fraction |= !is_whole;
    metric->is_stamped = reader->is_stamped;
    add_point(metric, reader->metrics->is_detailed ? DETAILED_POINTS : BRIEF_POINTS);
}

/* Sets the line's place from the counts in it, or else from those before it. */
static void take_counts(struct reader *reader, const struct log_pair *epoch, const struct log_pair *step,
                        double share)
{
    struct metric_stream *stream = reader->stream;
    if (epoch) {
        stream->first_epoch = fmin(stream->first_epoch, epoch->is_whole ? epoch->value : 1);
        stream->step = epoch->value == stream->epoch ? stream->step : NAN;
        stream->epoch = epoch->value;
    }
    stream->step = step ? step->value : isnan(share) ? stream->step : reader->pairs.done;
    bool adds_share = !isnan(share) && stream->epoch == floor(stream->epoch) && (!epoch || epoch->is_whole);
    reader->along[AXIS_STEP] = stream->step;
    reader->along[AXIS_EPOCH] = adds_share ? stream->epoch - stream->first_epoch + share : stream->epoch;
    reader->axis = !isnan(stream->epoch) && (!step || adds_share) ? AXIS_EPOCH
                   : isnan(stream->step)                          ? AXIS_LOG
                                                                  : AXIS_STEP;
    reader->is_counted = epoch || step || !isnan(share);
}

/* A logger's HH:MM:SS comes before anything else with a colon in it. */
static void take_time(struct reader *reader, const char *line, int64_t offset)
{
    const struct log_part *part = reader->part;
    struct metric_stream *stream = reader->stream;
    double share = (double)(offset - part->from) / (double)MAX_OF(part->size - part->from, 1);
    double guess =
        reader->metrics->start > 0 && part->mtime >= stream->mtime
            ? (double)(stream->mtime - reader->metrics->start) + share * (double)(part->mtime - stream->mtime)
            : NAN;
    const char *colon = memchr(line, ':', strnlen(line, 32));
    char clock[9] = "";
    if (colon && colon >= line + 2)
        str_copy(clock, sizeof clock, colon - 2);
    double seconds = strlen(clock) == 8 && clock[5] == ':' && !memchr(line, '|', (size_t)(colon - line))
                         ? parse_clock(clock)
                         : NAN;
    if ((reader->is_stamped = seconds < DAY)) {
        double passed = seconds - stream->time_of_day;
        stream->seconds = isnan(stream->seconds) ? 0 : stream->seconds + passed + (passed < -HOUR ? DAY : 0);
        stream->time_of_day = (int32_t)seconds;
    }
    reader->point = (struct metric_point){.seconds = (float)(reader->is_stamped ? stream->seconds : guess),
                                          .offset = (float)offset};
}

static size_t split_cells(char *line, char **cells)
{
    size_t count = 0;
    char *rest = NULL;
    for (char *cell = strtok_r(line, " \t|,#", &rest); cell && count < MAX_PAIRS;
         cell = strtok_r(NULL, " \t|,", &rest))
        cells[count++] = cell;
    return count;
}

static bool read_row(struct reader *reader, const char *line)
{
    char header[MAX_LINE + 1];
    char row[MAX_LINE + 1];
    char *names[MAX_PAIRS];
    char *cells[MAX_PAIRS];
    struct log_pair *at = reader->pairs.at;
    const struct log_pair *counters[COUNTER_EPOCH + 1] = {0};
    str_copy(header, sizeof header, reader->stream->header);
    str_copy(row, sizeof row, line);
    size_t count = split_cells(header, names);
    size_t numbers = 0;
    if (count < 2 || split_cells(row, cells) != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        at[i].is_number = log_number(cells[i], &at[i].value) > 0;
        at[i].is_whole = !strpbrk(cells[i], ".eEnN");
        at[i].counter = at[i].is_number && fabs(at[i].value) < 1e15 ? counter_named(names[i]) : COUNTER_NONE;
        counters[at[i].counter] = &at[i];
        numbers += at[i].is_number;
    }
    if (3 * numbers < 2 * count)
        return false;
    take_counts(reader, counters[COUNTER_EPOCH], counters[COUNTER_STEP], NAN);
    for (size_t i = 0; i < count; i++) {
        struct metric *metric = at[i].is_number && !at[i].counter && strlen(names[i]) < METRIC_NAME
                                    ? metric_named(reader, names[i], true)
                                    : NULL;
        if (metric)
            add_value(reader, metric, at[i].value, at[i].is_whole);
    }
    return true;
}

/* A header is a line of words that a row of as many numbers follows. A warning among the rows ends no table.
 */
static bool read_table(struct reader *reader, const char *line)
{
    struct metric_stream *stream = reader->stream;
    const char *first = line + strspn(line, " \t|#+-=");
    double value;
    if (!log_number(first, &value) && *first != '.') {
        if (*first) {
            free(stream->words);
            stream->words = isalpha((unsigned char)*first) && !strpbrk(first, ":=") ? xstrdup(line) : NULL;
        }
        return false;
    }
    char *before = stream->header;
    stream->header = stream->words;
    stream->words = NULL;
    if (stream->header && read_row(reader, line)) {
        free(before);
        return true;
    }
    free(stream->header);
    stream->header = before;
    return before && read_row(reader, line);
}

static void add_parameter(struct metrics *metrics, const struct log_pair *pair)
{
    size_t len = strlen(str_or(metrics->parameters, ""));
    if (pair->is_loose || pair->counter || len > MAX_PARAMETER_BYTES || pair->len > 40 ||
        strchr(pair->name, ' ') || name_is_incidental(pair->name))
        return;
    char *item = xasprintf(" %s=", pair->name);
    if (!strstr(str_or(metrics->parameters, ""), item)) {
        char *all = xasprintf("%s%s%.*s", str_or(metrics->parameters, ""), item, pair->len, pair->text);
        free(metrics->parameters);
        metrics->parameters = all;
    }
    free(item);
}

static void read_pairs(struct reader *reader, const char *line)
{
    const struct log_pairs *pairs = &reader->pairs;
    log_pairs_read(&reader->pairs, line);
    if (pairs->epoch && isnan(pairs->total) && pairs->len == 1) {
        free(reader->stream->heading);
        reader->stream->heading = xstrndup(line, MAX_HEADING);
    }
    /* A bar with no values may be any loop's. */
    if (!pairs->len)
        return;
    take_counts(reader, pairs->epoch, pairs->step, pairs->done / pairs->total);
    for (const struct log_pair *pair = pairs->at; pair < pairs->at + pairs->len; pair++) {
        if (reader->metrics->wants_parameters && !reader->is_counted)
            add_parameter(reader->metrics, pair);
        /* Any word can stand before a number, so that form needs more to go by. */
        bool has_count = pairs->epoch || pairs->step;
        if (!pair->is_number || pair->counter || !isnan(pair->total) ||
            (pair->is_loose && pair->is_whole && !has_count))
            continue;
        struct metric *metric =
            metric_named(reader, pair->name, !pair->is_loose || (has_count && !pair->is_whole));
        if (metric)
            add_value(reader, metric, pair->value, pair->is_whole);
    }
}

/* Copies it without escape codes and control characters. */
static void clean_line(char *line, const char *at, const char *end)
{
    char *to = line;
    for (; at < end && to < line + MAX_LINE; at++) {
        if (*at == '\033' && at + 1 < end && at[1] == '[')
            for (at += 2; at < end - 1 && *at < '@';)
                at++;
        else if ((unsigned char)*at >= ' ' || *at == '\t')
            *to++ = *at;
    }
    *to = '\0';
}

void metrics_read(struct metrics *metrics, const struct log_part *part)
{
    struct metric_stream *stream = &metrics->streams[part->stream];
    struct reader reader = {.metrics = metrics, .part = part, .stream = stream};
    const char *end = part->bytes + part->len;
    char line[MAX_LINE + 1];
    bool is_cut = part->offset > stream->offset;
    if (is_cut) {
        metrics->is_sampled = true;
        stream->epoch = stream->step = NAN;
        free(stream->words);
        stream->words = NULL;
    }
    for (const char *at = part->bytes, *stop; at < end; at = stop + 1, is_cut = false) {
        for (stop = at; stop < end && *stop != '\n' && *stop != '\r';)
            stop++;
        int64_t offset = part->offset + (stop - part->bytes);
        /* A bar has no newline. A buffer that was written when full ends anywhere, even within a number. */
        if (stop == end && stop - at <= MAX_LINE &&
            (offset < part->size || (end[-1] != ']' && (!part->is_last || offset % 4096 == 0))))
            break;
        stream->offset = offset + (stop < end);
        clean_line(line, at, is_cut ? at : stop);
        if (!*line)
            continue;
        take_time(&reader, line, offset);
        if (!read_table(&reader, line))
            read_pairs(&reader, line);
    }
}

static int order_of(const struct metric *metric)
{
    return 4 * metric->rank + 2 * metric_is_notable(metric) + (metric->max > metric->min);
}

/* A name that both streams have is taken from the one that has it more often. */
static bool is_shown(const struct metrics *metrics, const struct metric *metric)
{
    VEC_EACH (other, metrics)
        if (other->stream != metric->stream && str_eq(other->name, metric->name) &&
            other->count + metric->stream > metric->count)
            return false;
    return is_metric(metric);
}

void metrics_finish(struct metrics *metrics)
{
    bool shows[MAX_NAMES];
    for (size_t i = 0; i < metrics->len; i++)
        shows[i] = is_shown(metrics, &metrics->at[i]);
    metrics->shown = 0;
    for (size_t i = 0; i < metrics->len; i++) {
        struct metric metric = metrics->at[i];
        size_t to = shows[i] ? metrics->shown++ : i;
        while (shows[i] && to && order_of(&metric) > order_of(&metrics->at[to - 1]))
            to--;
        memmove(metrics->at + to + 1, metrics->at + to, (i - to) * sizeof metric);
        metrics->at[to] = metric;
    }
    /* The second is best of another kind, such as an accuracy beside a loss. */
    for (size_t i = 2; i < metrics->shown && metrics->at[1].can_diverge; i++) {
        struct metric metric = metrics->at[i];
        if (metric.rank && !metric.can_diverge) {
            memmove(metrics->at + 2, metrics->at + 1, (i - 1) * sizeof metric);
            metrics->at[1] = metric;
        }
    }
    size_t shown = MIN_OF(metrics->shown, (size_t)MAX_SHOWN);
    while (metrics->len > shown + MAX_UNSHOWN) {
        VEC_FREE(&metrics->at[shown].points);
        VEC_REMOVE(metrics, shown);
    }
    metrics->shown = shown;
    for (size_t i = BRIEF_CURVES; i < shown && !metrics->is_detailed; i++)
        if (&metrics->at[i] != metrics_diverged(metrics) &&
            !(metrics->at[i].can_diverge && i == BRIEF_CURVES))
            VEC_FREE(&metrics->at[i].points);
}
