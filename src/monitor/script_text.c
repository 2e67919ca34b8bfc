#include "monitor/script_text.h"

#include "model/saved_files.h"
#include "source/archive/archive_load.h"
#include "source/slurm/stored.h"
#include "util/child.h"
#include "util/units.h"

#include <stdio.h>

static void slurm_done(void *context, const struct query_result *result)
{
    struct script_text *script = context;
    if (result->status == QUERY_UNREACHABLE && script->source == SCRIPT_FROM_CONTROLLER) {
        feed_done(&script->feed, result);
        return;
    }
    feed_done(&script->feed, &(struct query_result){0});
    const char *text = stored_script_text(result->output);
    if (text) {
        script->text = xstrdup(text);
    } else if (++script->source == SCRIPT_FROM_ACCOUNTING) {
        script->feed.cost = 0;
        feed_refresh(&script->feed);
    }
}

static struct query *ask_slurm(void *context)
{
    struct script_text *script = context;
    return stored_script(monitor_slurm(script->monitor), script->entry->job,
                         script->source == SCRIPT_FROM_CONTROLLER, slurm_done, script);
}

static void archive_done(void *context, const struct query_result *result)
{
    (void)result;
    struct script_text *script = context;
    const struct entry *entry = script->entry;
    const struct archived *archived = script->archived->archived;
    script->query = NULL;
    if (archived && archived->script) {
        script->text = xstrdup(archived->script);
        return;
    }
    /* Old numbers come round again, so the controller is asked only about a job that it may still have. */
    bool is_old = !entry->queued && entry->job->end > 0 && clock_now() - entry->job->end > HOUR;
    script->source = is_old ? SCRIPT_FROM_ACCOUNTING : SCRIPT_FROM_CONTROLLER;
    script->feed = (struct feed){.ask = ask_slurm, .context = script, .cost = !is_old};
    feed_start(monitor_feeds(script->monitor), &script->feed);
}

void script_text_update(struct script_text *script, struct monitor *monitor, const struct entry *entry)
{
    const struct saved_files *saved = job_saved_files(entry->job);
    if (saved && !script->monitor) {
        script->monitor = monitor;
        const char *submitted =
            saved->submitted_script.len ? saved->submitted_script.data : job_script_archived(entry->job);
        script->text = submitted ? xstrdup(submitted) : NULL;
        script->source = script->text ? SCRIPT_FROM_CONTROLLER : SCRIPT_FROM_DISK;
    }
    script->entry = entry;
    if (!script->monitor) {
        script->monitor = monitor;
        script->archived = job_copy(entry->job);
        script->query =
            archive_load_with_file(monitor_slurm(monitor), script->archived, archive_done, script);
    }
    if (script->source != SCRIPT_FROM_DISK || script->text || entry->job->files == FACT_LOADING)
        return;
    if (entry->job->script)
        script->text = xstrdup(entry->job->script);
    else
        script->source = SCRIPT_NOWHERE;
}

const struct job *script_text_job(const struct script_text *script)
{
    const struct archived *archived = script->archived ? script->archived->archived : NULL;
    return archived && archived->script_path ? script->archived : script->entry->job;
}

void script_text_close(struct script_text *script)
{
    feed_stop(&script->feed);
    query_cancel(script->query);
    job_free(script->archived);
    free(script->text);
}
