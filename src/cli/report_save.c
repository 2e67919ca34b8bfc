/* Gathers all that is known of a job into a job file. */
#include <stdlib.h>
#include <string.h>

#include "analysis/waiting.h"
#include "analysis/work_set.h"
#include "cli/report.h"
#include "cli/watcher.h"
#include "show/export/job_set_json.h"
#include "source/logs/log_read.h"
#include "source/recording/store.h"
#include "source/slurm/site.h"
#include "source/slurm/stored.h"
#include "util/file_write.h"
#include "util/intern.h"
#include "util/str.h"

enum { MAX_SAVED_LOGS = 50, MAX_QUEUED = 20000 };
#define MAX_RECORDING_BYTES (64 * MIB)

struct saving {
    struct report *report;
    struct job_file file;
    size_t logs, logs_left_out, recordings, recordings_left_out, recording_bytes, masked;
};

struct text_query {
    struct outcome outcome;
    struct buf *text;
};

static void take_text(void *context, const struct query_result *result)
{
    struct text_query *query = context;
    if (result->status == QUERY_OK)
        buf_puts(query->text, result->output);
    outcome_set(context, result);
}

static bool wait_for_text(struct text_query *query)
{
    bool good = outcome_wait(&query->outcome);
    free(query->outcome.message);
    return good;
}

static void gather_site(struct saving *saving)
{
    for (enum site_part part = 0; part < SITE_PART_COUNT;
         part++) { /* one by one: some depend on the release */
        struct text_query query = {.text = &saving->file.site[part]};
        site_ask(saving->report->call->slurm, part, saving->file.user, take_text, &query);
        saving->file.site_known |= wait_for_text(&query) ? SITE_BIT(part) : 0;
    }
}

static void gather_script(const struct saving *saving, const struct job *job)
{
    struct buf *script = &job->detail->saved->submitted_script;
    if (job_script_archived(job))
        return;
    /* Old numbers come round again, so the controller is asked only about a job that it may still have. */
    for (int from_controller = job->end <= 0 || clock_now() - job->end < HOUR;
         from_controller >= 0 && !script->len; from_controller--) {
        struct buf output = {0};
        struct text_query query = {.text = &output};
        stored_script(saving->report->call->slurm, job, from_controller, take_text, &query);
        if (wait_for_text(&query) && stored_script_text(buf_str(&output)))
            buf_puts(script, stored_script_text(buf_str(&output)));
        buf_free(&output);
    }
}

static void gather_recordings(struct saving *saving, const struct job *job)
{
    struct strings paths = {0};
    store_find(&saving->report->call->config, job, &paths);
    VEC_EACH (path, &paths) {
        struct buf bytes = {0};
        if (buf_read_file(&bytes, *path, MAX_RECORDING_BYTES - saving->recording_bytes) != 0) {
            saving->recordings_left_out++;
            buf_free(&bytes);
            continue;
        }
        saving->recordings++;
        saving->recording_bytes += bytes.len;
        strings_add(&job->detail->saved->recording_names, str_base_name(*path));
        VEC_PUSH(&job->detail->saved->recordings, bytes);
    }
    strings_free(&paths);
}

/* Those of the jobs that failed come first. */
static void gather_logs(struct saving *saving)
{
    for (int failed = 1; failed >= 0; failed--) {
        for (int64_t i = 0; i < saving->file.asked_len; i++) {
            const struct job *job = saving->file.jobs.at[i];
            bool has_failed = job->log && (job->log->cause || job->log->no_cause);
            /* A log whose filesystem hung has no date, and would hang this too. */
            if (has_failed != failed || !job->nodes || !source_owns(saving->report->source, job) ||
                (job->log && job->log->written_at <= 0))
                continue;
            if (saving->logs == MAX_SAVED_LOGS) {
                saving->logs_left_out++;
                continue;
            }
            log_read_job(job, LOG_DEPTH_FULL, &job->detail->saved->logs);
            saving->logs += job->detail->saved->logs.out.status == EXCERPT_READ ||
                            job->detail->saved->logs.err.status == EXCERPT_READ;
        }
    }
}

/* Of other people's jobs, only what they hold or ask for bears on this one. */
static void gather_queue(struct saving *saving, const struct job *job)
{
    struct queue_info *queue_info = &saving->file.queue_info;
    struct waiting waiting;
    waiting_load(&waiting, saving->report->source, job);
    *queue_info = waiting.facts.queue_info;
    waiting.facts.queue_info = (struct queue_info){0};
    waiting_clear(&waiting);
    if (queue_info->queue.len > MAX_QUEUED)
        queue_info_forget(queue_info, QUEUE_INFO_QUEUE);
    VEC_EACH (each, &queue_info->queue) {
        if ((*each)->user == job->user)
            continue;
        intern_set(&(*each)->name, NULL);
        intern_set(&(*each)->work_dir, NULL);
        job_detail_free((*each)->detail);
        (*each)->detail = NULL;
    }
}

static void gather_live(struct saving *saving, const struct job *job)
{
    struct watcher watcher;
    watcher_open(&watcher, saving->report->call, job);
    live_look_at(watcher.live, 0, DETAIL_PROCESSES);
    watcher_await_figures(&watcher);
    struct live_snapshot live = live_snapshot_of(watcher.live);
    if (watcher_goes_on(&watcher))
        snapshot_write(&saving->file.live, &live);
    watcher_close(&watcher);
}

