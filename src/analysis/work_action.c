#include "analysis/work_action.h"

#include "judge/resubmit/dependencies.h"
#include "judge/work/work.h"
#include "source/slurm/action.h"
#include "util/i18n.h"
#include "util/quote.h"
#include "util/str.h"

enum { MAX_LINKS_AT_ONCE = 50 };

static bool is_unfinished(const struct job *job)
{
    return job_phase(job) == PHASE_RUNNING || job_phase(job) == PHASE_WAITING;
}

/* The last link that is in the queue, or NULL. */
static struct job *last_link_of(const struct jobs *jobs)
{
    struct job *last = NULL;
    VEC_EACH (job, jobs)
        if (is_unfinished(*job) && !str_eq((*job)->reason, "DependencyNeverSatisfied") &&
            (!last || (*job)->work.position > last->work.position))
            last = *job;
    return last;
}

bool work_action_applies(const struct jobs *jobs)
{
    enum work_kind kind = jobs->at[0]->work.kind;
    return kind == WORK_PIPELINE || (kind == WORK_CHAIN && last_link_of(jobs));
}

static void plan_links(struct work_action *action)
{
    struct job *last = last_link_of(&action->jobs);
    char *list = work_dependency_of(last);
    action->links = 1;
    VEC_EACH (job, &action->jobs) {
        action->links = MIN_OF(MAX_OF(action->links, (*job)->work.links_needed), MAX_LINKS_AT_ONCE);
        if ((*job)->work.is_stuck && !action->error)
            action->error = xstrdup(_("The chain makes no progress, so more links would not help."));
    }
    action->link_type = "afterany";
    for (const char *const *type = (const char *const[]){"afterok", "afternotok", "singleton", NULL}; *type;
         type++)
        action->link_type = strstr(str_or(list, ""), *type) ? *type : action->link_type;
    struct rerun_step *step = VEC_ADD(&action->rerun.steps);
    jobs_add(&step->jobs, last);
    step->submits = true;
    free(list);
}

struct renaming {
    const struct work_action *action;
    bool to_ids;
};

static void rename_job(void *context, const char *type, uint32_t id, const char *rest, struct buf *out)
{
    (void)type;
    const struct renaming *renaming = context;
    const struct rerun *rerun = &renaming->action->rerun;
    for (size_t i = 0; i < rerun->steps.len; i++) {
        if (!rerun->steps.at[i].submits || rerun->steps.at[i].jobs.at[0]->key.base != id)
            continue;
        if (renaming->to_ids)
            buf_printf(out, ":%s%s", str_or(renaming->action->resubmits[i].id, ""), rest);
        else
            buf_printf(out, ":NEW-%u%s", id, rest);
        return;
    }
    buf_printf(out, ":%u%s", id, rest);
}

/* With the new jobs' ids, or before there are any, with words that stand for them. NULL for none. */
static char *dependency_of(const struct work_action *action, size_t index, bool to_ids)
{
    const struct rerun_step *step = &action->rerun.steps.at[index];
    if (str_eq(action->link_type, "singleton"))
        return xstrdup(action->link_type);
    if (action->link_type)
        return xasprintf("%s:%s", action->link_type, str_or(action->resubmits->id, step->jobs.at[0]->id));
    return step->dependency
               ? dependencies_rewrite(step->dependency, rename_job, &(struct renaming){action, to_ids})
               : NULL;
}

static void set_dependency(const struct work_action *action, size_t index, bool to_ids)
{
    char *list = dependency_of(action, index, to_ids);
    strings_free(&action->resubmits[index].extra);
    if (list)
        strings_addf(&action->resubmits[index].extra, "--dependency=%s", list);
    free(list);
}

void work_action_start(struct work_action *action, struct source *source, const struct jobs *jobs)
{
    action->source = source;
    VEC_EACH (job, jobs)
        jobs_add(&action->jobs, job_copy(*job));
    if (jobs->at[0]->work.kind == WORK_CHAIN)
        plan_links(action);
    else
        rerun_plan(&action->jobs, &action->rerun);
    if (action->rerun.refusal)
        action->error = xstrdup(action->rerun.refusal);
    action->resubmits = xcalloc(action->rerun.steps.len + 1, sizeof *action->resubmits);
}

