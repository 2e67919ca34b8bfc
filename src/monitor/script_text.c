#include "monitor/script_text.h"

#include "source/logs/log_find.h"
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

/* In a child: writes the path, a NUL and the text. */
static int read_from_disk(void *context)
{
    const struct script_text *script = context;
    struct buf text = {0};
    char *path = script_find(script->entry->job);
    bool found = path && buf_read_file(&text, path, LARGEST_SCRIPT) == 0;
    if (found)
        printf("%s%c%s", path, '\0', buf_str(&text));
    free(path);
    buf_free(&text);
    return found && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void take_bytes(void *context, const char *bytes, size_t len)
{
    buf_add(&((struct script_text *)context)->answer, bytes, len);
}

static void disk_done(void *context, const struct child_result *result)
{
    struct script_text *script = context;
    script->child = NULL;
    if (result->status == EXIT_SUCCESS) {
        script->path = xstrdup(script->answer.data);
        script->text = xstrdup(script->answer.data + strlen(script->path) + 1);
    } else {
        script->source = SCRIPT_NOWHERE;
    }
    buf_free(&script->answer);
}

void script_text_update(struct script_text *script, struct monitor *monitor, const struct entry *entry)
{
    if (!script->monitor) {
        /* Old numbers come round again, so the controller is asked only about a job that it may still have.
         */
        bool is_old = !entry->queued && entry->job->end > 0 && clock_now() - entry->job->end > HOUR;
        script->monitor = monitor;
        script->entry = entry;
        script->source = is_old ? SCRIPT_FROM_ACCOUNTING : SCRIPT_FROM_CONTROLLER;
        script->feed = (struct feed){.ask = ask_slurm, .context = script, .cost = !is_old};
        feed_start(monitor_feeds(monitor), &script->feed);
    }
    if (script->source != SCRIPT_FROM_DISK || script->text || script->child)
        return;
    const struct feed *detail = monitor_detail_feed(monitor);
    if (entry->job->detail)
        script->child = child_start(&(struct child_spec){
            .run = read_from_disk, .on_output = take_bytes, .on_exit = disk_done, .context = script});
    else if (detail->answered_at || detail->error)
        script->source = SCRIPT_NOWHERE;
}

void script_text_close(struct script_text *script)
{
    feed_stop(&script->feed);
    child_abandon(script->child);
    buf_free(&script->answer);
    free(script->text);
    free(script->path);
}
