#include "analysis/resubmit.h"

#include "judge/resubmit/dependencies.h"
#include "judge/usage/script_cost.h"
#include "model/task_list.h"
#include "source/slurm/action.h"
#include "source/slurm/failure.h"
#include "source/slurm/queue.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void resubmit_start(struct resubmit *resubmit, struct source *source, const struct jobs *jobs,
                    bool whole_array)
{
    struct jobs fresh = {0};
    VEC_EACH (job, jobs) { /* the script may just have been edited */
        struct job *copy = job_copy(*job);
        copy->files_read = false;
        intern_set(&copy->script, NULL);
        jobs_add(&fresh, copy);
    }
    resubmit->source = source;
    resubmit->old = jobs->at[0]->key.base;
    resubmit->analysis = analysis_of_jobs(source, &fresh, whole_array);
    jobs_free(&fresh);
}

/* The run that stands for all: the latest, or an array's example. */
static size_t subject_of(const struct resubmit *resubmit)
{
    const struct analysis *analysis = resubmit->analysis;
    const struct group *array = job_set_group(&analysis->set, 0, GROUP_ARRAY);
    return array && array->example != NO_JOB ? array->example : analysis->asked_len - 1;
}

static void take_queued(void *context, struct job *job)
{
    jobs_add(&((struct resubmit *)context)->queue, job);
}

static void take_remembered(void *context, struct job *job)
{
    jobs_add(&((struct resubmit *)context)->remembered, job);
}

static void remembered_done(void *context, const struct query_result *result)
{
    struct resubmit *resubmit = context;
    resubmit->query = NULL;
    resubmit->error = result->message ? xstrdup(result->message) : NULL;
}

static void queue_done(void *context, const struct query_result *result)
{
    struct resubmit *resubmit = context;
    remembered_done(resubmit, result);
    struct strings ids = {0};
    struct buf joined = {0};
    char *list = resubmit_dependencies(job_store_get(resubmit->analysis->store, subject_of(resubmit)));
    dependencies_ids(list, &ids);
    VEC_EACH (id, &ids)
        buf_join(&joined, ",", *id);
    if (joined.len && !resubmit->error)
        resubmit->query = queue_jobs(resubmit->source->slurm, &(struct job_filter){.ids = joined.data},
                                     take_remembered, remembered_done, resubmit);
    buf_free(&joined);
    strings_free(&ids);
    free(list);
}

/* Sets *TASKS for --array where only some are to run. Returns why none is, or NULL. */
static char *choose_tasks(struct resubmit *resubmit, char **tasks, bool *rest_done)
{
    const struct analysis *analysis = resubmit->analysis;
    struct strings ids = {0};
    bool unfinished = false;
    bool is_array = false;
    for (size_t i = 0; i < analysis->store->len; i++) {
        struct job_facts facts;
        job_set_facts(&analysis->set, i, &facts);
        const struct job *job = facts.job;
        if (job->key.base != resubmit->old || job->ran_again)
            continue;
        is_array |= job->key.kind == ID_TASK || job->key.kind == ID_RANGE;
        bool chosen = analysis->set.members[i].chosen;
        bool over = facts.ending != ENDING_NONE;
        unfinished |= chosen && !over;
        if (chosen && over && (ending_needs_redoing(facts.ending) || !analysis->whole_arrays))
            strings_add(&ids, job->id);
        else
            *rest_done &= facts.ending == ENDING_DONE;
    }
    *tasks = is_array && !resubmit->all_tasks ? task_list_of(&ids) : NULL;
    strings_free(&ids);
    if (*tasks)
        return NULL;
    if (unfinished)
        return xstrdup(_("It has not ended, so there is nothing to submit again."));
    return is_array && !resubmit->all_tasks
               ? xstrdup(_(
                     "Every task has completed. To run them all again, use sjtop resubmit with --all-tasks."))
               : NULL;
}

static void find_waiting(struct resubmit *resubmit)
{
    VEC_EACH (job, &resubmit->queue) {
        char *list = job_phase(*job) == PHASE_WAITING
                         ? dependencies_repoint((*job)->dependency, resubmit->old, "0")
                         : NULL;
        if (list)
            strings_add(&resubmit->waiting, (*job)->id);
        free(list);
    }
}

static void find_cost(struct resubmit *resubmit, const struct job *job)
{
    resubmit->cost = resubmit->plan.refusal ? JOB_COST_UNKNOWN
                                            : script_cost_again(job, &resubmit->plan.command, site_shared());
    char *text = job_cost_describe(&resubmit->cost, resubmit->source->config);
    if (text)
        strings_addf(&resubmit->plan.notes, _("It would cost at most %s."), text);
    free(text);
}

void resubmit_replan(struct resubmit *resubmit)
{
    static const struct strings nothing;
    const struct analysis *analysis = resubmit->analysis;
    char *tasks = NULL;
    bool rest_done = true;
    char *refusal = choose_tasks(resubmit, &tasks, &rest_done);
    struct verdict verdict;
    analysis_verdict(analysis, subject_of(resubmit), &verdict);
    const struct job *job = verdict.facts.job;
    resubmit_plan_free(&resubmit->plan);
    strings_free(&resubmit->waiting);
    strings_free(&resubmit->advice);
    for (size_t i = 0; i < verdict.advice.len && job->key.kind != ID_HET; i++)
        strings_add(&resubmit->advice, verdict.advice.at[i]);
    if (!source_owns(resubmit->source, job))
        resubmit->plan.refusal = xstrdup(_("Only its owner can submit a job again."));
    else if (refusal || resubmit->error)
        resubmit->plan.refusal = xstrdup(str_or(refusal, resubmit->error));
    else
        resubmit_plan_make(&(struct resubmit_wish){job, tasks,
                                                   resubmit->with_advice ? &resubmit->advice : &nothing,
                                                   &resubmit->extra, &resubmit->remembered},
                           &resubmit->plan);
    find_cost(resubmit, job);
    if (resubmit->with_advice && !resubmit->advice.len)
        strings_add(&resubmit->plan.notes, _("There is no change to advise."));
    /* The new job's success stands for the old one's only if it does all the work that is left. */
    if (rest_done || resubmit->all_tasks)
        find_waiting(resubmit);
    verdict_free(&verdict);
    free(refusal);
    free(tasks);
}

