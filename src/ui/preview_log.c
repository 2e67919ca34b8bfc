#include "ui/preview_log.h"

#include "model/run.h"

#include <math.h>

enum { PAUSE_MS = 150, LINES = 70 };

static void read_end(void *context)
{
    struct preview_log *log = context;
    const struct log_verdict *known = log->job->log;
    const struct evidence *evidence = known ? cause_main_evidence(known->cause) : NULL;
    log->read_ms = clock_ms();
    log_window_read(
        &log->window, log->job,
        &(struct log_request){.errors = evidence && evidence->in_stderr, .anchor = LOG_END, .around = LINES},
        NULL, NULL);
}

void preview_log_update(struct preview_log *log, const struct entry *entry)
{
    const struct job *job = entry && (entry->own || job_saved_files(entry->job)) && entry->job->detail &&
                                    entry->job->nodes && entry->job->files != FACT_LOADING
                                ? entry->job
                                : NULL;
    if (log->job && !(job && run_compare(job, log->job) == RUN_SAME && job->state == log->job->state))
        preview_log_close(log);
    if (!job)
        return;
    const struct config *config = monitor_config(entry->monitor);
    /* Nobody follows a log through a list that they have left alone for a minute. */
    double every_s = (double)monitor_idle_ms(entry->monitor) < 60000 ? fmin(config->refresh_jobs, 3)
                                                                     : config->refresh_usage;
    if (!log->job) {
        log->job = job_copy(job);
        timer_start(&log->rest, PAUSE_MS, read_end, log);
    } else if (job->state == STATE_RUNNING && !log->rest.due_ms && !log->window.asked_ms &&
               (double)(clock_ms() - log->read_ms) >= every_s * 1000) {
        read_end(log);
    }
}

void preview_log_close(struct preview_log *log)
{
    timer_stop(&log->rest);
    log_window_close(&log->window);
    job_free(log->job);
    log->job = NULL;
}
