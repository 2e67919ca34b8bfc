#include "cli/from.h"

int from_snapshot(struct invocation *call, const char *path, struct app_setup *setup)
{
    (void)call;
    (void)setup;
    return cli_fail("%s: not built yet.", path);
}

bool from_is_snapshot(const char *path)
{
    return !path;
}
