#include "wire/snapshot.h"

#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/sample.h"

#include <ctype.h>

enum { WORD = 128, SENTENCE = 1024 };

/* The records as the file has them. Fractions are exact, since a rounded one can draw another bar. */

struct head {
    char id[WORD], cluster[WORD], name[SENTENCE], user[WORD], account[WORD], partition[WORD], state[WORD];
    char tres[SENTENCE], reason[SENTENCE];
    char *nodes;
    int64_t start, elapsed_s, limit_s, cpus, node_count, gpus, mem_bytes, sampled_at, source, mem_used_bytes;
    int64_t now, interval_ms, output_at;
    double cpu_pct;
    double exact_now, exact_output_at; /* may be missing */
};

struct saved_finding {
    char code[WORD], brief[WORD], message[SENTENCE];
    int64_t severity;
};

struct saved_step {
    char id[WORD], name[WORD], nodes[SENTENCE];
    double cpu_s;
    int64_t mem_bytes;
};

struct saved_core {
    int64_t index;
    double mean, variance, recent;
};

static const struct field head_fields[] = {
    FIELD("id", CHARS, head, id),
    FIELD("cluster", CHARS, head, cluster),
    FIELD("name", CHARS, head, name),
    FIELD("user", CHARS, head, user),
    FIELD("account", CHARS, head, account),
    FIELD("partition", CHARS, head, partition),
    FIELD("state", CHARS, head, state),
    FIELD("tres", CHARS, head, tres),
    FIELD("reason", CHARS, head, reason),
    FIELD("nodes", STRING, head, nodes),
    FIELD("start", COUNT, head, start),
    FIELD("elapsed", COUNT, head, elapsed_s),
    FIELD("limit", COUNT, head, limit_s),
    FIELD("cpus", COUNT, head, cpus),
    FIELD("count", COUNT, head, node_count),
    FIELD("gpus", COUNT, head, gpus),
    FIELD("mem", COUNT, head, mem_bytes),
    FIELD("sampled", COUNT, head, sampled_at),
    FIELD("source", COUNT, head, source),
    FIELD("used", COUNT, head, mem_used_bytes),
    FIELD("now", COUNT, head, now),
    FIELD("interval", COUNT, head, interval_ms),
    FIELD("output", COUNT, head, output_at),
    FIELD("cpu", EXACT, head, cpu_pct),
    FIELD("at", EXACT, head, exact_now),
    FIELD("wrote", EXACT, head, exact_output_at),
    {0},
};

static const struct field finding_fields[] = {
    FIELD("code", CHARS, saved_finding, code),
    FIELD("severity", COUNT, saved_finding, severity),
    FIELD("brief", CHARS, saved_finding, brief),
    FIELD("message", CHARS, saved_finding, message),
    {0},
};

static const struct field step_fields[] = {
    FIELD("id", CHARS, saved_step, id),         FIELD("name", CHARS, saved_step, name),
    FIELD("nodes", CHARS, saved_step, nodes),   FIELD("cpu", EXACT, saved_step, cpu_s),
    FIELD("mem", COUNT, saved_step, mem_bytes), {0},
};

static const struct field point_fields[] = {
    FIELD("at", EXACT, series_point, at),       FIELD("span", EXACT, series_point, span_s),
    FIELD("cpu", EXACT, series_point, cpu_pct), FIELD("mem", EXACT, series_point, mem_pct),
    FIELD("gpu", EXACT, series_point, gpu_pct), {0},
};

static const struct field node_fields[] = {
    FIELD("seen", EXACT, node_series, seen_at),           FIELD("watched", EXACT, node_series, watched_s),
    FIELD("busy", EXACT, node_series, recent.cpus_busy),  FIELD("run", EXACT, node_series, recent.running),
    FIELD("blocked", EXACT, node_series, recent.blocked), FIELD("limit", COUNT, node_series, mem_limit_bytes),
    FIELD("peak", COUNT, node_series, mem_peak_bytes),    FIELD("load", EXACT, node_series, load),
    FIELD("cpus", COUNT, node_series, all_cpus),          {0},
};

static const struct field core_fields[] = {
    FIELD("index", COUNT, saved_core, index),
    FIELD("mean", EXACT, saved_core, mean),
    FIELD("variance", EXACT, saved_core, variance),
    FIELD("recent", EXACT, saved_core, recent),
    {0},
};

#define COPY(into, text) str_copy(into, sizeof(into), text)

