#include "ui/fix.h"

#include "analysis/resubmit.h"
#include "analysis/script_check.h"
#include "analysis/work_action.h"
#include "source/slurm/action.h"
#include "source/slurm/queue.h"
#include "source/slurm/runs.h"
#include "ui/foreground.h"
#include "ui/stack.h"
#include "util/i18n.h"
#include "util/quote.h"
#include "util/str.h"
#include "util/words.h"

enum { POLL_MS = 50, TIMEOUT_MS = 5000 };

enum stage { PREPARING, SUBMITTING, POINTING };

struct fix {
    struct app *app;
    struct monitor *monitor; /* of the job that is being submitted again or changed */
    struct job *edited;
    struct script_check check; /* of its script */
    struct timer check_timer;
    struct resubmit resubmit;
    struct work_action work;
    char *typed; /* its command, as shown or as edited */
    enum stage stage;
    struct timer timer;
    struct strings suggestion;
    bool has_started; /* the job that it is for */
    struct query *query;
};

struct fix *fix_new(struct app *app)
{
    struct fix *fix = xcalloc(1, sizeof *fix);
    fix->app = app;
    return fix;
}

void fix_free(struct fix *fix)
{
    for (int64_t until_ms = clock_awake_ms() + TIMEOUT_MS;
         (fix->resubmit.busy || fix->work.busy || fix->query) && clock_awake_ms() < until_ms;)
        loop_step();
    timer_stop(&fix->timer);
    query_cancel(fix->query);
    timer_stop(&fix->check_timer);
    script_check_clear(&fix->check);
    resubmit_clear(&fix->resubmit);
    work_action_clear(&fix->work);
    job_free(fix->edited);
    free(fix->typed);
    strings_free(&fix->suggestion);
    free(fix);
}

static bool may_change(struct app *app)
{
    if (app->setup.readonly || !app_slurm(app))
        app_notify(app, STYLE_INFO, "%s", _("This dashboard is read-only."));
    else if (app->fix->resubmit.busy || app->fix->work.busy || app->fix->query)
        app_notify(app, STYLE_WARNING, "%s", _("Slurm has not answered the last change yet."));
    else
        return true;
    return false;
}

static void follow_check(void *context)
{
    struct fix *fix = context;
    struct findings *findings = &fix->check.findings;
    bool done = script_check_update(&fix->check);
    findings_sort(findings);
    if (!done)
        timer_start(&fix->check_timer, POLL_MS, follow_check, fix);
    else if (fix->check.failed)
        app_notify(fix->app, STYLE_WARNING, _("%s could not be read again."), fix->edited->script_path);
    else if (findings_worst(findings) >= SEVERITY_WARNING)
        app_notify(fix->app, STYLE_WARNING, _("Line %d: %s"), findings->at[0].line, findings->at[0].message);
    else if (job_phase(fix->edited) == PHASE_ENDED)
        app_notify(fix->app, STYLE_GOOD,
                   _("The check found nothing wrong with the script. %s submits it again."),
                   app_key(fix->app, ACTION_RESUBMIT).text);
    else
        app_notify(fix->app, STYLE_GOOD, "%s",
                   _("The check found nothing wrong with the script. This job keeps the one that it was "
                     "submitted with."));
}

static void after_editor(void *context)
{
    struct fix *fix = context;
    fix->check = (struct script_check){.source = monitor_source(app_monitor_of(fix->app, fix->edited)),
                                       .user = fix->edited->user,
                                       .job = fix->edited};
    follow_check(fix);
}

static void add_file_at_line(struct strings *argv, const char *path, int line)
{
    const char *slash = strrchr(argv->at[0], '/');
    const char *editor = slash ? slash + 1 : argv->at[0];
    if (line > 0 && str_listed("code codium", editor))
        strings_add(argv, "--goto");
    if (line > 0 && str_listed("code codium subl hx zed", editor)) {
        strings_addf(argv, "%s:%d", path, line);
        return;
    }
    if (line > 0)
        strings_addf(argv, "+%d", line);
    strings_add(argv, path);
}

static const char *why_no_script(const struct app *app, const struct job *job)
{
    if (!str_eq(job->user, app_slurm(app)->user))
        return _("Slurm shows a script only to its owner.");
    return job->files == FACT_LOADING ? _("Looking for the script...")
                                      : _("Its script is not on the disk where it was submitted.");
}

void app_edit_script(struct app *app, const struct job *job)
{
    struct fix *fix = app->fix;
    if (!may_change(app))
        return;
    struct strings argv = {0};
    char *error = job->script_path ? words_split(str_or(getenv("VISUAL"), str_or(getenv("EDITOR"), "vi")),
                                                 "$EDITOR", &argv)
                                   : xstrdup(why_no_script(app, job));
    if (error) {
        app_notify(app, STYLE_INFO, "%s", error);
    } else if (argv.len) {
        timer_stop(&fix->check_timer);
        script_check_clear(&fix->check);
        job_free(fix->edited);
        fix->edited = job_copy(job);
        add_file_at_line(&argv, job->script_path, job_script_line(job));
        foreground_run(app, argv.at, NULL, true);
        foreground_then(after_editor, fix);
    }
    strings_free(&argv);
    free(error);
}

