#include "analysis/resubmit.h"

#include "judge/resubmit/dependencies.h"
#include "source/archive/submitted.h"
#include "source/slurm/action.h"
#include "source/slurm/queue.h"
#include "source/slurm/runs.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/quote.h"
#include "util/str.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void finish(void *context)
{
    struct resubmit *resubmit = context;
    const struct job *old = resubmit->facts.job;
    resubmit->busy = false;
    if (!resubmit->id || (resubmit->plan.other_cluster && !resubmit->cluster))
        return;
    /* The script may have been edited while a question waited, so it is then left for the next look. */
    archive_submitted(
        resubmit->source->archive,
        &(struct submitted){.cluster = str_or(resubmit->cluster, old->cluster),
                            .id = (uint32_t)parse_count(resubmit->id),
                            .began = resubmit->began,
                            .words = &resubmit->plan.command,
                            .environment = resubmit->plan.environment.at,
                            .directory = resubmit->plan.directory,
                            .script_path = resubmit->facts.original.script_path,
                            .script = resubmit->was_asked ? NULL : resubmit->facts.original.script,
                            .retry_of = resubmit->links ? NULL : format_count(old->key.base).text});
}

/* In the child. */
static int run_sbatch(void *context)
{
    const struct resubmit_plan *plan = &((struct resubmit *)context)->plan;
    bool moved = chdir(plan->directory) == 0;
    if (moved)
        execvpe(plan->command.at[0], plan->command.at, plan->environment.at);
    fprintf(stderr, "%s: %s\n", moved ? plan->command.at[0] : plan->directory, strerror(errno));
    return CHILD_CANNOT_RUN;
}

static void take_queued(void *context, struct job *job)
{
    jobs_add(&((struct resubmit *)context)->queue_after, job);
}

/* The one job of the plan's name that was not in the queue before, or 0. */
static uint32_t find_new_job(const struct resubmit *resubmit)
{
    uint32_t newest = resubmit->tasks.base;
    uint32_t found = 0;
    VEC_EACH (job, &resubmit->facts.queue)
        newest = MAX_OF(newest, (*job)->key.base);
    VEC_EACH (job, &resubmit->queue_after) {
        if ((*job)->key.base <= newest || !str_eq((*job)->name, resubmit->plan.name))
            continue;
        if (found && found != (*job)->key.base)
            return 0;
        found = (*job)->key.base;
    }
    return found;
}

static void queue_searched(void *context, const struct query_result *result)
{
    (void)result;
    struct resubmit *resubmit = context;
    uint32_t id = find_new_job(resubmit);
    resubmit->query = NULL;
    if (id)
        resubmit->id = xstrdup(format_count(id).text);
    else if (resubmit->timed_out)
        resubmit->error = xstrdup(_(
            "sbatch did not answer in time. Look at the queue before you try again: the job may be there."));
    else
        resubmit->error = xstrdup(_("sbatch named no new job. Look at the queue before you try again."));
    finish(resubmit);
}

static void sbatch_done(void *context, const struct child_result *result)
{
    struct resubmit *resubmit = context;
    struct slurm *slurm = resubmit->source->slurm;
    resubmit->sbatch = NULL;
    resubmit->timed_out = result->timed_out;
    if (result->status != 0 && !result->timed_out && !strstr(result->output, "Submitted batch job ")) {
        char *words = action_refusal(&(struct query_result){.errors = result->errors});
        resubmit->error = xasprintf(_("Slurm says: %s"), str_or(words, "-"));
        free(words);
        /* After a lost answer the job may be there all the same. */
        VEC_EACH (move, &resubmit->mover.moves)
            move->stays = strstr(result->errors, "timed out") != NULL;
        log_mover_undo(&resubmit->mover, finish, resubmit);
        return;
    }
    resubmit->id = sbatch_output_id(result->output, &resubmit->cluster);
    if (resubmit->id) {
        finish(resubmit);
        return;
    }
    /* The script itself may say --quiet or --wait. */
    feeds_charge(resubmit->source->feeds, queue_cost(slurm));
    resubmit->query = runs_load(slurm, RUNS_QUEUED, &(struct job_filter){.user = slurm->user}, take_queued,
                                queue_searched, resubmit);
}

static void logs_moved(void *context)
{
    struct resubmit *resubmit = context;
    if (resubmit->mover.error) {
        resubmit->error = xstrdup(resubmit->mover.error);
        log_mover_undo(&resubmit->mover, finish, resubmit);
        return;
    }
    feeds_charge(resubmit->source->feeds, 1);
    resubmit->began = clock_now();
    resubmit->sbatch =
        child_start(&(struct child_spec){.run = run_sbatch,
                                         .deadline_ms = 4 * resubmit->source->slurm->timeout_ms,
                                         .keeps_output = true,
                                         .on_exit = sbatch_done,
                                         .context = resubmit});
}