static bool has_completed(const struct jobs *jobs)
{
    VEC_EACH (job, jobs)
        if (work_ending_of(*job) != ENDING_DONE)
            return false;
    return true;
}

static bool has_note(const struct resubmit *resubmit, const char *text)
{
    VEC_EACH (note, &resubmit->plan.notes)
        if (str_eq(*note, text))
            return true;
    return false;
}

/* One that holds for every new job is said once, and any other with its stage's name. */
static void add_note(struct work_action *action, size_t index, const char *text)
{
    bool is_common = true;
    for (size_t i = 0; i < action->rerun.steps.len; i++)
        is_common &= !action->rerun.steps.at[i].submits || has_note(&action->resubmits[i], text);
    if (!is_common)
        strings_addf(&action->lines, "%s: %s", str_or(action->rerun.steps.at[index].jobs.at[0]->name, "-"),
                     text);
    else if (!index)
        strings_add(&action->lines, text);
}

static void describe(struct work_action *action)
{
    struct strings *lines = &action->lines;
    const char *directory = action->resubmits->plan.directory;
    if (action->links)
        strings_addf(lines,
                     ngettext("Add %d link after job %s, in %s?",
                              "Add %d links, one after another from job %s, in %s?",
                              (unsigned long)action->links),
                     action->links, action->rerun.steps.at[0].jobs.at[0]->id, directory);
    else
        strings_addf(lines, _("Run the pipeline again from %s, in %s?"),
                     str_or(action->rerun.steps.at[0].jobs.at[0]->name, "-"), str_or(directory, "-"));
    for (size_t i = 0; i < action->rerun.steps.len; i++) {
        const struct job *job = action->rerun.steps.at[i].jobs.at[0];
        const struct resubmit_plan *plan = &action->resubmits[i].plan;
        char *text = plan->directory ? quote_command(&plan->command) : dependency_of(action, i, false);
        if (action->links)
            strings_add(lines, text);
        else if (!plan->directory)
            strings_addf(lines, _("Job %u (%s) will wait for %s"), job->key.base, str_or(job->name, "-"),
                         text);
        else
            strings_addf(lines, "NEW-%u: %s", job->key.base, text);
        if (plan->directory && !str_eq(plan->directory, directory))
            strings_addf(lines, _("In %s:"), plan->directory);
        free(text);
    }
    for (size_t i = 0; i < action->rerun.steps.len; i++) {
        if (action->resubmits[i].plan.doubt)
            add_note(action, i, action->resubmits[i].plan.doubt);
        VEC_EACH (note, &action->resubmits[i].plan.notes)
            add_note(action, i, *note);
    }
}

static void fail(struct work_action *action, const struct job *job, const char *reason)
{
    if (reason && !action->error)
        action->error = xasprintf("%u (%s): %s", job->key.base, str_or(job->name, "-"), reason);
}

/* The three below return whether the step is over. */
static bool prepare(struct work_action *action, const struct rerun_step *step, struct resubmit *resubmit)
{
    const struct job *job = step->jobs.at[0];
    if (!step->submits)
        return true;
    if (!action->is_started) {
        resubmit->links = action->links;
        resubmit->is_stage = !action->links;
        resubmit->again = action->links || has_completed(&step->jobs);
        set_dependency(action, action->at, false);
        resubmit_start(resubmit, action->source, &step->jobs,
                       job->key.kind == ID_TASK || job->key.kind == ID_RANGE);
    }
    if (!resubmit_update(resubmit))
        return false;
    fail(action, job, resubmit->plan.refusal);
    return true;
}

