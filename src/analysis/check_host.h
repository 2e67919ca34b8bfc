/* The hooks through which `sjtop check` looks at this machine. They block. */
#ifndef SJTOP_ANALYSIS_CHECK_HOST_H
#define SJTOP_ANALYSIS_CHECK_HOST_H

#include "judge/check/check.h"

bool check_host_lacks(enum sought sought, const char *name);
char *check_host_read(const char *path);

#endif
