#include "analysis/job_files.h"

#include "analysis/job_log.h"
#include "analysis/usual_loader.h"
#include "analysis/verdict.h"
#include "judge/findings/recorded.h"
#include "script/submission.h"
#include "source/archive/archive.h"
#include "source/archive/archive_load.h"
#include "source/recording/load.h"
#include "source/script_file.h"
#include "source/slurm/stored.h"
#include "util/alloc.h"
#include "util/intern.h"
#include "util/str.h"
#include "wire/pack.h"

#include <stdio.h>
#include <sys/mman.h>

enum { SACCT_TIMEOUT_MS = 4000, READ_TIMEOUT_MS = 5000, MAX_HANGS = 2, MAX_DEATHS = 10 };

enum file_depth log_quota_take(struct log_quota *quota, const struct job *job)
{
    size_t kind = job->state != STATE_COMPLETED;
    if (job_phase(job) != PHASE_ENDED)
        return FILES_LOG;
    if (quota->array != job->key.base)
        quota->of_array[0] = quota->of_array[1] = 0;
    quota->array = job->key.base;
    if (quota->all[kind] >= MAX_LOGS || quota->of_array[kind] >= MAX_ARRAY_LOGS)
        return FILES_SCRIPT;
    quota->all[kind]++;
    quota->of_array[kind]++;
    return FILES_LOG;
}

void file_loader_add(struct file_loader *loader, const struct job *job, enum file_depth depth)
{
    jobs_add(&loader->jobs, job_copy(job));
    VEC_PUSH(&loader->depths, depth);
    struct job *copy = loader->jobs.at[loader->jobs.len - 1];
    observed_free(copy->observed);
    copy->observed = NULL;
}

bool files_matter(const struct source *source, const struct job *job)
{
    struct job loading = *job;
    struct job_facts facts;
    loading.files = FACT_LOADING;
    verdict_facts(source, &loading, &facts);
    return source_owns(source, job) || (facts.waits_for & NEEDS_FILES);
}

/* The tasks of an array were submitted as one, so the one before serves. */
static bool follows_sibling(const struct file_loader *loader, size_t index)
{
    const struct job *job = loader->jobs.at[index];
    const struct job *before = index ? loader->jobs.at[index - 1] : NULL;
    return before && loader->depths.at[index - 1] && job->key.kind == ID_TASK &&
           before->key.kind == ID_TASK && job->key.base == before->key.base && job->user == before->user;
}

static void pack_observed(const struct observed *observed)
{
    PACK(&(bool){observed != NULL});
    if (!observed)
        return;
    PACK(observed);
    PACK_VEC(&observed->findings);
    VEC_EACH (finding, &observed->findings) {
        pack_text(finding->brief);
        pack_text(finding->message);
    }
}

static struct observed *unpack_observed(const char **from)
{
    bool present;
    UNPACK(from, &present);
    struct observed *observed = unpack_items(from, present, sizeof *observed);
    if (!observed)
        return NULL;
    UNPACK_VEC(from, &observed->findings);
    VEC_EACH (finding, &observed->findings) {
        finding->brief = unpack_text(from);
        finding->message = unpack_text(from);
    }
    return observed;
}

static void take_script(struct file_loader *loader, size_t index, char *path, char *text, bool changed)
{
    struct job *job = loader->jobs.at[index];
    const struct job *before = follows_sibling(loader, index) ? loader->jobs.at[index - 1] : NULL;
    if (before || text) {
        intern_set(&job->script_path, before ? before->script_path : path);
        intern_set(&job->script, before ? before->script : text);
        job->script_changed = before ? before->script_changed : changed;
    }
    free(path);
    free(text);
}

static bool got_own_signal(const struct job *job, const struct submission *submission)
{
    bool struck = job->exit_signal == submission->signal || job->exit_code == 128 + submission->signal;
    VEC_EACH (step, &job->steps)
        struck |= step->exit_signal == submission->signal;
    return submission->signal > 0 && struck && job->state == STATE_FAILED && job->limit_s > 0 &&
           job->elapsed_s >= job->limit_s - submission->warning_s - 1;
}

