/* Writes a job file, with what looks like a secret masked in all its text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "source/saved/job_file_lines.h"
#include "util/secrets.h"
#include "util/str.h"

struct writer {
    struct buf *out;
    size_t masked;
};

static void put(struct writer *writer, const char *name, enum job_file_line kind, const struct field *fields,
                const void *record)
{
    writer->masked += line_write_masked(writer->out, name, (char)kind, fields, record);
}

/* A line of the file for each of the text's, so that grep finds things in it. */
static void put_bytes(struct writer *writer, const char *name, const struct buf *bytes)
{
    enum { LONGEST = 2000 };
    size_t at = 0;
    do {
        size_t len = MIN_OF(bytes->len - at, (size_t)LONGEST);
        const char *end = len ? memchr(bytes->data + at, '\n', len) : NULL;
        struct text_line line = {
            {.data = len ? bytes->data + at : NULL, .len = end ? (size_t)(end - bytes->data) + 1 - at : len}};
        put(writer, name, LINE_TEXT, saved_text_fields, &line);
        at += line.bytes.len;
    } while (at < bytes->len);
}

static void put_text(struct writer *writer, const char *name, const char *text, size_t len)
{
    struct buf copy = {0};
    buf_add(&copy, text ? text : "", len);
    writer->masked += secrets_mask_bytes(copy.data, len);
    if (text)
        put_bytes(writer, name, &copy);
    buf_free(&copy);
}

static void put_opening(struct writer *writer, const char *name, enum job_file_line kind,
                        struct opening opening, const char *id, enum job_state state)
{
    opening.id = xstrdup(id);
    opening.state = xstrdup(state_name(state));
    put(writer, name, kind, saved_opening_fields, &opening);
    free(opening.id);
    free(opening.state);
}

static void put_cause(struct writer *writer, const struct cause *cause)
{
    struct cause_names names = {xstrdup(cause_code_name(cause->code)), xstrdup(cause_side_name(cause->side))};
    put(writer, "-", LINE_CAUSE_HEAD, saved_cause_names_fields, &names);
    put(writer, "-", LINE_CAUSE, saved_cause_fields, cause);
    VEC_EACH (evidence, &cause->evidence)
        put(writer, "-", LINE_EVIDENCE, saved_evidence_fields, evidence);
    free(names.code);
    free(names.side);
}

static void put_log(struct writer *writer, const char *stream, const struct excerpt_file *log)
{
    if (log->status == EXCERPT_UNNAMED)
        return;
    put(writer, stream, LINE_LOG, saved_log_fields,
        &(struct log_line_head){log->status, log->error, log->mtime, log->tail_line, log->path});
    if (log->status != EXCERPT_READ) /* what is not text cannot be searched for secrets */
        return;
    put_text(writer, "log-start", log->head.data, log->head.len);
    put_text(writer, "log-end", log->tail.len ? log->tail.data : NULL, log->tail.len);
}

static void put_files(struct writer *writer, const struct saved_files *files)
{
    put_text(writer, "submitted-script", files->submitted_script.data, files->submitted_script.len);
    put_log(writer, "stdout", &files->logs.out);
    put_log(writer, "stderr", &files->logs.err);
    for (size_t i = 0; i < files->recordings.len; i++) {
        put_text(writer, "recording-name", files->recording_names.at[i],
                 strcspn(files->recording_names.at[i], "\n"));
        put_bytes(writer, "recording", &files->recordings.at[i]);
    }
}

static void put_job(struct writer *writer, const char *list, const struct job *job, const struct job *before)
{
    struct opening opening = {.raw_id = job->raw_id,
                              .extra_cpu_s = llroundf(job->extra_cpu_s),
                              .extra_mib_s = llroundf(job->extra_byte_s / MIB),
                              .unlimited = job->limit_s == UNLIMITED,
                              .same_script = before && job->script && job->script == before->script};
    put_opening(writer, list, LINE_JOB, opening, job->id, job->state);
    put(writer, "-", LINE_RECORD, saved_record_fields, job);
    if (job->detail)
        put(writer, "-", LINE_DETAIL, saved_detail_fields, job->detail);
    VEC_EACH (step, &job->steps) {
        put_opening(writer, "-", LINE_STEP_HEAD,
                    (struct opening){.raw_id = UNKNOWN, .extra_cpu_s = UNKNOWN, .extra_mib_s = UNKNOWN},
                    step->id, step->state);
        put(writer, "-", LINE_STEP, saved_step_fields, step);
        VEC_EACH (node, &step->by_node)
            put(writer, "-", LINE_STEP_NODE, saved_step_node_fields, node);
    }
    if (job->script && !opening.same_script)
        put_text(writer, "script", job->script, strlen(job->script));
    if (job->log)
        put(writer, "-", LINE_VERDICT, saved_verdict_fields, job->log);
    if (job->log && job->log->cause)
        put_cause(writer, job->log->cause);
    if (job->log && job->log->progress)
        put(writer, "-", LINE_PROGRESS, saved_progress_fields, &job->log->progress->latest);
    if (job_saved_files(job))
        put_files(writer, job_saved_files(job));
}

static void put_queue_info(struct writer *writer, struct queue_info queue_info)
{
    put(writer, "-", LINE_QUEUE, saved_queue_fields,
        &(struct queue_line){queue_info.known, queue_info.groups, queue_info.excluded_nodes});
    VEC_EACH (grant, &queue_info.grants)
        put(writer, "-", LINE_GRANT, saved_grant_fields, grant);
    VEC_EACH (factors, &queue_info.factors)
        put(writer, "-", LINE_FACTORS, saved_factors_fields, factors);
    VEC_EACH (share, &queue_info.shares)
        put(writer, "-", LINE_SHARE, saved_share_fields, share);
    for (size_t list = 1; list < COUNT_OF(job_list_names); list++)
        VEC_EACH (job, job_file_queue_list(&queue_info, list))
            put_job(writer, job_list_names[list], *job, NULL);
}

size_t job_file_write(struct buf *out, const struct job_file *file)
{
    struct writer writer = {.out = out};
    buf_printf(out, JOB_FILE_HEADING "%d\n", JOB_FILE_VERSION);
    put(&writer, "-", LINE_HEAD, saved_head_fields, file);
    for (size_t i = 0; i < file->jobs.len; i++)
        put_job(&writer, job_list_names[0], file->jobs.at[i], i ? file->jobs.at[i - 1] : NULL);
    if (file->queue_info.known)
        put_queue_info(&writer, file->queue_info);
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (site_text_names[part] && (file->site_known & SITE_BIT(part)))
            put_text(&writer, site_text_names[part], buf_str(&file->site[part]), file->site[part].len);
    put_bytes(&writer, "thresholds", &file->thresholds);
    if (file->live.len)
        put_bytes(&writer, "live", &file->live);
    size_t lines = 0;
    for (size_t i = 0; i < out->len; i++)
        lines += out->data[i] == '\n';
    line_end(out, line_begin(out, format_count((int64_t)lines).text, LINE_END));
    return writer.masked;
}
