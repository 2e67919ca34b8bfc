/* Reads a job file, which may come from anyone: it gives data, and names nothing that is then opened or run.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "source/saved/job_file_lines.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"
#include "wire/plain_lines.h"
#include "wire/snapshot.h"

/* Far beyond any real time, and low enough for a product with a count of CPUs. */
#define LATEST ((int64_t)1 << 34)

struct reader {
    struct job_file *file;
    struct job *job; /* the last that was opened */
    struct buf script, archived_script;
    struct excerpt_file *log;
    bool in_live, ended, damaged;
};

static void bound(int64_t *seconds)
{
    *seconds = *seconds > LATEST && *seconds != UNLIMITED ? UNKNOWN : *seconds;
}

/* Gives a cause all that its users rely on. */
static void repair_cause(struct cause *cause)
{
    char **const texts[] = {&cause->brief, &cause->group, &cause->message, &cause->remedy};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? *texts[i] : xstrdup("");
    if (!cause->summary) /* it is not saved */
        cause->summary = xstrdup(cause->message);
    bool has_main = false;
    VEC_EACH (evidence, &cause->evidence) {
        evidence->file = evidence->file ? evidence->file : xstrdup("-");
        evidence->text = evidence->text ? evidence->text : xstrdup("");
        evidence->is_main =
            !has_main && (evidence->is_main || evidence + 1 == cause->evidence.at + cause->evidence.len);
        has_main |= evidence->is_main;
    }
    cause->script_line = cause->script_text ? MAX_OF(cause->script_line, 0) : 0;
}

static void repair_log(struct excerpt_file *log)
{
    log->size = (int64_t)(log->head.len + (log->tail.len ? strlen(EXCERPT_GAP) + log->tail.len : 0));
    bound(&log->mtime);
}

static void close_job(struct reader *reader)
{
    struct job *job = reader->job;
    if (job) {
        int64_t *const times[] = {&job->submit,    &job->eligible, &job->start,     &job->end,
                                  &job->elapsed_s, &job->limit_s,  &job->sampled_at};
        for (size_t i = 0; i < COUNT_OF(times); i++)
            bound(times[i]);
        VEC_EACH (step, &job->steps) {
            bound(&step->start);
            bound(&step->end);
            bound(&step->elapsed_s);
        }
        if (reader->script.len)
            intern_set(&job->script, reader->script.data);
        if (reader->archived_script.len && !job->archived) {
            job->archived = xcalloc(1, sizeof *job->archived);
            job->archived->script = intern(reader->archived_script.data);
        }
        if (!job->script_path && job->script)
            intern_set(&job->script_path, "-");
        if (job->log && job->log->cause)
            repair_cause(job->log->cause);
        if (job_saved_files(job)) {
            repair_log(&job->detail->saved->logs.out);
            repair_log(&job->detail->saved->logs.err);
        }
    }
    buf_free(&reader->script);
    buf_free(&reader->archived_script);
    reader->job = NULL;
    reader->log = NULL;
}

static void open_job(struct reader *reader, const struct checked_line *line)
{
    struct opening opening = {0};
    const struct job *before = reader->job;
    close_job(reader);
    line_read(line, saved_opening_fields, &opening);
    size_t list = 0;
    while (list < COUNT_OF(job_list_names) && !str_eq(job_list_names[list], line->name))
        list++;
    struct job *job = opening.id && list < COUNT_OF(job_list_names) ? job_new(opening.id) : NULL;
    if (job) {
        job->state = state_parse(str_or(opening.state, ""));
        job->raw_id = opening.raw_id > 0 && opening.raw_id <= UINT32_MAX ? (uint32_t)opening.raw_id : 0;
        job->extra_cpu_s = (float)MAX_OF(opening.extra_cpu_s, 0);
        job->extra_byte_s = (float)MAX_OF(opening.extra_mib_s, 0) * MIB;
        job->limit_s = opening.unlimited ? UNLIMITED : UNKNOWN;
        intern_set(&job->script, opening.same_script && before ? before->script : NULL);
        job->archived = opening.same_archived && before ? archived_share(before->archived) : NULL;
        if (list)
            jobs_add(job_file_queue_list(&reader->file->queue_info, list), job);
        else
            job_file_add(reader->file, job);
    }
    reader->job = job;
    free(opening.id);
    free(opening.state);
}

