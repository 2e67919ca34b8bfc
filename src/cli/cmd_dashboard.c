#include "cli/from.h"
#include "cli/job_search.h"
#include "cli/scope.h"
#include "monitor/dismissed.h"
#include "monitor/live.h"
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
    struct job_search search;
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

static void open_named_job(void *context)
{
    const struct opening *opening = context;
    if (opening->search.error) {
        app_notify(opening->app, STYLE_WARNING, "%s", opening->search.error);
    } else {
        app_clear_notice(opening->app);
        if (is_ended_array(&opening->search.jobs))
            history_open_array(opening->app, &opening->search.jobs);
        else
            app_open_job(opening->app, opening->search.jobs.at[0], NULL);
    }
}

static void stop_waiting(void *context)
{
    ((struct opening *)context)->waited = true;
}

/* A wrong id is best told on the command line, but a slow controller must not keep the dashboard from
 * opening. */
static void wait_briefly(struct opening *opening)
{
    enum { PATIENCE_MS = 2000 };
    struct timer patience = {0};
    timer_start(&patience, PATIENCE_MS, stop_waiting, opening);
    while (!opening->search.done && !opening->waited)
        loop_step();
    timer_stop(&patience);
}

static void name_own_command(const struct invocation *call, struct strings *argv)
{
    char *self = path_of_self();
    strings_add(argv, str_or(self, "sjtop"));
    VEC_EACH (option, &call->options)
        if (str_listed("cluster source config", option->name))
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
    setup->monitor = monitor_new(
        &(struct monitor_setup){.config = &call->config, .slurm = call->slurm, .scope = call->scope});
    opening->app = app_new(setup);
    app_open_screens(opening->app);
    opening->search.on_done = open_named_job;
    opening->search.context = opening;
    if (opening->search.done)
        open_named_job(opening);
    else if (opening->search.id)
        app_notify(opening->app, STYLE_INFO, _("Job %s opens as soon as Slurm answers."), opening->search.id);
    int status = app_run(opening->app);
    live_stop_all();
    monitor_free(setup->monitor);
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
        char *id = cli_job_id(call->arguments.at[0]);
        if (!id)
            return EXIT_USAGE;
        job_search_start(&opening.search, call->slurm, id);
        wait_briefly(&opening);
    }
    bool failed = opening.search.done && opening.search.error;
    int status = failed ? cli_fail("%s", opening.search.error) : run_dashboard(call, setup, &opening);
    job_search_clear(&opening.search);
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
    .most_arguments = 1,
    .run = run,
};