static void mark_job(struct job *job)
{
    struct submission submission;
    submission_of(job, job_script_as_run(job), &submission);
    submission_mark_job(&submission, job);
    job->idles_on_purpose = submission.idles_on_purpose;
    job->stops_near_limit = submission.stops_near_limit;
    job->ends_by_cancel = submission.ends_by_cancel;
    job->leaves_background_work = submission.leaves_background_work;
    job->starts_ranks = submission.starts_ranks && MAX_OF(submission.tasks, submission.tasks_per_node) > 1 &&
                        submission.fixed_tasks != 1;
    job->got_own_signal = got_own_signal(job, &submission);
}

/* In the child. All of a job is read before any is written, so that a hang leaves only whole answers. */
static int read_files(void *context)
{
    struct file_loader *loader = context;
    struct archive_files files = {0};
    struct archive_files *archive =
        loader->source->slurm && archive_is_usable(loader->source->slurm->archive) ? &files : NULL;
    for (size_t i = loader->read; i < loader->jobs.len; i++) {
        struct job *job = loader->jobs.at[i];
        bool wanted = loader->depths.at[i] && source_owns(loader->source, job) && !job->script &&
                      !follows_sibling(loader, i);
        char *path = NULL;
        char *text = wanted ? script_file_read(job, &path) : NULL;
        struct recording_summary *summary = recording_load(loader->source->config, job);
        struct observed *observed = recorded_observed(job, summary, loader->source->config);
        const char *submitted = job_script_archived(job);
        bool changed = submitted && text ? !str_eq(submitted, text) : script_file_changed(job, path);
        bool fresh = text != NULL;
        take_script(loader, i, path, text, changed);
        job->observed = observed;
        mark_job(job);
        bool reads_log = loader->depths.at[i] == FILES_LOG && source_owns(loader->source, job);
        struct job as_run = *job;
        as_run.script = job_script_as_run(job);
        struct log_verdict *log = reads_log ? job_log_read(loader->source, &as_run, archive) : NULL;
        PACK(&changed);
        pack_text(fresh ? job->script_path : NULL);
        pack_text(fresh ? job->script : NULL);
        pack_observed(observed);
        pack_log_verdict(log);
        fflush(stdout);
        *loader->written = i + 1;
        recording_summary_free(summary);
        log_verdict_free(log);
    }
    archive_files_close(&files);
    return 0;
}

static void start_child(struct file_loader *loader);

static void give_up_on_files(const struct file_loader *loader, enum excerpt_status why)
{
    struct job *job = loader->jobs.at[loader->read];
    bool is_lost = !job->log && source_owns(loader->source, job);
    job->files = is_lost ? FACT_FAILED : FACT_PRESENT;
    if (is_lost)
        job->log = job_log_unread(loader->source, job, why);
}

static void files_done(void *context, const struct child_result *result)
{
    struct file_loader *loader = context;
    const char *from = result->output;
    loader->child = NULL;
    for (; loader->read < *loader->written && from < result->output + result->output_len; loader->read++) {
        bool changed;
        UNPACK(&from, &changed);
        char *path = unpack_text(&from);
        take_script(loader, loader->read, path, unpack_text(&from), changed);
        struct job *job = loader->jobs.at[loader->read];
        job->observed = unpack_observed(&from);
        log_verdict_free(job->log);
        job->log = unpack_log_verdict(&from);
        job->files = FACT_PRESENT;
    }
    /* A job whose reader died gets a second try. One that hung would only hang again. */
    bool gives_up = result->timed_out ? ++loader->hangs >= MAX_HANGS : ++loader->deaths >= MAX_DEATHS;
    bool skips = result->timed_out || loader->retried == loader->read + 1;
    loader->retried = loader->read + 1;
    for (; loader->read < loader->jobs.len && (gives_up || skips); loader->read++, skips = false)
        give_up_on_files(loader, result->timed_out ? EXCERPT_HUNG : EXCERPT_READER_KILLED);
    if (loader->read < loader->jobs.len)
        start_child(loader);
    else if (loader->usual)
        usual_loader_finish(loader->usual);
    else
        loader->on_done(loader->context);
}

