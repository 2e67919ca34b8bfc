#include "analysis/requeue.h"

#include "judge/resubmit/resubmit_plan.h"
#include "source/script_file.h"
#include "source/slurm/submit_lines.h"
#include "util/i18n.h"
#include "util/str.h"

enum { SITE_POLL_MS = 50 };

void requeue_add(struct requeue *requeue, struct source *source, const struct job *job)
{
    if (source_owns(source, job))
        jobs_add(&requeue->mover.jobs, job_copy(job));
}

/* In the child. A script that has changed since does not tell, and a needless move loses nothing. */
static bool appends(struct job *job)
{
    struct submit_line line;
    struct directives script;
    struct sbatch_request request;
    char *path;
    char *text = script_file_read(job, &path);
    submit_line_read(&line, job->detail ? job->detail->submit_line : NULL);
    directives_read(&script, text && !script_file_changed(job, path) ? text : "", UNKNOWN);
    sbatch_request_make(&request, &line, &script);
    bool result = appends_to_logs(&request.options, site_shared());
    VEC_FREE(&request.options);
    directives_free(&script);
    submit_line_free(&line);
    free(text);
    free(path);
    return result;
}

static void finish(void *context)
{
    struct requeue *requeue = context;
    requeue->busy = false;
    requeue->on_done(requeue->context);
}

static bool names_job(const char *text, const char *id)
{
    for (const char *at = text; (at = strstr(at, id)); at++)
        if ((at == text || at[-1] == ' ') && !strspn(at + strlen(id), "0123456789_"))
            return true;
    return false;
}

static void requeued(void *context, const struct query_result *result)
{
    struct requeue *requeue = context;
    requeue->query = NULL;
    char *refusal = action_refusal(result);
    if (!refusal) {
        finish(requeue);
        return;
    }
    requeue->error = xasprintf(_("Slurm says: %s"), refusal);
    free(refusal);
    /* A job that Slurm did not name may have been requeued, and so may one whose answer was lost. */
    VEC_EACH (move, &requeue->mover.moves)
        move->stays = result->status == QUERY_UNREACHABLE ||
                      (requeue->request->ids.len > 1 && !names_job(result->errors, move->job->id));
    log_mover_undo(&requeue->mover, finish, requeue);
}

static void logs_moved(void *context)
{
    struct requeue *requeue = context;
    if (requeue->mover.error) {
        requeue->error = xstrdup(requeue->mover.error);
        log_mover_undo(&requeue->mover, finish, requeue);
    } else {
        requeue->query = action_start(requeue->source->slurm, requeue->request, requeued, requeue);
    }
}

static void await_site(void *context)
{
    struct requeue *requeue = context;
    if (site_watch_settled(&requeue->site))
        log_mover_start(&requeue->mover, logs_moved, requeue);
    else
        timer_start(&requeue->timer, SITE_POLL_MS, await_site, requeue);
}

static void lines_fetched(void *context, const struct query_result *result)
{
    (void)result; /* without them, no job is known to append */
    ((struct requeue *)context)->query = NULL;
    await_site(context);
}

void requeue_start(struct requeue *requeue, struct source *source, const struct action_request *request,
                   loop_callback *on_done, void *context)
{
    requeue->busy = true;
    requeue->source = source;
    requeue->request = request;
    requeue->on_done = on_done;
    requeue->context = context;
    requeue->mover.requeues = true;
    requeue->mover.is_spared = appends;
    requeue->site.once = true;
    site_watch_start(&requeue->site, source, SITE_BIT(SITE_CONFIG), NULL);
    requeue->query = submit_lines_fetch(source->slurm, &requeue->mover.jobs, lines_fetched, requeue);
}

void requeue_clear(struct requeue *requeue)
{
    query_cancel(requeue->query);
    timer_stop(&requeue->timer);
    site_watch_stop(&requeue->site);
    log_mover_clear(&requeue->mover);
    free(requeue->error);
    *requeue = (struct requeue){0};
}
