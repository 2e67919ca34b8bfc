#include "analysis/resubmit.h"

#include "judge/resubmit/copies.h"
#include "judge/resubmit/dependencies.h"
#include "judge/usage/script_cost.h"
#include "model/task_list.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"

#include <unistd.h>

void resubmit_start(struct resubmit *resubmit, struct source *source, const struct jobs *jobs,
                    bool whole_array)
{
    struct jobs fresh = {0};
    VEC_EACH (job, jobs) { /* the script may just have been edited */
        struct job *copy = job_copy(*job);
        copy->files = FACT_ABSENT;
        intern_set(&copy->script, NULL);
        jobs_add(&fresh, copy);
    }
    resubmit->source = source;
    resubmit->facts.source = source;
    resubmit->analysis = analysis_of_jobs(source, &fresh, whole_array);
    jobs_free(&fresh);
}

/* The run that stands for all: the latest, or an array's example. */
static size_t subject_of(const struct resubmit *resubmit)
{
    const struct analysis *analysis = resubmit->analysis;
    const struct group *array = job_set_group(&analysis->set, 0, GROUP_ARRAY);
    for (size_t i = analysis->asked_len;
         i-- > 0;) { /* the command line's options are the first component's */
        const struct job *job = job_store_view(analysis->store, i);
        if (job->key.kind == ID_HET && !job->key.index)
            return i;
    }
    return array && array->example != NO_JOB ? array->example : analysis->asked_len - 1;
}

/* Accounting's word counts only for what has ended, and the controller's overrides it. */
static void list_runs(struct resubmit *resubmit)
{
    const struct resubmit_facts *facts = &resubmit->facts;
    uint32_t base = facts->job->key.base;
    task_table_add_run(&resubmit->tasks, facts->job, false);
    VEC_EACH (job, &facts->tasks)
        if (job_phase(*job) == PHASE_ENDED && (*job)->key.base == base &&
            str_eq((*job)->name, facts->job->name))
            task_table_add_run(&resubmit->tasks, *job, false);
    VEC_EACH (job, &facts->queue)
        if ((*job)->key.base == base)
            task_table_add_run(&resubmit->tasks, *job, true);
}

/* Sets *TASKS for --array. Returns why none is to run, or NULL. */
static char *choose_tasks(struct resubmit *resubmit, char **tasks)
{
    const struct analysis *analysis = resubmit->analysis;
    struct strings ids = {0};
    bool unfinished = false;
    for (size_t i = 0; i < analysis->store->len; i++) {
        struct job_facts facts;
        job_set_facts(&analysis->set, i, &facts);
        const struct job *job = facts.job;
        if (job->key.base != resubmit->tasks.base || job->ran_again || !analysis->set.members[i].chosen)
            continue;
        bool redo = ending_needs_redoing(facts.ending);
        unfinished |= facts.ending == ENDING_NONE;
        if (redo && job->state == STATE_COMPLETED)
            task_table_mark_hidden_failure(&resubmit->tasks, job);
        if (facts.ending != ENDING_NONE && (redo || !analysis->whole_arrays))
            strings_add(&ids, job->id);
    }
    bool is_array = resubmit->tasks.is_array;
    bool all = resubmit->all_tasks || (resubmit->again && !ids.len);
    *tasks = !is_array ? NULL : all ? task_table_list(&resubmit->tasks) : task_list_of(&ids);
    strings_free(&ids);
    if (unfinished && !resubmit->links && (all || !*tasks))
        return xstrdup(_("It has not ended, so there is nothing to submit again."));
    return is_array && !*tasks
               ? xstrdup(_(
                     "Every task has completed. To run them all again, use sjtop resubmit with --all-tasks."))
               : NULL;
}

/* A copy may match the first command or the new one. */
static void find_copies(struct resubmit *resubmit)
{
    const struct resubmit_facts *facts = &resubmit->facts;
    const struct strings *commands[] = {&resubmit->plan.command, &facts->original.words};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct submit_line line;
        submit_line_of_words(&line, commands[i]);
        VEC_EACH (other, &facts->others)
            if (copy_is(facts->job, &line, facts->original.script_path, *other))
                task_table_add_copy(&resubmit->tasks, *other);
        submit_line_free(&line);
    }
}

static void find_waiting(struct resubmit *resubmit)
{
    VEC_EACH (job, &resubmit->facts.queue) {
        if (job_phase(*job) != PHASE_WAITING || !strstr(str_or((*job)->dependency, ""), "afterok"))
            continue;
        char *list;
        enum repointing repointing =
            dependencies_repoint((*job)->dependency, &resubmit->tasks, &resubmit->facts.queue, "0", &list);
        if (repointing == REPOINT_POSSIBLE && !resubmit->plan.other_cluster)
            strings_add(&resubmit->waiting, (*job)->id);
        else if (repointing != REPOINT_NEEDLESS)
            strings_addf(
                &resubmit->plan.notes,
                _("Job %s is left waiting for the old job, since the new one is not all that it needs."),
                (*job)->id);
        free(list);
    }
}

static void find_cost(struct resubmit *resubmit)
{
    struct job job = *resubmit->facts.job;
    job.script = resubmit->facts.original.script;
    resubmit->cost = script_cost_again(&job, &resubmit->plan.command, resubmit->source->site);
    char *text = job_cost_describe(&resubmit->cost, resubmit->source->config);
    if (text)
        strings_addf(&resubmit->plan.notes,
                     resubmit->links > 1 ? _("Each would cost at most %s.") : _("It would cost at most %s."),
                     text);
    free(text);
}