static void follow(void *context);

static void begin_stage(struct fix *fix, enum stage stage)
{
    fix->stage = stage;
    app_notify(fix->app, STYLE_PLAIN, "%s", _("Asking Slurm..."));
    timer_start(&fix->timer, 0, follow, fix);
}

static void submit(void *context)
{
    resubmit_submit(&((struct fix *)context)->resubmit, true);
    begin_stage(context, SUBMITTING);
}

static void point_waiting(void *context)
{
    resubmit_point_waiting(&((struct fix *)context)->resubmit);
    begin_stage(context, POINTING);
}

static void edit_command(void *context);

static void take_command(void *context, const char *text)
{
    struct fix *fix = context;
    struct strings words = {0};
    char *error = words_split(text, _("The command"), &words);
    free(fix->typed);
    fix->typed = xstrdup(text);
    if (error) {
        edit_command(fix);
        app_notify(fix->app, STYLE_WARNING, "%s", error);
    } else if (words.len) {
        resubmit_edit(&fix->resubmit, &words);
        begin_stage(fix, PREPARING);
    }
    strings_free(&words);
    free(error);
}

static void edit_command(void *context)
{
    struct fix *fix = context;
    app_prompt(fix->app, _("Command:"), fix->typed, false, take_command, fix);
}

static void confirm_plan(void *context, size_t choice)
{
    struct fix *fix = context;
    const struct resubmit_plan *plan = &fix->resubmit.plan;
    fix->resubmit.with_advice = fix->resubmit.advice.len && choice == 0 && !fix->resubmit.edited;
    resubmit_replan(&fix->resubmit);
    if (plan->refusal) {
        app_notify(fix->app, STYLE_INFO, "%s", plan->refusal);
        return;
    }
    struct strings lines = {0};
    free(fix->typed);
    fix->typed = quote_command(&plan->command);
    strings_addf(&lines, _("Submit this, in %s?"), plan->directory);
    strings_add_all(&lines, fix->typed, plan->doubt, NULL);
    VEC_EACH (note, &plan->notes)
        strings_add(&lines, *note);
    app_confirm_lines(fix->app, &lines, submit, fix);
    app_allow_edit(fix->app, edit_command);
    strings_free(&lines);
}

static void offer_plan(struct fix *fix)
{
    const struct resubmit *resubmit = &fix->resubmit;
    app_clear_notice(fix->app);
    if (resubmit->plan.refusal) {
        if (resubmit->edited)
            edit_command(fix);
        app_notify(fix->app, STYLE_INFO, "%s", resubmit->plan.refusal);
    } else if (resubmit->advice.len && !resubmit->edited) {
        struct strings items = {0};
        char *options = quote_command(&resubmit->advice);
        strings_addf(&items, _("with the advice: %s"), options);
        strings_add(&items, _("with its own options"));
        app_choose(fix->app, _("Submit it again"), &items, 0, confirm_plan, fix);
        strings_free(&items);
        free(options);
    } else {
        confirm_plan(fix, 0);
    }
}

static void tell_outcome(struct fix *fix)
{
    const struct resubmit *resubmit = &fix->resubmit;
    char *submitted = xasprintf(_("Submitted job %s."), str_or(resubmit->id, "-"));
    char *moved = log_mover_describe(&resubmit->mover);
    monitor_refresh(fix->monitor);
    if (resubmit->error)
        app_notify(fix->app, STYLE_WARNING, "%s", resubmit->error);
    else if (fix->stage == POINTING)
        app_notify(fix->app, STYLE_GOOD, _("The jobs that waited for the old one now wait for %s."),
                   resubmit->id);
    else
        app_notify(fix->app, STYLE_GOOD, "%s %s", submitted, str_or(moved, ""));
    free(submitted);
    free(moved);
    if (fix->stage == SUBMITTING && resubmit->id && resubmit->waiting.len) {
        char *question = resubmit_waiting_question(resubmit);
        app_confirm(fix->app, question, point_waiting, fix);
        free(question);
    }
}

static void follow(void *context)
{
    struct fix *fix = context;
    if (fix->stage == PREPARING ? !resubmit_update(&fix->resubmit) : fix->resubmit.busy)
        timer_start(&fix->timer, POLL_MS, follow, fix);
    else if (fix->stage != PREPARING)
        tell_outcome(fix);
    else if (!fix->app->dialog.kind) /* a "y" that is meant for another question must not submit a job */
        offer_plan(fix);
}

void app_resubmit(struct app *app, const struct jobs *jobs, bool whole_array)
{
    if (!jobs->len || !may_change(app))
        return;
    resubmit_clear(&app->fix->resubmit);
    app->fix->monitor = app_monitor_of(app, jobs->at[0]);
    resubmit_start(&app->fix->resubmit, monitor_source(app->fix->monitor), jobs, whole_array);
    begin_stage(app->fix, PREPARING);
}

static void follow_work(void *context);

