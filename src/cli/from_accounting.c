#include "cli/from.h"

int from_accounting(struct invocation *call, const char *path, struct app_setup *setup)
{
    (void)call;
    (void)setup;
    return cli_fail("%s: not built yet.", path);
}
