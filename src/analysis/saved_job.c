#include "analysis/saved_job.h"

#include <stdlib.h>

#include "analysis/job_log.h"
#include "judge/findings/recorded.h"
#include "source/recording/load.h"
#include "source/slurm/site_text.h"
#include "util/str.h"

/* The cause is found again so that it is in the reader's language. The saved one stays where the two differ,
 * as when it came from a rule of the site's. The metrics and an error in set-up are read from what was saved
 * of the log. */
static void reword_cause(const struct source *source, struct job *job)
{
    if (!job->log || job_saved_files(job)->logs.out.status == EXCERPT_UNNAMED)
        return;
    struct log_verdict *fresh = job_log_judge(source, job, &job_saved_files(job)->logs);
    struct log_verdict *old = job->log;
    bool same = old->cause ? fresh->cause && fresh->cause->code == old->cause->code && !old->cause->link &&
                                 str_eq(fresh->cause->subject, old->cause->subject)
                           : !fresh->cause;
    if (same) {
        struct log_verdict kept = *old;
        old->cause = fresh->cause;
        old->no_cause = fresh->no_cause;
        fresh->cause = kept.cause;
        fresh->no_cause = kept.no_cause;
    }
    if (fresh->setup_error) {
        free(old->setup_error);
        old->setup_error = xstrdup(fresh->setup_error);
    }
    old->metrics = metrics_copy(fresh->metrics);
    log_verdict_free(fresh);
}

const char *saved_job_open(struct saved_job *saved, struct buf *text, const struct config *config)
{
    *saved = (struct saved_job){.config = *config};
    config_init(&saved->thresholds);
    const char *trouble = job_file_read(&saved->file, text);
    if (!trouble && saved->file.live.len)
        trouble = snapshot_read(&saved->live, &saved->file.live);
    if (trouble)
        return trouble;
    /* A later release may have thresholds that this one lacks. */
    free(config_parse(&saved->thresholds, buf_str(&saved->file.thresholds), "", false));
    config_borrow_thresholds(&saved->config, &saved->thresholds);
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (saved->file.site_known & SITE_BIT(part))
            site_read(&saved->site, part, buf_str(&saved->file.site[part]), str_or(saved->file.user, ""));
    struct source *source = saved->source = source_new(&saved->config, NULL, &saved->store);
    source->job_file = &saved->file;
    source->site = &saved->site;
    source->snapshot = saved->live.job ? &saved->live.live : NULL;
    VEC_EACH (each, &saved->file.jobs) {
        struct job *job = *each;
        struct recording_summary *summary = recording_load(&saved->config, job);
        recorded_take(job, recorded_observed(job, summary, &saved->config));
        recording_summary_free(summary);
        reword_cause(source, job);
        job_store_add(&saved->store, job_copy(job));
    }
    return NULL;
}

void saved_job_close(struct saved_job *saved)
{
    source_free(saved->source);
    job_store_free(&saved->store);
    snapshot_free(&saved->live);
    site_free(&saved->site);
    job_file_free(&saved->file);
    config_free(&saved->thresholds);
}
