/* How a batch script uses its own arguments. Pure. */
#ifndef SJTOP_SCRIPT_POSITIONAL_H
#define SJTOP_SCRIPT_POSITIONAL_H

#include <stdbool.h>
#include <stddef.h>

struct positional_use {
    size_t highest; /* 2 for $2 */
    size_t needed;  /* the highest that it has no default for */
    bool takes_any; /* through $@, shift or the like */
};

/* Comments, single quotes, here-documents and functions do not count. SCRIPT may be NULL. A script that is
 * not a shell's, or that sets the arguments anew, takes any. */
struct positional_use positional_use_of(const char *script);

#endif