static void read_record(struct job *job, const struct checked_line *line)
{
    bool unlimited = job->limit_s == UNLIMITED;
    if (strstr(line->words, " log_skipped=1")) /* as version 1 says it */
        job->files = FACT_SKIPPED;
    line_read(line, saved_record_fields, job);
    job->limit_s = unlimited ? UNLIMITED : job->limit_s;
}

static void open_step(struct job *job, const struct checked_line *line)
{
    struct opening opening = {0};
    line_read(line, saved_opening_fields, &opening);
    steps_add(&job->steps, str_or(opening.id, "?"))->state = state_parse(str_or(opening.state, ""));
    free(opening.id);
    free(opening.state);
}

static void read_step_node(struct step *step, const struct checked_line *line)
{
    struct step_node node = {NULL, UNKNOWN, NAN, NAN, NAN, UNKNOWN};
    line_read(line, saved_step_node_fields, &node);
    if (node.name)
        VEC_PUSH(&step->by_node, node);
}

static void open_cause(struct log_verdict *log, const struct checked_line *line)
{
    struct cause_names names = {0};
    line_read(line, saved_cause_names_fields, &names);
    cause_free(log->cause);
    log->cause = xcalloc(1, sizeof *log->cause);
    log->cause->code = CAUSE_PROGRAM_ERROR;
    for (enum cause_code code = 0; code < CAUSE_COUNT; code++)
        log->cause->code = str_eq(cause_code_name(code), names.code) ? code : log->cause->code;
    for (enum cause_side side = SIDE_UNKNOWN; side <= SIDE_SITE; side++)
        log->cause->side = str_eq(cause_side_name(side), names.side) ? side : log->cause->side;
    free(names.code);
    free(names.side);
}

static void read_verdict_line(struct log_verdict *log, const struct checked_line *line)
{
    if (line->kind == LINE_VERDICT) {
        line_read(line, saved_verdict_fields, log);
        bound(&log->read_at);
        bound(&log->written_at);
    } else if (line->kind == LINE_CAUSE_HEAD) {
        open_cause(log, line);
    } else if (line->kind == LINE_CAUSE && log->cause) {
        line_read(line, saved_cause_fields, log->cause);
    } else if (line->kind == LINE_EVIDENCE && log->cause) {
        VEC_PUSH(&log->cause->evidence, (struct evidence){.line = UNKNOWN});
        line_read(line, saved_evidence_fields, &log->cause->evidence.at[log->cause->evidence.len - 1]);
    } else if (line->kind == LINE_PROGRESS && !log->progress) {
        log->progress = xcalloc(1, sizeof *log->progress);
        log->progress->latest =
            (struct job_progress){.pct = NAN, .remaining_s = UNKNOWN, .line_age_s = UNKNOWN};
        line_read(line, saved_progress_fields, &log->progress->latest);
        bound(&log->progress->latest.remaining_s);
    }
}

static void open_log(struct reader *reader, struct saved_files *files, const struct checked_line *line)
{
    struct log_line_head head = {.mtime = UNKNOWN, .tail_line = UNKNOWN};
    struct excerpt_file *log = reader->log =
        str_eq(line->name, "stderr") ? &files->logs.err : &files->logs.out;
    line_read(line, saved_log_fields, &head);
    free(log->path);
    log->path = head.path ? head.path : xstrdup("-");
    log->status = head.status >= 0 && head.status <= EXCERPT_READER_KILLED ? (enum excerpt_status)head.status
                                                                           : EXCERPT_UNNAMED;
    log->error = (int)MIN_OF(head.error, INT16_MAX);
    log->mtime = head.mtime;
    log->tail_line = head.tail_line;
}