/* RUN as the task INDEX, with the logs that the new job will open. */
static void add_log_owner(struct resubmit *resubmit, const struct job *run, size_t index)
{
    const struct resubmit_plan *plan = &resubmit->plan;
    struct job *job = job_copy(run);
    job_detail_free(job->detail);
    job->detail = job_detail_copy(&(struct job_detail){
        .work_dir = plan->work_dir, .std_out = plan->logs[!plan->logs[0]], .std_err = plan->logs[1]});
    intern_set(&job->name, plan->name);
    if (resubmit->tasks.is_array)
        job->key = (struct job_id){run->key.base, (uint32_t)index, ID_TASK};
    if (!job->nodes)
        job->start = UNKNOWN;
    jobs_add(&resubmit->mover.jobs, job);
}

static void move_logs(struct resubmit *resubmit)
{
    const struct task_table *tasks = &resubmit->tasks;
    for (size_t i = 0; i < tasks->len && (resubmit->plan.logs[0] || resubmit->plan.logs[1]); i++) {
        const struct task *task = &tasks->at[i];
        if (task->reruns)
            add_log_owner(resubmit, task->run ? task->run : resubmit->facts.job, i);
        if (task->reruns && task->last_copy)
            add_log_owner(resubmit, task->last_copy, i);
    }
    log_mover_start(&resubmit->mover, logs_moved, resubmit);
}

/* What was shown is submitted, or nothing. */
static void checked_again(void *context)
{
    struct resubmit *resubmit = context;
    char *shown = quote_command(&resubmit->plan.command);
    resubmit_replan(resubmit);
    char *now = quote_command(&resubmit->plan.command);
    if (resubmit->plan.refusal)
        resubmit->error = xstrdup(resubmit->plan.refusal);
    else if (!str_eq(shown, now))
        resubmit->error =
            xstrdup(_("The job has changed since the command was shown, so nothing was submitted."));
    if (resubmit->error || resubmit->only_checks)
        finish(resubmit);
    else
        move_logs(resubmit);
    free(shown);
    free(now);
}

void resubmit_submit(struct resubmit *resubmit, bool was_asked)
{
    resubmit->busy = true;
    resubmit->was_asked = was_asked;
    /* A copy may have been submitted while the question waited. */
    if (was_asked)
        resubmit_facts_fetch(&resubmit->facts, FETCH_QUEUE, checked_again, resubmit);
    else
        move_logs(resubmit);
}

void resubmit_check_again(struct resubmit *resubmit)
{
    resubmit->only_checks = true;
    resubmit_submit(resubmit, true);
}

void resubmit_submit_checked(struct resubmit *resubmit)
{
    resubmit->busy = true;
    log_mover_clear(&resubmit->mover);
    move_logs(resubmit);
}

static void point_next(void *context, const struct query_result *result)
{
    struct resubmit *resubmit = context;
    resubmit->query = NULL;
    if (result && result->message && !resubmit->error)
        resubmit->error = action_refusal(result);
    while (!resubmit->query && resubmit->pointed < resubmit->facts.queue.len) {
        const struct job *job = resubmit->facts.queue.at[resubmit->pointed++];
        char *list = NULL;
        bool moves = job_phase(job) == PHASE_WAITING &&
                     dependencies_repoint(job->dependency, &resubmit->tasks, &resubmit->facts.queue,
                                          resubmit->id, &list) == REPOINT_POSSIBLE;
        char *id = job_id_plain(job->id);
        struct strings argv = {0};
        strings_add_all(&argv, "scontrol", "update", NULL);
        strings_addf(&argv, "JobId=%s", id);
        strings_addf(&argv, "Dependency=%s", str_or(list, ""));
        if (moves) {
            feeds_charge(resubmit->source->feeds, 1);
            resubmit->query = action_run(resubmit->source->slurm, &argv, point_next, resubmit);
        }
        strings_free(&argv);
        free(id);
        free(list);
    }
    resubmit->busy = resubmit->query != NULL;
}

void resubmit_point_waiting(struct resubmit *resubmit)
{
    point_next(resubmit, NULL);
}

char *resubmit_waiting_question(const struct resubmit *resubmit)
{
    enum { MAX_NAMED = 10 };
    struct buf ids = {0};
    for (size_t i = 0; i < MIN_OF(resubmit->waiting.len, (size_t)MAX_NAMED + 1); i++)
        buf_join(&ids, ", ", i < MAX_NAMED ? resubmit->waiting.at[i] : "...");
    char *question =
        xasprintf(ngettext("Job %s waits for the old job to succeed. Have it wait for job %s instead?",
                           "Jobs %s wait for the old job to succeed. Have them wait for job %s instead?",
                           resubmit->waiting.len),
                  buf_str(&ids), resubmit->id);
    buf_free(&ids);
    return question;
}