static void write_head(struct buf *out, const struct live_snapshot *live)
{
    const struct job *job = live->job;
    struct head head = {.nodes = xstrdup(str_or(job->nodes, "")),
                        .start = job->start,
                        .elapsed_s = job->elapsed_s,
                        .limit_s = job->limit_s == UNLIMITED ? UNKNOWN : job->limit_s,
                        .cpus = job->cpus,
                        .node_count = job->node_count,
                        .gpus = job->gpus,
                        .mem_bytes = job->mem_alloc_bytes,
                        .sampled_at = job->sampled_at,
                        .source = live->source,
                        .mem_used_bytes = live->mem_used_bytes,
                        .now = (int64_t)live->now,
                        .interval_ms = llround(live->series->interval_s * 1000),
                        .output_at = (int64_t)live->series->output.last_at,
                        .cpu_pct = live->cpu_pct,
                        .exact_now = live->now,
                        .exact_output_at = live->series->output.last_at};
    COPY(head.id, job->id);
    COPY(head.cluster, job->cluster);
    COPY(head.name, job->name);
    COPY(head.user, job->user);
    COPY(head.account, job->account);
    COPY(head.partition, job->partition);
    COPY(head.state, state_name(job->state));
    COPY(head.tres, job->tres);
    COPY(head.reason, live->reason);
    line_write(out, "-", 'j', head_fields, &head);
    free(head.nodes);
}

void snapshot_write(struct buf *out, const struct live_snapshot *live)
{
    buf_printf(out, SNAPSHOT_HEADING "%d\n", SNAPSHOT_VERSION);
    write_head(out, live);
    VEC_EACH (finding, live->findings) {
        struct saved_finding saved = {.severity = finding->severity};
        COPY(saved.code, finding->code);
        COPY(saved.brief, finding->brief);
        COPY(saved.message, finding->message);
        line_write(out, "-", 'f', finding_fields, &saved);
    }
    VEC_EACH (step, &live->job->steps) {
        struct saved_step saved = {.cpu_s = step->tres_cpu_s, .mem_bytes = step->mem_total_bytes};
        COPY(saved.id, step->id);
        COPY(saved.name, step->name);
        COPY(saved.nodes, step->nodes);
        if (step->sampled && state_phase(step->state) != PHASE_ENDED)
            line_write(out, "-", 's', step_fields, &saved);
    }
    VEC_EACH (point, &live->series->points)
        line_write(out, "-", 'p', point_fields, point);
    VEC_EACH (node, &live->series->nodes) {
        if (node->seen_at > 0)
            sample_write(out, &node->last);
        line_write(out, node->name, 'n', node_fields, node);
        for (size_t i = 0; i < node->cores.len; i++) {
            const struct core_stats *stats = &node->cores.at[i];
            line_write(out, node->name, 'c', core_fields,
                       &(struct saved_core){(int64_t)i, stats->mean, stats->variance, stats->recent});
        }
    }
    line_end(out, line_begin(out, "-", 'z'));
}

struct reading {
    struct snapshot *snapshot;
    bool ended, damaged;
};

static const char *keep(struct snapshot *snapshot, const char *text)
{
    strings_add(&snapshot->texts, text);
    return snapshot->texts.at[snapshot->texts.len - 1];
}

static void read_head(struct snapshot *snapshot, const struct checked_line *line)
{
    struct head head = {.cpu_pct = NAN};
    for (const struct field *field = head_fields; field->key; field++)
        if (field->type == FIELD_COUNT)
            *(int64_t *)((char *)&head + field->offset) = UNKNOWN;
    line_read(line, head_fields, &head);
    struct job *job = snapshot->job = job_new(head.id);
    if (job) {
        intern_set(&job->cluster, head.cluster);
        intern_set(&job->name, head.name);
        intern_set(&job->user, head.user);
        intern_set(&job->account, head.account);
        intern_set(&job->partition, head.partition);
        intern_set(&job->tres, head.tres);
        intern_set(&job->nodes, head.nodes);
        job->state = state_parse(head.state);
        job->start = head.start;
        job->elapsed_s = head.elapsed_s;
        job->limit_s = head.limit_s;
        job->cpus = (int32_t)MIN_OF(head.cpus, INT32_MAX);
        job->node_count = (int32_t)MIN_OF(head.node_count, INT32_MAX);
        job->gpus = (int32_t)MIN_OF(head.gpus, INT32_MAX);
        job->mem_alloc_bytes = head.mem_bytes;
        job->sampled_at = head.sampled_at;
        live_series_init(&snapshot->series, job);
        snapshot->series.interval_s = snapshot->series.smoothing_s =
            (double)MAX_OF(head.interval_ms, 1) / 1000;
        live_series_note_output(&snapshot->series, fmax(head.exact_output_at, (double)head.output_at));
        snapshot->live =
            (struct live_snapshot){.job = job,
                                   .series = &snapshot->series,
                                   .findings = &snapshot->findings,
                                   .source = (enum live_source)MIN_OF(MAX_OF(head.source, 0), FROM_NODES),
                                   .reason = *head.reason ? keep(snapshot, head.reason) : NULL,
                                   .now = fmax(head.exact_now, (double)head.now),
                                   .cpu_pct = head.cpu_pct,
                                   .mem_used_bytes = head.mem_used_bytes};
    }
    free(head.nodes);
}