/* Where the text of that name goes, or NULL. */
static struct buf *text_named(struct reader *reader, const char *name)
{
    struct job_file *file = reader->file;
    struct saved_files *files = reader->job && reader->job->detail ? reader->job->detail->saved : NULL;
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++) {
        if (site_text_names[part] && str_eq(site_text_names[part], name)) {
            file->site_known |= SITE_BIT(part);
            return &file->site[part];
        }
    }
    const struct {
        const char *name;
        struct buf *text;
    } places[] = {
        {"thresholds", &file->thresholds},
        {"live", &file->live},
        {"script", &reader->script},
        {"archived-script", &reader->archived_script},
        {"submitted-script", files ? &files->submitted_script : NULL},
        {"log-start", reader->log ? &reader->log->head : NULL},
        {"log-end", reader->log ? &reader->log->tail : NULL},
        {"recording",
         files && files->recordings.len ? &files->recordings.at[files->recordings.len - 1] : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (str_eq(places[i].name, name))
            return places[i].text;
    return NULL;
}

static void read_text(struct reader *reader, const struct checked_line *line)
{
    struct text_line text = {0};
    struct buf *into = text_named(reader, line->name);
    line_read(line, saved_text_fields, &text);
    if (into) {
        buf_add(into, buf_str(&text.bytes), text.bytes.len);
    } else if (str_eq(line->name, "recording-name") && reader->job && job_saved_files(reader->job)) {
        strings_add(&reader->job->detail->saved->recording_names, buf_str(&text.bytes));
        VEC_PUSH(&reader->job->detail->saved->recordings, (struct buf){0});
    }
    buf_free(&text.bytes);
}

static void read_job_line(struct reader *reader, struct job *job, const struct checked_line *line)
{
    if (line->kind == LINE_DETAIL && !job->detail)
        job->detail = xcalloc(1, sizeof *job->detail);
    if (line->kind == LINE_VERDICT && !job->log) {
        job->log = xmalloc(sizeof *job->log);
        *job->log = (struct log_verdict){.written_at = UNKNOWN};
    }
    if (line->kind == LINE_RECORD)
        read_record(job, line);
    else if (line->kind == LINE_DETAIL)
        line_read(line, saved_detail_fields, job->detail);
    else if (line->kind == LINE_STEP_HEAD)
        open_step(job, line);
    else if (line->kind == LINE_STEP && job->steps.len)
        line_read(line, saved_step_fields, &job->steps.at[job->steps.len - 1]);
    else if (line->kind == LINE_STEP_NODE && job->steps.len)
        read_step_node(&job->steps.at[job->steps.len - 1], line);
    else if (line->kind == LINE_LOG && job_saved_files(job))
        open_log(reader, job->detail->saved, line);
    else if (job->log)
        read_verdict_line(job->log, line);
}

static char *or_empty(char *text)
{
    return text ? text : xstrdup("");
}

/* Returns whether the line was one of these. */
static bool read_queue_line(struct queue_info *queue_info, const struct checked_line *line)
{
    if (line->kind == LINE_QUEUE) {
        struct queue_line queue = {0};
        line_read(line, saved_queue_fields, &queue);
        free(queue_info->groups);
        queue_info->groups = or_empty(queue.groups);
        free(queue_info->excluded_nodes);
        queue_info->excluded_nodes = queue.excluded_nodes;
        queue_info->known = (unsigned)(MAX_OF(queue.known, 0) % (1 << QUEUE_INFO_PART_COUNT));
    } else if (line->kind == LINE_GRANT) {
        struct grant grant = {0};
        line_read(line, saved_grant_fields, &grant);
        VEC_PUSH(&queue_info->grants,
                 ((struct grant){or_empty(grant.account), or_empty(grant.partition), or_empty(grant.qos_list),
                                 or_empty(grant.default_qos)}));
    } else if (line->kind == LINE_FACTORS) {
        struct factors factors = {0};
        line_read(line, saved_factors_fields, &factors);
        factors.partition = or_empty(factors.partition);
        VEC_PUSH(&queue_info->factors, factors);
    } else if (line->kind == LINE_SHARE) {
        struct share share = {NULL, NAN, NAN, NAN};
        line_read(line, saved_share_fields, &share);
        share.account = or_empty(share.account);
        VEC_PUSH(&queue_info->shares, share);
    } else {
        return false;
    }
    return true;
}

static void read_live_line(struct reader *reader, const struct checked_line *line)
{
    struct buf *live = &reader->file->live;
    size_t start = line_begin(live, line->name, line->kind);
    if (*line->words)
        buf_printf(live, " %s", line->words);
    line_end(live, start);
    reader->in_live = line->kind != LINE_END;
}

static void read_line(void *context, const struct checked_line *line)
{
    struct reader *reader = context;
    if (reader->ended) {
        reader->damaged = true;
    } else if (reader->in_live) {
        read_live_line(reader, line);
    } else if (line->kind == LINE_LIVE) {
        reader->in_live = true;
        buf_puts(&reader->file->live, SNAPSHOT_HEADING "1\n");
    } else if (line->kind == LINE_END) {
        reader->ended = true;
    } else if (line->kind == LINE_HEAD) {
        line_read(line, saved_head_fields, reader->file);
    } else if (line->kind == LINE_JOB) {
        open_job(reader, line);
    } else if (line->kind == LINE_TEXT) {
        read_text(reader, line);
    } else if (!read_queue_line(&reader->file->queue_info, line) && reader->job) {
        read_job_line(reader, reader->job, line);
    }
}

static void read_block(void *context, const char *name, const struct buf *text)
{
    struct buf *into = text_named(context, name);
    if (into)
        buf_add(into, buf_str(text), text->len);
}

/* Every line is a checked one, and the last counts those before it. */
static void read_version_1(struct reader *reader, char *rest)
{
    for (int64_t lines = 1; rest && !reader->damaged;) {
        char *text = strsep(&rest, "\r\n");
        struct checked_line line;
        if (line_parse(text, &line)) {
            reader->damaged |= line.kind == LINE_END && parse_count(line.name) != lines;
            read_line(reader, &line);
            lines++;
        } else {
            reader->damaged |= *str_trim(text) && !reader->ended; /* a mail's signature may follow */
        }
    }
}

static const char *after_heading(const char *text)
{
    text = str_after_bom(text);
    while (isspace((unsigned char)*text))
        text++;
    return str_starts(text, JOB_FILE_HEADING) ? text + strlen(JOB_FILE_HEADING) : NULL;
}

bool job_file_is(const char *text)
{
    return after_heading(text) != NULL;
}

const char *job_file_read(struct job_file *file, struct buf *text)
{
    *file = (struct job_file){0};
    const char *version = after_heading(buf_str(text));
    if (!version)
        return _("This is not a job file from sjtop report --save.");
    if (strtol(version, NULL, 10) > JOB_FILE_VERSION)
        return _("A newer sjtop saved this job file. Upgrade to open it.");
    struct reader reader = {.file = file};
    char *rest = text->data + (version - text->data) + strcspn(version, "\r\n");
    if (strtol(version, NULL, 10) < 2)
        read_version_1(&reader, rest);
    else if (!plain_read(rest, &(struct plain_reader){read_line, read_block, &reader}))
        reader.damaged = true;
    close_job(&reader);
    bound(&file->saved_at);
    file->user = or_empty(file->user);
    if (!reader.ended || reader.damaged || file->asked_len < 1 || file->asked_len > (int64_t)file->jobs.len)
        return _("The job file is cut short or damaged. Ask for it again, as an attachment.");
    return NULL;
}
