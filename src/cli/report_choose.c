/* Which jobs a report is about. */
#include "cli/report.h"

#include "cli/scope.h"
#include "util/i18n.h"

int report_choose(struct report *report, size_t count)
{
    const struct invocation *call = report->call;
    struct job_filter *filter = &report->filter;
    bool is_window = !count && !cli_option(call, "from");
    *filter = (struct job_filter){
        .user = is_window ? call->scope.user : cli_option(call, "user"),
        .partition = call->scope.partition,
        .account = cli_option(call, "account"),
        .name = cli_option(call, "name"),
        .match = cli_option(call, "match"),
        .ended_only = is_window && !cli_option(call, "state"),
    };
    if (!cli_when(call, "since", &filter->since) || !cli_when(call, "until", &filter->until))
        return EXIT_USAGE;
    if (filter->until > 0 && filter->until <= filter->since)
        return cli_misuse(_("--until must be later than --since."));
    int status = scope_read_ids(call, count, &report->ids);
    filter->ids = report->ids;
    return status == EXIT_DONE ? scope_read_states(call, &filter->states) : status;
}
