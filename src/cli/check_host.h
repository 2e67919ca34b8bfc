/* The hooks through which `sjtop check` looks at this machine. They block. */
#ifndef SJTOP_CLI_CHECK_HOST_H
#define SJTOP_CLI_CHECK_HOST_H

#include "judge/check/check.h"

bool check_host_lacks(enum sought sought, const char *name);
/* Has bash read SCRIPT without running it. NULL also where there is no bash. */
char *check_host_parse(const char *script, int *line);

#endif
