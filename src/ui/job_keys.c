/* Hands a key that is about jobs, with the jobs that it is about, to the code that serves it. */
#include "analysis/job_log.h"
#include "ui/copy.h"
#include "ui/fix.h"
#include "ui/job_actions.h"
#include "ui/stack.h"
#include "ui/table.h"
#include "ui/view_compare.h"
#include "util/i18n.h"

/* Of several, the first that failed says most. */
static const struct job *first_failed(const struct entries *targets)
{
    VEC_EACH (entry, targets)
        if ((*entry)->job->work.leads && (*entry)->job->key.kind == ID_PLAIN)
            return (*entry)->job;
    VEC_EACH (entry, targets)
        if ((*entry)->ending == ENDING_FAILED && !(*entry)->job->work.superseded_by)
            return (*entry)->job;
    return targets->at[0]->job;
}

/* 0 unless they are tasks of one array. */
static uint32_t array_of(const struct entries *targets)
{
    const struct job *job = targets->at[0]->job;
    bool one_array = job->key.kind != ID_PLAIN &&
                     targets->at[0]->monitor == targets->at[targets->len - 1]->monitor &&
                     job->key.base == targets->at[targets->len - 1]->job->key.base;
    return one_array && (targets->len > 1 || job->key.kind == ID_RANGE) ? job->key.base : 0;
}

static void copy_from(struct app *app, const struct entries *targets)
{
    const struct level *level = stack_top(app);
    struct strings texts = {0};
    if (level->tabs[level->current]->copies)
        level->tabs[level->current]->copies(level->selves[level->current], &texts);
    if (targets->len)
        notebook_commands(targets->at[0]->job, &texts);
    struct buf ids = {0};
    VEC_EACH (entry, targets)
        buf_join(&ids, ",", (*entry)->job->id);
    if (ids.len)
        strings_add(&texts, array_of(targets) ? format_count(array_of(targets)).text : ids.data);
    buf_truncate(&ids, 0);
    const struct table *table = stack_table(app);
    if (table && !(table->source && table->source->jobs))
        table_names(table, &ids);
    if (ids.len)
        strings_add(&texts, ids.data);
    buf_free(&ids);
    copy_offer(app, &texts);
}

static void resubmit_targets(struct app *app, const struct entries *targets, bool tagged)
{
    struct jobs jobs = {0};
    bool one = true;
    bool one_work = !tagged && targets->at[0]->job->work.kind;
    VEC_EACH (entry, targets) {
        one &= (*entry)->monitor == targets->at[0]->monitor &&
               (*entry)->job->key.base == targets->at[0]->job->key.base;
        jobs_add(&jobs, (*entry)->job);
    }
    /* Tagged tasks stand for themselves, and an array's row for all of it. */
    const struct job *first = targets->at[0]->job;
    if (one && !(one_work && first->work.kind == WORK_CHAIN && job_phase(first) != PHASE_ENDED))
        app_resubmit(app, &jobs, jobs.len > 1 && !tagged && first->key.kind != ID_HET);
    else if (one_work)
        app_resubmit_work(app, targets->at[0]);
    else
        app_notify(app, STYLE_INFO, "%s",
                   _("Submit one job or array at a time; a workflow's jobs are for its driver to submit."));
    VEC_FREE(&jobs);
}

static void run_own_action(struct app *app, int action, const struct entries *targets, bool tagged)
{
    const struct job *job = first_failed(targets);
    if (targets->len > 1 && (tagged || !array_of(targets)))
        app_notify(app, STYLE_INFO, "%s", _("Select one job or one array for that."));
    else
        own_action_begin(&app->own_action, &app_config(app)->actions.at[action - ACTION_COUNT], job,
                         array_of(targets) ? format_count(array_of(targets)).text : job->id,
                         stack_top(app)->node);
}

static void act_on_targets(struct app *app, int action, const struct entries *targets, bool tagged)
{
    const struct level *level = stack_top(app);
    const struct entry *child = NULL;
    if (action == ACTION_LOG && level->entry)
        stack_show_view(app, &view_output);
    else if (action == ACTION_LOG)
        app_open_job(app, first_failed(targets), &view_output);
    else if (action == ACTION_COPY)
        copy_from(app, targets);
    else if (action == ACTION_FAILED_CHILD && targets->len > 1)
        app_open_job(app, first_failed(targets), NULL);
    else if (action == ACTION_FAILED_CHILD &&
             (child = monitor_failed_child(targets->at[0]->monitor, targets->at[0])))
        app_open_job(app, child->job, NULL);
    else if (action == ACTION_SAVE && app_slurm(app))
        save_begin(&app->save, monitor_slurm(app_monitor_of(app, first_failed(targets))),
                   array_of(targets) ? format_count(array_of(targets)).text : first_failed(targets)->id);
    else if (action == ACTION_COMPARE)
        view_compare_open(app, targets);
    else if (action == ACTION_EDIT)
        app_edit_script(app, first_failed(targets));
    else if (action == ACTION_RESUBMIT)
        resubmit_targets(app, targets, tagged);
    else if (action >= ACTION_COUNT)
        run_own_action(app, action, targets, tagged);
    else if (action >= ACTION_CANCEL)
        job_actions_begin(app->actions, action, targets, level->node);
}

/* The jobs of a table of finished ones are no entries until a key needs them to be. */
static void hold_table_jobs(struct app *app, const struct table *table, struct entries *targets)
{
    struct jobs jobs = {0};
    table_jobs(table, &jobs);
    VEC_EACH (job, &jobs)
        if (!(*job)->ran_again)
            VEC_PUSH(targets, monitor_hold(app_monitor_of(app, *job), *job));
    jobs_free(&jobs);
}

void job_keys_act(struct app *app, int action)
{
    struct entries targets = {0};
    const struct table *table = stack_table(app);
    bool tagged = table && table->tags.len && table->source && table->source->jobs;
    if (!tagged)
        stack_targets(app, &targets);
    bool holds = table && !targets.len;
    if (holds)
        hold_table_jobs(app, table, &targets);
    if (targets.len)
        act_on_targets(app, action, &targets, holds ? tagged : targets.at[0]->tagged);
    else if (action == ACTION_COPY)
        copy_from(app, &targets);
    for (size_t i = 0; holds && i < targets.len; i++)
        monitor_release(targets.at[i]->monitor, targets.at[i]);
    VEC_FREE(&targets);
}
