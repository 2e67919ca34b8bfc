#include "cli/from.h"
#include "monitor/live.h"
#include "util/i18n.h"
#include "util/str.h"

#include <unistd.h>

/* Without a terminal the dashboard's two entrances print what they would have shown. */
static int print_instead(struct invocation *call)
{
    call->command = call->arguments.len ? &command_report : &command_list;
    return call->command->run(call);
}

static int show_cluster(struct invocation *call, struct app_setup *setup)
{
    struct jobs named = {0};
    int status = call->arguments.len ? cli_find_jobs(call, call->arguments.at[0], &named) : EXIT_DONE;
    if (status != EXIT_DONE)
        return status;
    if (call->config.jobs_finished > 0)
        call->scope.since = clock_now() - (int64_t)call->config.jobs_finished;
    setup->monitor = monitor_new(&(struct monitor_setup){&call->config, call->slurm, call->scope, false});
    struct app *app = app_new(setup);
    app_open_screens(app);
    if (named.len)
        app_open_job(app, named.at[0], NULL);
    jobs_free(&named);
    status = app_run(app);
    live_stop_all();
    monitor_free(setup->monitor);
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
    {"from", 0, N_("FILE"), N_("browse saved sacct output, or a snapshot from sjtop live --save")},
    {0},
};

const struct command command_dashboard = {
    .usage = N_("[JOB]"),
    .summary = N_("the dashboard, opened on JOB if given"),
    .options = options,
    .most_arguments = 1,
    .run = run,
};