/* The controller knows more of a job than accounting does. */
static void gather_details(struct saving *saving, struct job *job, const struct jobs *known)
{
    VEC_EACH (each, known) {
        if (job_phase(job) == PHASE_WAITING && job_phase(*each) == PHASE_WAITING &&
            job->key.base == (*each)->key.base && (job->id == (*each)->id || job->key.kind == ID_RANGE)) {
            job_file_add(&saving->file, job_copy(*each));
            job_free(job);
            return;
        }
        if (job->id == (*each)->id && job->start == (*each)->start)
            job_take_detail(job, (*each)->detail);
    }
    if (job->work.rule_log) { /* a driver's cause is its failed rule's */
        log_verdict_free(job->log);
        job->log = log_verdict_share(job->work.rule_log);
    }
    job_file_add(&saving->file, job);
}

static void gather(struct saving *saving, const struct jobs *known)
{
    struct analysis *analysis = saving->report->analysis;
    struct job_file *file = &saving->file;
    *file = (struct job_file){.saved_at = clock_now(),
                              .ids = xstrdup(saving->report->ids),
                              .user = xstrdup(str_or(known->at[0]->user, saving->report->call->slurm->user)),
                              .asked_len = (int64_t)analysis->asked_len,
                              .runs_missing = analysis->set.runs_missing};
    for (size_t i = 0; i < analysis->store->len; i++)
        gather_details(saving, job_copy(job_set_get(&analysis->set, i)),
                       i < analysis->asked_len ? known : &(struct jobs){0});
    config_write_thresholds(&saving->report->call->config, &file->thresholds);
    gather_site(saving);
    gather_script(saving, file->jobs.at[0]);
    gather_logs(saving);
    VEC_EACH (job, &file->jobs) {
        if ((*job)->observed || file->jobs.len == 1)
            gather_recordings(saving, *job);
        if (job_phase(*job) == PHASE_WAITING && !file->queue_info.known &&
            job < file->jobs.at + file->asked_len)
            gather_queue(saving, *job);
    }
    if (known->len == 1 && known->at[0]->state == STATE_RUNNING)
        gather_live(saving, known->at[0]);
}

static void list_contents(const struct saving *saving, struct strings *items)
{
    const struct job_file *file = &saving->file;
    const struct job *first = file->jobs.at[0];
    unsigned long jobs = (unsigned long)file->asked_len;
    unsigned long others = file->jobs.len - jobs;
    strings_addf(
        items, ngettext("the record and steps of %lu job", "the records and steps of %lu jobs", jobs), jobs);
    if (others)
        strings_addf(items,
                     ngettext("%lu other run, which bounds the advice, with its script",
                              "%lu other runs, which bound the advice, with their scripts", others),
                     others);
    if (job_script_as_run(first) || job_saved_files(first)->submitted_script.len)
        strings_add(items, _("the batch script"));
    if (saving->logs)
        strings_addf(items,
                     ngettext("the start and end of the logs of %zu job",
                              "the start and end of the logs of %zu jobs", saving->logs),
                     saving->logs);
    if (saving->recordings)
        strings_addf(items, ngettext("%zu recording", "%zu recordings", saving->recordings),
                     saving->recordings);
    if (file->live.len)
        strings_add(items, _("a live snapshot, with the commands of its processes"));
    if (file->queue_info.known)
        strings_add(items, _("why it waits: its priority, your fair share, and the queue without the names "
                             "of others' jobs"));
    if (file->site_known)
        strings_add(items, _("the site's settings, partitions, nodes, reservations and limits"));
    strings_add(items, _("the thresholds that it was judged by"));
}

static void tell(const struct saving *saving, const char *path)
{
    const struct invocation *call = saving->report->call;
    struct strings items = {0};
    list_contents(saving, &items);
    if (call->json) {
        struct json json = json_begin(stdout);
        json_string(&json, "file", path);
        strings_json(&json, "included", &items);
        json_count(&json, "masked", (int64_t)saving->masked);
        json_end_object(&json);
    } else {
        struct page page;
        cli_page(call, &page);
        page_wrapf(&page, STYLE_BOLD, _("Saved job %s as %s, which only you can read. It holds:"),
                   saving->file.ids, path);
        VEC_EACH (item, &items) {
            page_put(&page, STYLE_PLAIN, "- ");
            page_wrap(&page, STYLE_PLAIN, *item);
        }
        page_wrap(
            &page, STYLE_PLAIN,
            saving->masked
                ? _("It does not hold the environment. What looked like a token or password was masked, but "
                    "others may remain.")
                : _("It does not hold the environment. Nothing in it looked like a token or password."));
        cli_print(call, &page);
    }
    if (saving->logs_left_out || saving->recordings_left_out)
        cli_warn(_("To keep it small, %zu logs and %zu recordings were left out."), saving->logs_left_out,
                 saving->recordings_left_out);
    strings_free(&items);
}

int report_save(struct report *report, const char *path)
{
    struct saving saving = {.report = report};
    if (strchr(report->ids, ',') && !strchr(report->ids, '['))
        return cli_misuse(_("--save takes one job or array of this cluster: sjtop report JOB --save FILE"));
    struct jobs known = {0};
    int status = cli_find_jobs(report->call, report->ids, &known);
    if (status != EXIT_DONE)
        return status;
    struct buf text = {0};
    gather(&saving, &known);
    saving.masked = job_file_write(&text, &saving.file);
    const char *refusal = file_save(path, &text, job_file_is);
    if (refusal)
        status = cli_fail(_("Cannot save the job as %s: %s."), path, refusal);
    else
        tell(&saving, path);
    buf_free(&text);
    job_file_free(&saving.file);
    jobs_free(&known);
    return status;
}