static void carry_on_work(void *context)
{
    struct fix *fix = context;
    work_action_confirm(&fix->work);
    app_notify(fix->app, STYLE_PLAIN, "%s", _("Asking Slurm..."));
    timer_start(&fix->timer, 0, follow_work, fix);
}

static void follow_work(void *context)
{
    struct fix *fix = context;
    struct work_action *work = &fix->work;
    if (!work_action_update(work)) {
        timer_start(&fix->timer, POLL_MS, follow_work, fix);
    } else if (work->submitted.len) {
        char *submitted = xasprintf(_("Submitted: %s."), work->submitted.data);
        app_notify(fix->app, work->error ? STYLE_WARNING : STYLE_GOOD, "%s %s", submitted,
                   str_or(work->error, ""));
        monitor_refresh(fix->monitor);
        free(submitted);
    } else if (work->error) {
        app_notify(fix->app, STYLE_WARNING, "%s", work->error);
    } else if (!fix->app->dialog.kind) {
        app_clear_notice(fix->app);
        app_confirm_lines(fix->app, &work->lines, carry_on_work, fix);
    }
}

void app_resubmit_work(struct app *app, const struct entry *entry)
{
    struct fix *fix = app->fix;
    struct entries members = {0};
    struct jobs jobs = {0};
    struct jobs latest = {0};
    monitor_work_of(entry, &members);
    const struct job *lead = NULL;
    VEC_EACH (member, &members) {
        const struct work_place *place = &(*member)->job->work;
        jobs_add(&jobs, (*member)->job);
        lead = (place->kind == WORK_WORKFLOW ? place->is_driver : place->leads) ? (*member)->job : lead;
    }
    VEC_EACH (job, &jobs)
        if (lead && (*job)->key.base == lead->key.base)
            jobs_add(&latest, *job);
    if (!lead) {
        app_notify(app, STYLE_INFO, "%s",
                   _("Submit one job or array at a time; a workflow's jobs are for its driver to submit."));
    } else if (!work_action_applies(&jobs)) {
        app_resubmit(app, &latest, latest.len > 1 && lead->key.kind != ID_HET);
    } else if (may_change(app)) {
        work_action_clear(&fix->work);
        fix->monitor = entry->monitor;
        work_action_start(&fix->work, monitor_source(fix->monitor), &jobs);
        app_notify(app, STYLE_PLAIN, "%s", _("Asking Slurm..."));
        timer_start(&fix->timer, 0, follow_work, fix);
    }
    VEC_FREE(&members);
    VEC_FREE(&jobs);
    VEC_FREE(&latest);
}

static void suggestion_done(void *context, const struct query_result *result)
{
    struct fix *fix = context;
    fix->query = NULL;
    char *refusal = action_refusal(result);
    if (refusal)
        app_notify(fix->app, STYLE_WARNING, _("Slurm says: %s"), refusal);
    else
        app_notify(fix->app, STYLE_GOOD, "%s", _("Slurm has made the change."));
    free(refusal);
    monitor_refresh(fix->monitor);
}

static void take_current(void *context, struct job *job)
{
    ((struct fix *)context)->has_started |= job_phase(job) == PHASE_RUNNING;
    job_free(job);
}

static void run_if_waiting(void *context, const struct query_result *result)
{
    struct fix *fix = context;
    fix->query = NULL;
    if (result && (result->message || fix->has_started)) {
        app_notify(
            fix->app, STYLE_WARNING, "%s",
            str_or(result->message, _("The job has started meanwhile, so its time limit was left alone.")));
        return;
    }
    feeds_charge(monitor_feeds(fix->monitor), 1);
    fix->query = action_run(monitor_slurm(fix->monitor), &fix->suggestion, suggestion_done, fix);
}

static const char *value_in(const struct strings *argv, const char *key)
{
    VEC_EACH (word, argv)
        if (str_starts(*word, key))
            return *word + strlen(key);
    return NULL;
}

/* A shorter limit was to start the job sooner. Once it runs, that can only end it early. */
static void run_suggestion(void *context)
{
    struct fix *fix = context;
    const char *id = value_in(&fix->suggestion, "JobId=");
    if (!id || !value_in(&fix->suggestion, "TimeLimit=")) {
        run_if_waiting(fix, NULL);
        return;
    }
    fix->has_started = false;
    feeds_charge(monitor_feeds(fix->monitor), queue_cost(monitor_slurm(fix->monitor)));
    fix->query = runs_load(monitor_slurm(fix->monitor), RUNS_QUEUED, &(struct job_filter){.ids = id},
                           take_current, run_if_waiting, fix);
}

void app_run_suggestion(struct app *app, const struct strings *argv)
{
    if (!may_change(app))
        return;
    struct strings lines = {0};
    char *command = quote_command(argv);
    app->fix->monitor = app_monitor(app);
    strings_free(&app->fix->suggestion);
    VEC_EACH (word, argv)
        strings_add(&app->fix->suggestion, *word);
    strings_add_all(&lines, _("Run this command?"), command, NULL);
    app_confirm_lines(app, &lines, run_suggestion, app->fix);
    strings_free(&lines);
    free(command);
}