static void find_advice(struct resubmit *resubmit)
{
    struct verdict verdict;
    analysis_verdict(resubmit->analysis, subject_of(resubmit), &verdict);
    for (size_t i = 0; i < verdict.advice.len && verdict.facts.job->key.kind != ID_HET; i++)
        strings_add(&resubmit->advice, verdict.advice.at[i]);
    verdict_free(&verdict);
}

/* A second job after the same link would run beside the first, on one checkpoint. */
static char *why_not_in_chain(const struct resubmit *resubmit)
{
    const struct job *job = resubmit->facts.job;
    if (job->work.superseded_by && !resubmit->again && job->key.kind == ID_PLAIN)
        return xasprintf(_("Job %u has since taken over."), job->work.superseded_by);
    VEC_EACH (other, &resubmit->facts.queue)
        if (resubmit->links && (*other)->name == job->name && (*other)->key.base > job->key.base &&
            job_phase(*other) == PHASE_WAITING &&
            (strstr(str_or((*other)->dependency, ""), job->id) ||
             strstr(str_or((*other)->dependency, ""), "singleton")))
            return xasprintf(_("Job %s already follows it."), (*other)->id);
    return NULL;
}

static void make_plan(struct resubmit *resubmit, const char *tasks)
{
    static const struct strings nothing;
    const struct resubmit_facts *facts = &resubmit->facts;
    const char *cluster = resubmit->source->slurm->cluster;
    struct job_record record = resubmit_facts_record(facts);
    struct resubmit_plan *plan = &resubmit->plan;
    resubmit_plan_make(
        &(struct resubmit_wish){.record = &record,
                                .original = &facts->original,
                                .as_typed = resubmit->edited,
                                .keeps_logs = resubmit->links,
                                .tasks = tasks,
                                .cluster = cluster ? str_or(facts->job->cluster, cluster) : NULL,
                                .advice = resubmit->with_advice ? &resubmit->advice : &nothing,
                                .extra = &resubmit->extra,
                                .awaited = &facts->awaited,
                                .environment = environ},
        plan);
    if (plan->refusal)
        return;
    task_table_mark_reruns(&resubmit->tasks, plan->tasks);
    find_copies(resubmit);
    plan->refusal =
        task_table_refusal(&resubmit->tasks, resubmit->again || resubmit->all_tasks, resubmit->again);
    plan->refusal = plan->refusal ? plan->refusal : why_not_in_chain(resubmit);
    find_cost(resubmit);
    if (resubmit->with_advice && !resubmit->advice.len)
        strings_add(&plan->notes, _("There is no change to advise."));
    if (!resubmit->is_stage && !resubmit->links)
        find_waiting(resubmit);
}

void resubmit_replan(struct resubmit *resubmit)
{
    const struct resubmit_facts *facts = &resubmit->facts;
    resubmit_plan_free(&resubmit->plan);
    strings_free(&resubmit->waiting);
    strings_free(&resubmit->advice);
    VEC_FREE(&resubmit->tasks);
    resubmit->cost = JOB_COST_UNKNOWN;
    find_advice(resubmit);
    list_runs(resubmit);
    char *tasks = NULL;
    char *refusal = choose_tasks(resubmit, &tasks);
    const char *reason = str_or(refusal, str_or(facts->error, facts->original.refusal));
    if (!source_owns(resubmit->source, facts->job))
        reason = _("Only its owner can submit a job again.");
    if (reason)
        resubmit->plan.refusal = xstrdup(reason);
    else
        make_plan(resubmit, tasks);
    free(refusal);
    free(tasks);
}

static void facts_fetched(void *context)
{
    struct resubmit *resubmit = context;
    resubmit_replan(resubmit);
    resubmit->ready = true;
}

bool resubmit_update(struct resubmit *resubmit)
{
    if (resubmit->facts.job)
        return resubmit->ready;
    analysis_update(resubmit->analysis);
    if (resubmit->analysis->stage != STAGE_DONE)
        return false;
    site_watch_start(&resubmit->analysis->site, resubmit->source, SITE_FOR_FINDINGS, NULL);
    if (!site_watch_is_done(&resubmit->analysis->site))
        return false;
    resubmit->facts.job = job_copy(job_store_get(resubmit->analysis->store, subject_of(resubmit)));
    if (source_owns(resubmit->source, resubmit->facts.job))
        resubmit_facts_fetch(&resubmit->facts, FETCH_SUBMIT_LINE, facts_fetched, resubmit);
    else
        facts_fetched(resubmit);
    return resubmit->ready;
}

void resubmit_edit(struct resubmit *resubmit, const struct strings *command)
{
    struct resubmit_facts *facts = &resubmit->facts;
    strings_free(&facts->known_words);
    VEC_EACH (word, command)
        strings_add(&facts->known_words, *word);
    if (!facts->known_directory)
        facts->known_directory = xstrdup(resubmit->plan.directory);
    resubmit->edited = true;
    resubmit->ready = false;
    resubmit_facts_fetch(facts, FETCH_ORIGINAL, facts_fetched, resubmit);
}

void resubmit_clear(struct resubmit *resubmit)
{
    query_cancel(resubmit->query);
    child_abandon(resubmit->sbatch);
    analysis_free(resubmit->analysis);
    resubmit_plan_free(&resubmit->plan);
    resubmit_facts_clear(&resubmit->facts);
    log_mover_clear(&resubmit->mover);
    VEC_FREE(&resubmit->tasks);
    jobs_free(&resubmit->queue_after);
    strings_free(&resubmit->extra);
    strings_free(&resubmit->advice);
    strings_free(&resubmit->waiting);
    free(resubmit->id);
    free(resubmit->cluster);
    free(resubmit->error);
    *resubmit = (struct resubmit){0};
}
