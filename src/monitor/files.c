/* Keeps the entries' scripts, recordings and logs loaded: once for a job that has ended, and now and then for
 * one that runs. */
#include "analysis/verdict.h"
#include "model/run.h"
#include "monitor/state.h"
#include "monitor/work.h"

enum {
    AFTER_PAINT_MS = 20, /* the rows go on screen first, and say which of them are */
    PAUSE_PER_READ = 50, /* huge recordings never take over a fiftieth of the time */
    YOUNG_PAUSE_MS = 3000,
    DOUBT_PAUSE_MS = 4000,
    DOUBT_SLACK_MS = 1000, /* so that jobs which are due at about one time share a reader */
};

enum files_stage { FILES_NONE, FILES_RUNNING, FILES_ENDED, FILES_ACCOUNTED };

static enum files_stage stage_of(const struct job *job)
{
    if (!job->nodes || job_phase(job) == PHASE_WAITING)
        return FILES_NONE;
    if (job_phase(job) == PHASE_RUNNING)
        return FILES_RUNNING;
    return job->accounted ? FILES_ACCOUNTED : FILES_ENDED;
}

void files_note(struct monitor *monitor, struct entry *entry)
{
    struct job *job = entry->job;
    enum files_stage stage = monitor->source->slurm ? stage_of(job) : FILES_NONE;
    if (stage == entry->files_stage) {
        work_note_change(monitor, entry);
        return;
    }
    entry->wants_line = false;
    /* A job that comes from an analysis brings its files along. */
    bool wanted = stage != FILES_NONE && (entry->files_stage != FILES_NONE || job->files != FACT_PRESENT);
    if (wanted || job->files == FACT_LOADING)
        job->files = wanted ? FACT_LOADING : FACT_ABSENT;
    entry->files_due_ms = wanted || stage == FILES_RUNNING ? clock_ms() : 0;
    entry->files_stage = (uint8_t)stage;
    entry->own = source_owns(monitor->source, job);
    observed_free(entry->recorded);
    entry->recorded = NULL;
}

void monitor_reread(struct monitor *monitor, struct entry *entry, int64_t delay_ms)
{
    if (entry->files_stage == FILES_NONE)
        return;
    entry->files_due_ms = clock_ms() + delay_ms;
    files_check(monitor, delay_ms);
}

bool entry_is_loading(const struct entry *entry)
{
    return entry->waits_for || monitor_awaits_work(entry->monitor) ||
           (entry->wants_line && entry->line_tries == 1) || (entry->job->files == FACT_LOADING && entry->own);
}

static bool is_due(const struct entry *entry, int64_t now_ms)
{
    return entry->files_due_ms && entry->files_due_ms <= now_ms &&
           (entry->holds || entry->own || (entry->waits_for & NEEDS_FILES));
}

/* Past so many at once, ended jobs are judged by their records alone, until one is opened. */
static bool is_skipped(const struct monitor *monitor, const struct entry *entry)
{
    return monitor->files_loaded >= FILES_MAX_JOBS && !entry->wants_line && !entry->holds &&
           !entry_is_shown(entry) && job_phase(entry->job) != PHASE_RUNNING;
}

static int newest_first(const void *a, const void *b)
{
    return job_id_compare(&(*(struct entry *const *)b)->job->key, &(*(struct entry *const *)a)->job->key);
}

static void release_loading(struct monitor *monitor)
{
    VEC_EACH (entry, &monitor->loading)
        (*entry)->holds--;
    VEC_FREE(&monitor->loading);
    file_loader_clear(&monitor->loader);
}

/* While it is in doubt whether JOB will finish in time, the looks come soon, and then further and further
 * apart. */
static int64_t pause_for(const struct job *job, int64_t usual_ms)
{
    const struct job_progress *progress = job_progress(job);
    int64_t first_s = progress && progress->is_in_doubt ? job->log->progress->history.marks[0].at : 0;
    int64_t pause_ms = first_s ? MAX_OF(1000 * (clock_now() - first_s) / 5, DOUBT_PAUSE_MS) : usual_ms;
    return MIN_OF(MIN_OF(pause_ms, usual_ms), MAX_OF(1000 * (clock_now() - job->start), YOUNG_PAUSE_MS));
}

/* Whether a failed job's log says nothing of why. */
static bool lacks_error(const struct log_verdict *log)
{
    return log->no_cause ||
           (log->cause && log->cause->code == CAUSE_PROGRAM_ERROR && log->cause->side == SIDE_UNKNOWN);
}

