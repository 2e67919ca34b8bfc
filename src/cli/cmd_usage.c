#include <string.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "show/export/mail.h"
#include "show/export/usage_export.h"
#include "show/pages/usage_page.h"
#include "util/i18n.h"
#include "util/str.h"

static int check_formats(const struct invocation *call)
{
    static const char *const formats[] = {"json", "csv", "html", "mail"};
    int status = cli_one_format(call, formats, COUNT_OF(formats));
    if (status == EXIT_DONE && cli_option(call, "by-week") && !cli_option(call, "csv"))
        return cli_misuse(_("--by-week goes with --csv; the other formats always have the weeks."));
    if (status != EXIT_DONE || !cli_option(call, "mail"))
        return status;
    char *misuse = mail_check_addresses(cli_option(call, "mail"));
    char *fault = misuse ? NULL : mail_check(&call->config, cli_option(call, "mail"));
    status = misuse ? cli_misuse("%s", misuse) : fault ? cli_fail("%s", fault) : EXIT_DONE;
    free(misuse);
    free(fault);
    return status;
}

static int choose(const struct invocation *call, struct usage_choice *choice)
{
    *choice = (struct usage_choice){
        .user = call->scope.user, .account = cli_option(call, "account"), .partition = call->scope.partition};
    if (!call->scope.user || cli_option(call, "user"))
        choice->members = call->scope.user ? MEMBERS_USER_ALONE : MEMBERS_EVERYONE;
    if (strchr(str_or(choice->account, ""), ',') || strchr(str_or(choice->user, ""), ','))
        return cli_misuse(_("usage takes one account and one user at a time."));
    if (!cli_when(call, "since", &choice->since) || !cli_when(call, "until", &choice->until))
        return EXIT_USAGE;
    if (choice->since > clock_now())
        return cli_misuse(_("--since must be in the past."));
    if (choice->until > 0 && choice->until <= choice->since)
        return cli_misuse(_("--until must be later than --since."));
    return EXIT_DONE;
}

static int write_report(const struct invocation *call, const struct usage_report *report)
{
    if (cli_option(call, "mail")) {
        /* A mail says itself what it lacks. */
        char *error = usage_mail(report, cli_option(call, "mail"));
        int status = error ? cli_fail("%s", error) : EXIT_DONE;
        free(error);
        return status;
    }
    if (call->json) {
        usage_json(stdout, report);
    } else if (cli_option(call, "html")) {
        usage_html(stdout, report);
    } else if (cli_option(call, "csv")) {
        usage_csv(stdout, report, cli_option(call, "by-week"));
        VEC_EACH (note, &report->notes)
            cli_warn("%s", note->message);
    } else {
        struct page page;
        cli_page(call, &page);
        usage_page(&page, report, NULL, NULL);
        cli_print(call, &page);
    }
    return report->failed ? EXIT_FAILED : EXIT_DONE;
}

static int run(struct invocation *call)
{
    struct usage_choice choice;
    int status = choose(call, &choice);
    if (status == EXIT_DONE)
        status = check_formats(call);
    if (status != EXIT_DONE)
        return status;
    struct progress progress;
    struct usage_report *report = usage_report_new(call->source, &choice);
    progress_start(&progress, _("Waiting for accounting:"), &report->history.jobs);
    while (!usage_report_update(report))
        loop_step();
    progress_end(&progress);
    status = report->error ? cli_fail("%s", report->error) : write_report(call, report);
    usage_report_free(report);
    return status;
}

static const struct option_spec options[] = {
    {"account", 'A', N_("ACCOUNT"), N_("that account and those below it, instead of yours")},
    {"since", 0, N_("WHEN"), N_("add up the use since then; 30d by default")},
    {"until", 0, N_("WHEN"), N_("and no later than then")},
    {"csv", 0, NULL, N_("write a row for each member, for a spreadsheet")},
    {"by-week", 0, NULL, N_("with --csv, a row for each week of each member")},
    {"html", 0, NULL, N_("write a web page")},
    {"mail", 0, N_("ADDR"), N_("send the report there")},
    {0},
};

const struct command command_usage = {
    .name = "usage",
    .summary = N_("what is left of the budget, and who spent it"),
    .options = options,
    .run = run,
};