/* It may wait for fewer jobs by now, but for no other. */
static bool still_waits(const struct job *job, const struct jobs *queue)
{
    bool waits = false;
    VEC_EACH (now, queue) {
        struct strings ids = {0};
        if (!str_eq((*now)->id, job->id) || job_phase(*now) != PHASE_WAITING)
            continue;
        dependencies_ids((*now)->dependency, &ids);
        waits = ids.len;
        VEC_EACH (id, &ids)
            waits &= strstr(str_or(job->dependency, ""), *id) != NULL;
        strings_free(&ids);
    }
    return waits;
}

static bool check(struct work_action *action, const struct rerun_step *step, struct resubmit *resubmit)
{
    const struct job *job = step->jobs.at[0];
    if (step->submits && !action->is_started)
        resubmit_check_again(resubmit);
    if (resubmit->busy)
        return false;
    fail(action, job, resubmit->error);
    /* The first step always submits, so it has just fetched the queue. */
    if (!step->submits && !still_waits(job, &action->resubmits->facts.queue))
        fail(action, job, _("The job has changed since the command was shown, so nothing was submitted."));
    return true;
}

static void dependency_changed(void *context, const struct query_result *result)
{
    struct work_action *action = context;
    char *refusal = action_refusal(result);
    action->query = NULL;
    fail(action, action->rerun.steps.at[action->at].jobs.at[0], refusal);
    free(refusal);
}

static void change_dependency(struct work_action *action, const struct job *job)
{
    struct strings argv = {0};
    char *list = dependency_of(action, action->at, true);
    char *id = job_id_plain(job->id);
    strings_add_all(&argv, "scontrol", "update", NULL);
    strings_addf(&argv, "JobId=%s", id);
    strings_addf(&argv, "Dependency=%s", str_or(list, ""));
    feeds_charge(action->source->feeds, 1);
    action->query = action_run(action->source->slurm, &argv, dependency_changed, action);
    strings_free(&argv);
    free(list);
    free(id);
}

static bool submit(struct work_action *action, const struct rerun_step *step, struct resubmit *resubmit)
{
    const struct job *job = step->jobs.at[0];
    if (!action->is_started && !step->submits) {
        change_dependency(action, job);
    } else if (!action->is_started) {
        set_dependency(action, action->at, true);
        free(resubmit->id);
        free(resubmit->cluster);
        resubmit->id = resubmit->cluster = NULL;
        resubmit_replan(resubmit);
        fail(action, job, resubmit->plan.refusal);
        if (!action->error)
            resubmit_submit_checked(resubmit);
    }
    if (resubmit->busy || action->query)
        return false;
    fail(action, job, resubmit->error);
    if (resubmit->id)
        buf_join(&action->submitted, ", ", resubmit->id);
    return true;
}

bool work_action_update(struct work_action *action)
{
    static bool (*const stages[])(struct work_action *, const struct rerun_step *,
                                  struct resubmit *) = {prepare, check, submit};
    while (action->at < action->rerun.steps.len && (!action->error || action->is_started)) {
        action->is_started = !stages[action->stage](action, &action->rerun.steps.at[action->at],
                                                    &action->resubmits[action->at]);
        if (action->is_started)
            return false;
        action->at += action->stage != STEPS_SUBMIT || --action->links <= 0;
        if (action->stage == STEPS_CHECK && action->at == action->rerun.steps.len) {
            action->stage = STEPS_SUBMIT;
            action->at = 0;
        }
    }
    if (!action->error && !action->lines.len)
        describe(action);
    action->busy = false;
    return true;
}

void work_action_confirm(struct work_action *action)
{
    action->busy = true;
    action->stage = STEPS_CHECK;
    action->at = 0;
}

void work_action_clear(struct work_action *action)
{
    query_cancel(action->query);
    for (size_t i = 0; i < action->rerun.steps.len; i++)
        resubmit_clear(&action->resubmits[i]);
    free(action->resubmits);
    rerun_free(&action->rerun);
    jobs_free(&action->jobs);
    strings_free(&action->lines);
    buf_free(&action->submitted);
    free(action->error);
    *action = (struct work_action){0};
}