static void files_done(void *context)
{
    struct monitor *monitor = context;
    int64_t now_ms = clock_ms();
    int64_t pause_ms =
        MAX_OF((int64_t)(monitor->source->config->refresh_usage * 1000),
               MIN_OF(PAUSE_PER_READ * (now_ms - monitor->files_asked_ms), 10 * MINUTE * 1000));
    for (size_t i = 0; i < monitor->loading.len; i++) {
        struct entry *entry = monitor->loading.at[i];
        const struct job *found = monitor->loader.jobs.at[i];
        if (stage_of(found) != entry->files_stage || run_compare(found, entry->job) != RUN_SAME)
            continue;
        if (entry->files_stage == FILES_NONE) {
            job_take_detail(entry->job, found->detail);
            if (!entry->job->archived)
                entry->job->archived = archived_share(found->archived);
            entry->wants_line = false;
            continue;
        }
        file_loader_give(&monitor->loader, i, entry->job);
        bool goes_on = entry->files_stage == FILES_RUNNING && entry->own;
        observed_free(entry->recorded);
        entry->recorded = goes_on ? observed_copy(found->observed) : NULL;
        /* A young job has yet to print its first lines, and the last ones can reach this node after the job's
         * end does. */
        int64_t age_ms = 1000 * (clock_now() - found->end);
        if (goes_on && !entry->files_due_ms)
            entry->files_due_ms = now_ms + pause_for(entry->job, pause_ms);
        else if (found->log && lacks_error(found->log) && age_ms < YOUNG_PAUSE_MS)
            monitor_reread(monitor, entry, YOUNG_PAUSE_MS);
        monitor->files_loaded += entry->files_stage == FILES_ACCOUNTED;
    }
    work_regroup(monitor);
    VEC_EACH (entry, &monitor->loading)
        monitor_reassess(monitor, *entry);
    release_loading(monitor);
    files_check(monitor, 0);
}

static void load_next(void *context)
{
    struct monitor *monitor = context;
    if (monitor->loading.len)
        return;
    int64_t now_ms = monitor->files_asked_ms = clock_ms();
    struct entries due = {0};
    struct entries *shown = &monitor->loading;
    VEC_EACH (each, &monitor->entries) {
        struct entry *entry = *each;
        if (entry->own && entry->files_due_ms > now_ms && job_progress(entry->job) &&
            job_progress(entry->job)->is_in_doubt)
            files_check(monitor, entry->files_due_ms - now_ms + DOUBT_SLACK_MS);
        if (!is_due(entry, now_ms))
            continue;
        if (is_skipped(monitor, entry)) {
            entry->job->files = FACT_SKIPPED;
            entry->files_due_ms = 0;
            monitor_reassess(monitor, entry);
            continue;
        }
        VEC_PUSH(&due, entry);
        if (entry->job->files == FACT_LOADING && (entry->holds || entry_is_shown(entry)))
            VEC_PUSH(shown, entry);
    }
    if (!shown->len || due.len <= FILES_BATCH / 5) {
        VEC_FREE(shown);
        *shown = due;
    } else {
        VEC_FREE(&due);
    }
    VEC_SORT(shown, newest_first);
    shown->len = MIN_OF(shown->len, (size_t)FILES_BATCH);
    VEC_EACH (entry, shown) {
        bool is_looked_at = (*entry)->holds++ && !monitor->without_list;
        (*entry)->files_due_ms = 0;
        file_loader_add(&monitor->loader, (*entry)->job,
                        (*entry)->wants_line ? FILES_SCRIPT
                        : is_looked_at       ? FILES_LOG
                                             : log_quota_take(&monitor->logs, (*entry)->job));
    }
    if (shown->len) {
        file_loader_start(&monitor->loader, monitor->source, files_done, monitor);
    } else {
        monitor->logs = (struct log_quota){0};
        monitor->files_loaded = 0;
    }
}

void files_check(struct monitor *monitor, int64_t delay_ms)
{
    delay_ms += AFTER_PAINT_MS;
    if (!monitor->files_timer.due_ms || monitor->files_timer.due_ms > clock_ms() + delay_ms)
        timer_start(&monitor->files_timer, delay_ms, load_next, monitor);
}

void files_stop(struct monitor *monitor)
{
    timer_stop(&monitor->files_timer);
    work_stop(monitor);
    release_loading(monitor);
}
