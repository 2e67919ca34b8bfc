/* Commands as a user would type them. For showing and copying: sjtop runs none through a shell. */
#ifndef SJTOP_UTIL_QUOTE_H
#define SJTOP_UTIL_QUOTE_H

#include "util/vec.h"

/* The caller frees it. */
char *quote_command(const struct strings *argv);

#endif
