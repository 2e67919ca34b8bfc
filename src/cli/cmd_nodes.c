#include "cli/command.h"

static int run(struct invocation *call)
{
    return cli_fail("%s is not built yet.", call->command->name);
}

const struct command command_nodes = {.name = "nodes", .summary = "not built yet", .run = run};