bool resubmit_update(struct resubmit *resubmit)
{
    struct slurm *slurm = resubmit->source->slurm;
    if (resubmit->ready || resubmit->query)
        return resubmit->ready;
    analysis_update(resubmit->analysis);
    if (resubmit->analysis->stage != STAGE_DONE)
        return false;
    site_watch_start(&resubmit->analysis->site, resubmit->source, SITE_FOR_FINDINGS, NULL); /* for the cost */
    if (!site_watch_settled(&resubmit->analysis->site))
        return false;
    if (!resubmit->asked_queue) {
        resubmit->asked_queue = true;
        feeds_charge(resubmit->source->feeds, queue_cost(slurm));
        resubmit->query =
            queue_jobs(slurm, &(struct job_filter){.user = slurm->user}, take_queued, queue_done, resubmit);
        return false;
    }
    resubmit_replan(resubmit);
    return resubmit->ready = true;
}

/* In the child. */
static int run_sbatch(void *context)
{
    const struct resubmit_plan *plan = &((struct resubmit *)context)->plan;
    bool moved = chdir(plan->directory) == 0 && setenv("PWD", plan->directory, 1) == 0;
    if (moved)
        execvp(plan->command.at[0], plan->command.at);
    fprintf(stderr, "%s: %s\n", moved ? plan->command.at[0] : plan->directory, strerror(errno));
    return CHILD_CANNOT_RUN;
}

/* A site's filter may print lines of its own. With --parsable, the last line is the number. */
static char *new_id_in(const char *output)
{
    static const char words[] = "Submitted batch job ";
    const char *at = strstr(output, words);
    for (const char *line = output; !strstr(output, words) && *line;
         line += strcspn(line, "\n"), line += *line != '\0')
        at = line;
    at = at && str_starts(at, words) ? at + strlen(words) : str_or(at, "");
    return strspn(at, "0123456789") ? xstrndup(at, strspn(at, "0123456789")) : NULL;
}

static void sbatch_done(void *context, const struct child_result *result)
{
    struct resubmit *resubmit = context;
    resubmit->sbatch = NULL;
    resubmit->busy = false;
    char *words = action_refusal(&(struct query_result){.errors = result->errors});
    if (result->timed_out)
        resubmit->error = xstrdup(_(
            "sbatch did not answer in time. Look at the queue before you try again: the job may be there."));
    else if (result->status != 0)
        resubmit->error = xasprintf(_("Slurm says: %s"), str_or(words, "-"));
    else
        resubmit->id = new_id_in(result->output);
    free(words);
}

void resubmit_submit(struct resubmit *resubmit)
{
    resubmit->busy = true;
    feeds_charge(resubmit->source->feeds, 1);
    resubmit->sbatch =
        child_start(&(struct child_spec){.run = run_sbatch,
                                         .deadline_ms = 4 * resubmit->source->slurm->timeout_ms,
                                         .keeps_output = true,
                                         .on_exit = sbatch_done,
                                         .context = resubmit});
}

static void point_next(void *context, const struct query_result *result)
{
    struct resubmit *resubmit = context;
    resubmit->query = NULL;
    if (result && result->message && !resubmit->error)
        resubmit->error = action_refusal(result);
    while (!resubmit->query && resubmit->pointed < resubmit->queue.len) {
        const struct job *job = resubmit->queue.at[resubmit->pointed++];
        char *list = job_phase(job) == PHASE_WAITING
                         ? dependencies_repoint(job->dependency, resubmit->old, resubmit->id)
                         : NULL;
        char *id = job_id_plain(job->id);
        struct strings argv = {0};
        strings_add_all(&argv, "scontrol", "update", NULL);
        strings_addf(&argv, "JobId=%s", id);
        strings_addf(&argv, "Dependency=%s", str_or(list, ""));
        if (list) {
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
    enum { MOST_NAMED = 10 };
    struct buf ids = {0};
    for (size_t i = 0; i < MIN_OF(resubmit->waiting.len, (size_t)MOST_NAMED + 1); i++)
        buf_join(&ids, ", ", i < MOST_NAMED ? resubmit->waiting.at[i] : "...");
    char *question =
        xasprintf(ngettext("Job %s waits for the old job to succeed. Have it wait for job %s instead?",
                           "Jobs %s wait for the old job to succeed. Have them wait for job %s instead?",
                           resubmit->waiting.len),
                  buf_str(&ids), resubmit->id);
    buf_free(&ids);
    return question;
}

void resubmit_clear(struct resubmit *resubmit)
{
    query_cancel(resubmit->query);
    child_abandon(resubmit->sbatch);
    analysis_free(resubmit->analysis);
    resubmit_plan_free(&resubmit->plan);
    jobs_free(&resubmit->queue);
    jobs_free(&resubmit->remembered);
    strings_free(&resubmit->extra);
    strings_free(&resubmit->advice);
    strings_free(&resubmit->waiting);
    free(resubmit->id);
    free(resubmit->error);
    *resubmit = (struct resubmit){0};
}
