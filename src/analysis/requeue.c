#include "analysis/requeue.h"

#include "judge/resubmit/copies.h"
#include "judge/resubmit/resubmit_plan.h"
#include "judge/resubmit/task_table.h"
#include "source/script_file.h"
#include "source/slurm/queue.h"
#include "source/slurm/runs.h"
#include "source/slurm/submit_lines.h"
#include "util/i18n.h"
#include "util/str.h"

enum { SITE_POLL_MS = 50 };

void requeue_add(struct requeue *requeue, struct source *source, const struct job *job)
{
    if (source_owns(source, job))
        jobs_add(&requeue->mover.jobs, job_copy(job));
}

/* Whether the job at INDEX is the first of its array, and has ended: a running job is its own only copy. */
static bool may_have_copy(const struct jobs *jobs, size_t index)
{
    const struct job *job = jobs->at[index];
    return (!index || jobs->at[index - 1]->key.base != job->key.base) && job_phase(job) == PHASE_ENDED &&
           job->detail && job->detail->work_dir;
}

/* For the job at FIRST, and the tasks of its array that follow it. */
static char *find_copy(const struct requeue *requeue, size_t first)
{
    const struct jobs *jobs = &requeue->mover.jobs;
    const struct job *job = jobs->at[first];
    struct task_table tasks = {0};
    struct submit_line line;
    submit_line_read(&line, job->detail->submit_line);
    for (size_t i = first; i < jobs->len && jobs->at[i]->key.base == job->key.base; i++) {
        task_table_add_run(&tasks, jobs->at[i], true);
        task_table_mark_reruns(&tasks, format_count(jobs->at[i]->key.index).text);
    }
    const struct submit_line *known = job->detail->submit_line ? &line : NULL;
    VEC_EACH (other, &requeue->others)
        if ((!known || line.script || line.wrapped) &&
            copy_is(job, known, str_or(job->script_path, line.script), *other))
            task_table_add_copy(&tasks, *other);
    VEC_EACH (task, &tasks)
        task->run = NULL; /* requeueing what has completed, or still runs, is the user's choice */
    char *refusal = task_table_refusal(&tasks, true, false);
    submit_line_free(&line);
    VEC_FREE(&tasks);
    return refusal;
}

/* In the child. A script that has changed since does not tell, and a needless move loses nothing. */
static bool appends(struct job *job, const struct site *site)
{
    struct submit_line line;
    struct directives script;
    struct sbatch_request request;
    char *path;
    char *text = script_file_read(job, &path);
    submit_line_read(&line, job->detail ? job->detail->submit_line : NULL);
    directives_read(&script, text && !script_file_changed(job, path) ? text : "", UNKNOWN);
    sbatch_request_make(&request, &line, &script);
    bool result = appends_to_logs(&request.options, site);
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
    if (site_watch_is_done(&requeue->site))
        log_mover_start(&requeue->mover, logs_moved, requeue);
    else
        timer_start(&requeue->timer, SITE_POLL_MS, await_site, requeue);
}

static void look_for_copies(void *context, const struct query_result *result)
{
    (void)result; /* without their submit lines, jobs are told apart by name */
    struct requeue *requeue = context;
    requeue->query = NULL;
    for (size_t i = 0; i < requeue->mover.jobs.len && !requeue->error; i++)
        if (may_have_copy(&requeue->mover.jobs, i))
            requeue->error = find_copy(requeue, i);
    if (requeue->error)
        finish(requeue);
    else
        await_site(requeue);
}

static void take_queued(void *context, struct job *other)
{
    struct requeue *requeue = context;
    const struct jobs *jobs = &requeue->mover.jobs;
    bool may_be = false;
    for (size_t i = 0; i < jobs->len && !may_be; i++)
        may_be = may_have_copy(jobs, i) && copy_may_be(jobs->at[i], other);
    if (may_be && (!state_is_over(other->state) || other->state == STATE_COMPLETED))
        jobs_add(&requeue->others, other);
    else
        job_free(other);
}

static void queue_fetched(void *context, const struct query_result *result)
{
    struct requeue *requeue = context;
    requeue->query = NULL;
    if (result->status == QUERY_OK) {
        requeue->query =
            submit_lines_fetch(requeue->source->slurm, &requeue->others, look_for_copies, requeue);
    } else {
        requeue->error = xstrdup(_("Nothing was requeued, since the queue could not be checked for a copy."));
        finish(requeue);
    }
}

/* The queue is read now, since a list on screen may be old, filtered or still to come. The controller
 * remembers a copy at least as long as the job that it was made from. */
static void lines_fetched(void *context, const struct query_result *result)
{
    (void)result; /* without them, no job is known to append */
    struct requeue *requeue = context;
    struct slurm *slurm = requeue->source->slurm;
    requeue->query = NULL;
    bool any = false;
    for (size_t i = 0; i < requeue->mover.jobs.len && !any; i++)
        any = may_have_copy(&requeue->mover.jobs, i);
    if (!any) {
        await_site(requeue);
        return;
    }
    feeds_charge(requeue->source->feeds, queue_cost(slurm));
    requeue->query = runs_load(slurm, RUNS_QUEUED, &(struct job_filter){.user = slurm->user}, take_queued,
                               queue_fetched, requeue);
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
    requeue->mover.site = source->site;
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
    jobs_free(&requeue->others);
    free(requeue->error);
    *requeue = (struct requeue){0};
}