static void start_child(struct file_loader *loader)
{
    loader->child = child_start(&(struct child_spec){.run = read_files,
                                                     .deadline_ms = READ_TIMEOUT_MS,
                                                     .keeps_output = true,
                                                     .on_exit = files_done,
                                                     .context = loader});
}

static void archive_done(void *context, const struct query_result *result)
{
    (void)result;
    struct file_loader *loader = context;
    loader->query = NULL;
    start_child(loader);
}

static void details_done(void *context, const struct query_result *result)
{
    struct file_loader *loader = context;
    loader->query = NULL;
    loader->source->lacks_accounting |= result->status == QUERY_NO_ACCOUNTING;
    timer_stop(&loader->timeout);
    struct jobs wanted = {0};
    for (size_t i = 0; i < loader->jobs.len; i++) {
        struct job *job = loader->jobs.at[i];
        bool is_known = job_script_archived(job) && job_phase(job) == PHASE_RUNNING;
        if (loader->depths.at[i] && !is_known)
            jobs_add(&wanted, job);
        if (follows_sibling(loader, i) && loader->jobs.at[i - 1]->detail) {
            struct job_detail *own = job->detail;
            job->detail = job_detail_share(loader->jobs.at[i - 1]->detail);
            job_take_detail(job, own);
            job_detail_free(own);
        }
    }
    loader->query = archive_load(loader->source->slurm, &wanted, archive_done, loader);
    VEC_FREE(&wanted);
}

static void give_up_on_details(void *context)
{
    query_cancel(((struct file_loader *)context)->query);
    details_done(context, &(struct query_result){.status = QUERY_UNREACHABLE});
}

void file_loader_start(struct file_loader *loader, struct source *source, loop_callback *on_done,
                       void *context)
{
    struct jobs unread = {0};
    loader->source = source;
    loader->written = xshare(sizeof *loader->written);
    loader->on_done = on_done;
    loader->context = context;
    loader->usual = usual_loader_start(loader);
    for (size_t i = 0; i < loader->jobs.len && !source->lacks_accounting; i++) {
        struct job *job = loader->jobs.at[i];
        if (loader->depths.at[i] && !(job->detail && job->detail->accounting_read) &&
            !follows_sibling(loader, i))
            jobs_add(&unread, job);
    }
    if (unread.len)
        loader->query = stored_detail(source->slurm, unread.at, unread.len, details_done, loader);
    timer_start(&loader->timeout, unread.len ? SACCT_TIMEOUT_MS + 20 * (int64_t)unread.len : 0,
                give_up_on_details, loader);
    VEC_FREE(&unread);
}

void job_restore_recording(struct job *job, const struct observed *recorded)
{
    recorded_take(job, observed_copy(recorded));
}

void file_loader_give(const struct file_loader *loader, size_t index, struct job *job)
{
    struct job *found = loader->jobs.at[index];
    job_take_detail(job, found->detail);
    job_take_usual(job, found);
    archived_free(job->archived);
    job->archived = archived_share(found->archived);
    intern_set(&job->script, found->script);
    intern_set(&job->script_path, found->script_path);
    job->script_changed = found->script_changed;
    job_restore_recording(job, found->observed);
    job->files = found->files;
    if (loader->depths.at[index] != FILES_LOG)
        job->files =
            loader->depths.at[index] && source_owns(loader->source, job) ? FACT_SKIPPED : FACT_ABSENT;
    log_verdict_free(job->log);
    job->log = log_verdict_share(found->log);
    if (loader->depths.at[index])
        mark_job(job);
}

void file_loader_clear(struct file_loader *loader)
{
    usual_loader_free(loader->usual);
    query_cancel(loader->query);
    child_abandon(loader->child);
    timer_stop(&loader->timeout);
    if (loader->written)
        munmap(loader->written, sizeof *loader->written);
    jobs_free(&loader->jobs);
    VEC_FREE(&loader->depths);
    *loader = (struct file_loader){0};
}