static void read_finding(struct snapshot *snapshot, const struct checked_line *line)
{
    struct saved_finding saved = {0};
    line_read(line, finding_fields, &saved);
    enum severity severity = (enum severity)MIN_OF(MAX_OF(saved.severity, SEVERITY_INFO), SEVERITY_CRITICAL);
    finding_set_brief(
        findings_add(&snapshot->findings, keep(snapshot, saved.code), severity, "%s", saved.message), "%s",
        saved.brief);
}

static void read_step(struct job *job, const struct checked_line *line)
{
    struct saved_step saved = {.cpu_s = NAN, .mem_bytes = UNKNOWN};
    line_read(line, step_fields, &saved);
    struct step *step = steps_add(&job->steps, str_or(saved.id, "?"));
    intern_set(&step->name, saved.name);
    intern_set(&step->nodes, saved.nodes);
    step->state = STATE_RUNNING;
    step->sampled = true;
    step->tres_cpu_s = saved.cpu_s;
    step->mem_total_bytes = saved.mem_bytes;
}

static void read_record(struct snapshot *snapshot, const struct checked_line *line)
{
    struct live_series *series = &snapshot->series;
    struct node_series *node = map_get(&series->by_name, line->name);
    if (line->kind == 'f') {
        read_finding(snapshot, line);
    } else if (line->kind == 's') {
        read_step(snapshot->job, line);
    } else if (line->kind == 'p') {
        struct series_point point = {NAN, NAN, NAN, NAN, NAN};
        line_read(line, point_fields, &point);
        if (point.span_s > 0 &&
            point.at > (series->points.len ? series->points.at[series->points.len - 1].at : 0))
            live_series_add_point(series, point);
    } else if (line->kind == 'n' && node) {
        line_read(line, node_fields, node);
        node->watched_s = fmax(node->watched_s, 0);
        node->seen_at = fmax(node->seen_at, 0);
    } else if (line->kind == 'c' && node) {
        struct saved_core saved = {0};
        line_read(line, core_fields, &saved);
        if (saved.index >= 0 && (size_t)saved.index < node->cores.len)
            node->cores.at[saved.index] =
                (struct core_stats){(float)saved.mean, (float)saved.variance, (float)saved.recent};
    }
}

static void take_line(void *context, const char *text, const struct checked_line *line)
{
    struct reading *reading = context;
    if (!line)
        reading->damaged |= strchr(text, '@') != NULL;
    else if (line->kind == 'j' && !reading->snapshot->job)
        read_head(reading->snapshot, line);
    else if (line->kind == 'z')
        reading->ended = true;
    else if (reading->snapshot->job)
        read_record(reading->snapshot, line);
}

static void take_sample(void *context, const struct sample *sample)
{
    struct snapshot *snapshot = ((struct reading *)context)->snapshot;
    live_series_add(&snapshot->series, sample, snapshot->live.now);
}

const char *snapshot_after_heading(const char *text)
{
    text = str_after_bom(text);
    while (isspace((unsigned char)*text))
        text++;
    return str_starts(text, SNAPSHOT_HEADING) ? text + strlen(SNAPSHOT_HEADING) : NULL;
}

const char *snapshot_read(struct snapshot *snapshot, const struct buf *file)
{
    *snapshot = (struct snapshot){0};
    const char *rest = snapshot_after_heading(buf_str(file));
    if (!rest)
        return _("This is not a snapshot from sjtop live --save.");
    if (strtol(rest, NULL, 10) > SNAPSHOT_VERSION)
        return _("A newer sjtop saved this snapshot. Upgrade to open it.");
    struct reading reading = {.snapshot = snapshot};
    struct sample_reader *reader = sample_reader_new(take_sample, take_line, &reading);
    sample_reader_allow_long_lines(reader, (size_t)MIB);
    sample_reader_feed(reader, rest, file->len - (size_t)(rest - file->data));
    sample_reader_feed(reader, "\n", 1);
    sample_reader_free(reader);
    if (!snapshot->job || !reading.ended || reading.damaged)
        return _("The snapshot is cut short or damaged. Ask for it again, as an attachment.");
    return NULL;
}

void snapshot_free(struct snapshot *snapshot)
{
    job_free(snapshot->job);
    live_series_free(&snapshot->series);
    findings_free(&snapshot->findings);
    strings_free(&snapshot->texts);
}
