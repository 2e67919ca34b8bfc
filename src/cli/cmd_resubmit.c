/* Not written yet. */
#include "cli/command.h"
#include "util/i18n.h"

static int run(struct invocation *call)
{
    (void)call;
    return EXIT_FAILED;
}

const struct command command_resubmit = {
    .name = "resubmit", .usage = N_("JOB"), .summary = N_("JOB"), .run = run};
