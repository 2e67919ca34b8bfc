/* Writes a job file, with what looks like a secret masked in all its text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "script/secrets/secrets.h"
#include "source/saved/job_file_lines.h"
#include "util/str.h"
#include "wire/plain_lines.h"

struct writer {
    struct buf *out; /* NULL while the secrets are only being learnt */
    struct secrets *secrets;
    size_t masked;
};

/* Frees LINES. */
static void put_lines(struct writer *writer, struct buf *lines)
{
    writer->masked += secrets_mask_lines(writer->secrets, lines);
    if (writer->out)
        plain_put_lines(writer->out, buf_str(lines));
    buf_free(lines);
}

static void put(struct writer *writer, const char *name, enum job_file_line kind, const struct field *fields,
                const void *record)
{
    struct buf line = {0};
    line_write(&line, name, (char)kind, fields, record);
    put_lines(writer, &line);
}

/* For what is not text, and holds none of the user's. */
static void put_bytes(struct writer *writer, const char *name, char *bytes, size_t len)
{
    enum { LONGEST = 2000 };
    for (size_t at = 0; writer->out && at < len; at += LONGEST)
        line_write(writer->out, name, LINE_TEXT, saved_text_fields,
                   &(struct text_line){{.data = bytes + at, .len = MIN_OF(len - at, (size_t)LONGEST)}});
}

static void put_text(struct writer *writer, const char *name, const char *text, size_t len)
{
    if (!text)
        return;
    struct buf copy = {0};
    buf_add(&copy, text, len);
    if (writer->out) {
        writer->masked += secrets_mask_bytes(writer->secrets, &copy);
        plain_put_block(writer->out, name, &copy);
    } else {
        secrets_learn_bytes(writer->secrets, &copy);
    }
    buf_free(&copy);
}

/* The word that the cut went through is left out: it may be the end of a secret whose name is gone. */
static void put_log_end(struct writer *writer, const struct buf *tail)
{
    size_t cut = strcspn(buf_str(tail), " \t\r\n");
    if (cut < tail->len)
        put_text(writer, "log-end", tail->data + cut, tail->len - cut);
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
    put_log_end(writer, &log->tail);
}

static void put_files(struct writer *writer, const struct saved_files *files)
{
    put_text(writer, "submitted-script", files->submitted_script.data, files->submitted_script.len);
    put_log(writer, "stdout", &files->logs.out);
    put_log(writer, "stderr", &files->logs.err);
    for (size_t i = 0; i < files->recordings.len; i++) {
        put_bytes(writer, "recording-name", files->recording_names.at[i],
                  strlen(files->recording_names.at[i]));
        put_bytes(writer, "recording", files->recordings.at[i].data, files->recordings.at[i].len);
    }
}

static void put_job(struct writer *writer, const char *list, const struct job *job, const struct job *before)
{
    struct opening opening = {.raw_id = job->raw_id,
                              .extra_cpu_s = llroundf(job->extra_cpu_s),
                              .extra_mib_s = llroundf(job->extra_byte_s / MIB),
                              .unlimited = job->limit_s == UNLIMITED,
                              .same_script = before && job->script && job->script == before->script};
    const char *archived = job_script_archived(job);
    opening.same_archived = before && archived && archived == job_script_archived(before);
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
    if (archived && !opening.same_archived)
        put_text(writer, "archived-script", archived, strlen(archived));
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

static void put_all(struct writer *writer, const struct job_file *file)
{
    put(writer, "-", LINE_HEAD, saved_head_fields, file);
    for (size_t i = 0; i < file->jobs.len; i++)
        put_job(writer, job_list_names[0], file->jobs.at[i], i ? file->jobs.at[i - 1] : NULL);
    if (file->queue_info.known)
        put_queue_info(writer, file->queue_info);
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (site_text_names[part] && (file->site_known & SITE_BIT(part)))
            put_text(writer, site_text_names[part], buf_str(&file->site[part]), file->site[part].len);
    if (writer->out)
        plain_put_block(writer->out, "thresholds", &file->thresholds);
    if (file->live.len) {
        struct buf lines = {0};
        line_end(&lines, line_begin(&lines, "-", LINE_LIVE));
        buf_puts(&lines, file->live.data);
        put_lines(writer, &lines);
    }
}

size_t job_file_write(struct buf *out, const struct job_file *file)
{
    struct secrets *secrets = secrets_new();
    put_all(&(struct writer){.secrets = secrets}, file);
    struct writer writer = {.out = out, .secrets = secrets};
    buf_printf(out, JOB_FILE_HEADING "%d\n", JOB_FILE_VERSION);
    put_all(&writer, file);
    line_end(out, line_begin(out, "-", LINE_END));
    secrets_free(secrets);
    return writer.masked;
}
