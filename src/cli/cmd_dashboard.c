#include "cli/from.h"
#include "cli/scope.h"
#include "monitor/dismissed.h"
#include "monitor/last_look.h"
#include "source/slurm/runs.h"
#include "ui/history.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"

#include <unistd.h>

/* Without a terminal the dashboard's two entrances print what they would have shown. */
static int print_instead(struct invocation *call)
{
    call->command = call->arguments.len ? &command_report : &command_list;
    return call->command->run(call);
}

struct opening {
    char *id;
    struct query *query;
    struct jobs jobs;
    struct outcome outcome;
    struct app *app;
    bool waited;
};

static bool is_ended_array(const struct jobs *jobs)
{
    bool several = false;
    VEC_EACH (job, jobs) {
        if (job_phase(*job) != PHASE_ENDED || ((*job)->key.kind != ID_TASK && (*job)->key.kind != ID_RANGE))
            return false;
        several |= (*job)->id != jobs->at[0]->id;
    }
    return several;
}

static void open_named_job(const struct opening *opening)
{
    if (opening->outcome.message) {
        app_notify(opening->app, STYLE_WARNING, "%s", opening->outcome.message);
        return;
    }
    app_clear_notice(opening->app);
    if (is_ended_array(&opening->jobs))
        history_open_array(opening->app, &opening->jobs);
    else
        app_open_job(opening->app, opening->jobs.at[0], NULL);
}

static void take_job(void *opening, struct job *job)
{
    jobs_add(&((struct opening *)opening)->jobs, job);
}

static void search_done(void *context, const struct query_result *result)
{
    struct opening *opening = context;
    opening->query = NULL;
    outcome_set(&opening->outcome, result);
    if (opening->app)
        open_named_job(opening);
}

static void stop_waiting(void *context)
{
    ((struct opening *)context)->waited = true;
}

/* A wrong id is best told on the command line, but a slow controller must not keep the dashboard from
 * opening. */
static void wait_briefly(struct opening *opening)
{
    enum { TIMEOUT_MS = 2000 };
    struct timer timeout = {0};
    timer_start(&timeout, TIMEOUT_MS, stop_waiting, opening);
    while (!opening->outcome.done && !opening->waited)
        loop_step();
    timer_stop(&timeout);
}

static void name_own_command(const struct invocation *call, struct strings *argv)
{
    char *self = path_of_self();
    strings_add(argv, str_or(self, "sjtop"));
    VEC_EACH (option, &call->options)
        if (str_listed("source config", option->name))
            strings_addf(argv, "--%s=%s", option->name, option->value);
    free(self);
}

static int run_dashboard(struct invocation *call, struct app_setup *setup, struct opening *opening)
{
    if (call->config.jobs_finished > 0 && !call->scope.since)
        call->scope.since = clock_now() - (int64_t)call->config.jobs_finished;
    struct strings own_command = {0};
    name_own_command(call, &own_command);
    setup->own_command = &own_command;
    dismissed_load();
    VEC_EACH (source, &call->clusters)
        VEC_PUSH(&setup->monitors, monitor_new(*source, &call->scope));
    VEC_EACH (monitor, &setup->monitors)
        last_look_load(*monitor);
    opening->app = app_new(setup);
    if (*call->config.ui_notice)
        app_notify(opening->app, STYLE_INFO, "%s", call->config.ui_notice);
    app_open_screens(opening->app);
    if (opening->outcome.done)
        open_named_job(opening);
    else if (opening->id)
        app_notify(opening->app, STYLE_INFO, _("Job %s opens as soon as Slurm answers."), opening->id);
    int status = app_run(opening->app);
    opening->app = NULL;
    VEC_EACH (monitor, &setup->monitors)
        last_look_save(*monitor);
    monitors_free(&setup->monitors);
    dismissed_free();
    strings_free(&own_command);
    setup->own_command = NULL;
    return status;
}

static int show_cluster(struct invocation *call, struct app_setup *setup)
{
    struct opening opening = {0};
    if (scope_read_list(call) != EXIT_DONE)
        return EXIT_USAGE;
    if (call->arguments.len) {
        opening.id = cli_job_id(call->arguments.at[0]);
        if (!opening.id)
            return EXIT_USAGE;
        opening.query = runs_load(call->slurm, RUNS_LATEST, &(struct job_filter){.ids = opening.id}, take_job,
                                  search_done, &opening);
        wait_briefly(&opening);
    }
    bool failed = opening.outcome.done && opening.outcome.message;
    int status = failed ? cli_fail("%s", opening.outcome.message) : run_dashboard(call, setup, &opening);
    query_cancel(opening.query);
    jobs_free(&opening.jobs);
    free(opening.outcome.message);
    free(opening.id);
    return status;
}

static int run(struct invocation *call)
{
    const char *file = cli_option(call, "from");
    bool interactive = isatty(STDOUT_FILENO) && !call->json;
    struct app_setup setup = {
        .config = &call->config,
        .file = file,
        .readonly = cli_option(call, "readonly") || call->config.ui_readonly,
        .ascii = call->ascii,
        .color = call->color,
        .verbose = call->verbose,
    };
    if (file)
        return (from_is_snapshot(file) ? from_snapshot : from_accounting)(call, file,
                                                                          interactive ? &setup : NULL);
    return interactive ? show_cluster(call, &setup) : print_instead(call);
}

static const struct option_spec options[] = {
    {"account", 'A', N_("ACCOUNT"), N_("only that account's jobs")},
    {"state", 0, N_("STATE"), N_("only jobs in those states, such as R,PD or FAILED")},
    {"since", 0, N_("WHEN"), N_("also the jobs that ended since then")},
    {"from", 0, N_("FILE"), N_("browse saved sacct output, a job file or a live snapshot")},
    {0},
};

const struct command command_dashboard = {
    .usage = N_("[JOB]"),
    .summary = N_("the dashboard, opened on JOB if given"),
    .options = options,
    .max_arguments = 1,
    .run = run,
};
