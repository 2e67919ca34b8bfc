#include "cli/why_log.h"

int why_log(const struct invocation *call)
{
    (void)call;
    return EXIT_FAILED;
}
