/* Which jobs a report is about. */
#include "cli/report.h"

#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"

static int check_states(const char *states)
{
    struct strings list = {0};
    strings_split(&list, str_or(states, ""), ",");
    int status = EXIT_DONE;
    VEC_EACH (state, &list)
        if (state_parse(*state) == STATE_UNKNOWN && status == EXIT_DONE)
            status = cli_misuse(_("\"%s\" is not a state; write COMPLETED, FAILED, TIMEOUT, OOM, CANCELLED "
                                  "or another of Slurm's."),
                                *state);
    strings_free(&list);
    return status;
}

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
        .states = cli_option(call, "state"),
        .ended_only = is_window && !cli_option(call, "state"),
    };
    if (!cli_when(call, "since", &filter->since) || !cli_when(call, "until", &filter->until))
        return EXIT_USAGE;
    if (filter->until > 0 && filter->until <= filter->since)
        return cli_misuse(_("--until must be later than --since."));
    struct buf ids = {0};
    for (size_t i = 0; i < count; i++) {
        /* As sacct and seff's users write several; a range of tasks has commas of its own. */
        struct strings words = {0};
        strings_split(&words, call->arguments.at[i], strpbrk(call->arguments.at[i], "[.") ? "" : ",");
        if (!words.len)
            strings_add(&words, "");
        bool good = true;
        for (size_t j = 0; j < words.len && good; j++) {
            char *id = cli_job_id(words.at[j]);
            good = id != NULL;
            if (id && strchr(id, '['))
                *strchr(id, '_') = '\0';
            if (id)
                buf_join(&ids, ",", id);
            free(id);
        }
        strings_free(&words);
        if (!good) {
            buf_free(&ids);
            return EXIT_USAGE;
        }
    }
    filter->ids = report->ids = ids.data;
    return check_states(filter->states);
}
