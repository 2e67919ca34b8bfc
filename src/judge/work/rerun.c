#include "judge/work/rerun.h"

#include "judge/resubmit/dependencies.h"
#include "judge/work/work.h"
#include "util/i18n.h"
#include "util/str.h"

enum { MAX_STAGES = 1000, MAX_SUBMITTED = 30 };

struct stage {
    struct jobs jobs;
    uint32_t base, superseded_by;
    bool running, waiting, started, undone, reruns, is_planned;
    char *dependency;
};

struct planner {
    VEC(struct stage) stages;
    const struct stage *stage; /* whose dependency is being read */
    bool follows_rerun, follows_unplanned;
    char *refusal;
};

static struct stage *find_stage(const struct planner *planner, uint32_t base)
{
    VEC_EACH (stage, &planner->stages)
        if (stage->base == base)
            return stage;
    return NULL;
}

static void add_job(struct planner *planner, struct job *job)
{
    struct stage *stage = find_stage(planner, job->key.base);
    if (!stage)
        (stage = VEC_ADD(&planner->stages))->base = job->key.base;
    if (job->ran_again)
        return;
    jobs_add(&stage->jobs, job);
    stage->superseded_by = MAX_OF(stage->superseded_by, job->work.superseded_by);
    stage->running |= job_phase(job) == PHASE_RUNNING;
    stage->waiting |= job_phase(job) == PHASE_WAITING;
    stage->started |= job->nodes != NULL;
    stage->undone |= !job->work.superseded_by && ending_needs_redoing(work_ending_of(job));
    if (!stage->dependency)
        stage->dependency = job_phase(job) == PHASE_WAITING && job->dependency ? xstrdup(job->dependency)
                                                                               : work_dependency_of(job);
}

/* Takes over TEXT. */
static void refuse(struct planner *planner, char *text)
{
    if (planner->refusal)
        free(text);
    else
        planner->refusal = text;
}

/* Slurm refuses a condition on a job that it has forgotten, so one that is met is dropped. */
static void mend(void *context, const char *type, uint32_t id, const char *rest, struct buf *out)
{
    struct planner *planner = context;
    const struct stage *awaited = find_stage(planner, id);
    for (size_t i = 0; awaited && awaited->superseded_by && !awaited->undone && i < MAX_STAGES; i++)
        awaited = find_stage(planner, awaited->superseded_by);
    bool is_live = awaited && (awaited->running || awaited->waiting);
    if (!awaited && planner->stage->waiting)
        buf_printf(out, ":%u%s", id, rest);
    else if (!awaited && !planner->stage->started)
        refuse(planner,
               xasprintf(_("Job %u waited for job %u, which is not in the list."), planner->stage->base, id));
    if (!awaited)
        return;
    planner->follows_rerun |= awaited->reruns;
    planner->follows_unplanned |= !awaited->is_planned && awaited != planner->stage;
    if (awaited->reruns && (*rest == '_' || str_eq(type, "aftercorr")) && awaited->started)
        refuse(planner, xasprintf(_("Job %u waits for single tasks; submit its stages again one by one."),
                                  planner->stage->base));
    if (awaited->reruns || is_live)
        buf_printf(out, ":%u%s", awaited->base, rest);
    else if (str_eq(type, "afternotok") && !planner->stage->started)
        planner->follows_unplanned = true; /* it was to run only after a failure, and there was none */
}

/* Returns whether it could be decided, which it can once all that it waits for has been. */
static bool plan_stage(struct planner *planner, struct stage *stage, struct rerun *out)
{
    planner->stage = stage;
    planner->follows_rerun = planner->follows_unplanned = false;
    char *list = stage->dependency ? dependencies_rewrite(stage->dependency, mend, planner) : NULL;
    bool is_past = stage->superseded_by && !stage->undone;
    bool is_hit = !is_past && (stage->undone || planner->follows_rerun) && stage->jobs.len;
    stage->is_planned = is_past || !planner->follows_unplanned;
    if (!stage->is_planned || !is_hit) {
        free(list);
        return stage->is_planned;
    }
    if (stage->running || (stage->waiting && stage->started))
        refuse(planner, xasprintf(_("Job %u still runs. Wait for it, or cancel it first."), stage->base));
    if (stage->dependency && strchr(stage->dependency, '?'))
        refuse(planner,
               xasprintf(_("Job %u waits for any one of several jobs; submit the stages again one by one."),
                         stage->base));
    stage->reruns = !stage->waiting;
    VEC_PUSH(&out->steps, ((struct rerun_step){stage->jobs, stage->reruns, list}));
    stage->jobs = (struct jobs){0};
    return true;
}

void rerun_plan(const struct jobs *jobs, struct rerun *out)
{
    struct planner planner = {0};
    size_t submitted = 0;
    *out = (struct rerun){0};
    VEC_EACH (job, jobs)
        if (planner.stages.len <= MAX_STAGES)
            add_job(&planner, *job);
    for (bool goes_on = planner.stages.len <= MAX_STAGES; goes_on;) {
        goes_on = false;
        VEC_EACH (stage, &planner.stages)
            goes_on |= !stage->is_planned && plan_stage(&planner, stage, out);
    }
    VEC_EACH (step, &out->steps)
        submitted += step->submits;
    if (planner.stages.len > MAX_STAGES || submitted > MAX_SUBMITTED)
        refuse(&planner, xasprintf(_("sjtop submits at most %d stages at once."), MAX_SUBMITTED));
    else if (!submitted)
        refuse(&planner, xstrdup(_("No stage has failed, so there is nothing to run again.")));
    out->refusal = planner.refusal;
    VEC_EACH (stage, &planner.stages) {
        VEC_FREE(&stage->jobs);
        free(stage->dependency);
    }
    VEC_FREE(&planner.stages);
}

void rerun_free(struct rerun *rerun)
{
    VEC_EACH (step, &rerun->steps) {
        VEC_FREE(&step->jobs);
        free(step->dependency);
    }
    VEC_FREE(&rerun->steps);
    free(rerun->refusal);
    rerun->refusal = NULL;
}
