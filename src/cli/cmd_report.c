#include "cli/report.h"
#include "cli/watcher.h"
#include "show/export/mail.h"

static int check_usage(const struct invocation *call)
{
    static const char *const formats[] = {"json", "csv", "seff", "html", "mail"};
    if (cli_option(call, "save") && (call->arguments.len != 1 || cli_option(call, "from")))
        return cli_misuse(_("--save takes one job or array of this cluster: sjtop report JOB --save FILE"));
    if (cli_one_format(call, formats, COUNT_OF(formats)) != EXIT_DONE)
        return EXIT_USAGE;
    if (!call->arguments.len && !cli_option(call, "since") && !cli_option(call, "from"))
        return cli_misuse(_("Say which jobs to report on: JOB, --since 7d or --from FILE."));
    char *fault = cli_option(call, "mail") ? mail_check_addresses(cli_option(call, "mail")) : NULL;
    int status = fault ? cli_misuse("%s", fault) : EXIT_DONE;
    free(fault);
    return status;
}

static int load(struct report *report)
{
    const char *file = cli_option(report->call, "from");
    return file ? report_read_file(report, file)
                : report_fetch(report,
                               cli_option(report->call, "seff") && !cli_option(report->call, "save") &&
                                       !cli_option(report->call, "match")
                                   ? DEPTH_RECORDS
                                   : DEPTH_ADVICE,
                               NULL);
}

static int run(struct invocation *call)
{
    struct report report = {.call = call};
    int status = check_usage(call);
    if (status == EXIT_DONE)
        status = report_choose(&report, call->arguments.len);
    if (status == EXIT_DONE)
        status = load(&report);
    if (status == EXIT_DONE)
        status =
            cli_option(call, "save") ? report_save(&report, cli_option(call, "save")) : report_write(&report);
    cli_warn_silent_nodes(call->slurm);
    report_free(&report);
    return status;
}

static const struct option_spec options[] = {
    {"since", 0, N_("WHEN"), N_("jobs that ended since then: 7d, 12h or a date")},
    {"until", 0, N_("WHEN"), N_("and no later than then")},
    {"from", 0, N_("FILE"), N_("read saved sacct output or a job file; - is standard input")},
    {"account", 'A', N_("ACCOUNT"), N_("only that account's jobs")},
    {"state", 0, N_("STATE"), N_("only jobs that ended so, such as FAILED,TIMEOUT")},
    {"name", 0, N_("NAME"), N_("only jobs of that name; * matches anything")},
    {"match", 0, N_("WORDS"),
     N_("only jobs with all of them in their name, directory, arguments, comment or cause")},
    {"seff", 0, NULL, N_("print what seff would")},
    {"csv", 0, NULL, N_("write a row for each job, for a spreadsheet")},
    {"html", 0, NULL, N_("write a web page")},
    {"mail", 0, N_("ADDR"), N_("send the report there")},
    {"save", 0, N_("FILE"), N_("put all that is known of the job in one file, for sjtop --from FILE")},
    {"strict", 0, NULL, N_("exit with 3 after a warning or worse")},
    {0},
};

const struct command command_report = {
    .name = "report",
    .usage = N_("JOB... | --since WHEN | --from FILE"),
    .summary = N_("efficiency, findings and advice"),
    .options = options,
    .max_arguments = SIZE_MAX,
    .run = run,
};
