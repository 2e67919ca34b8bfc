/* A script with its command line's options written in, so that a check sees what sbatch will. Pure. */
#ifndef SJTOP_SCRIPT_AS_SUBMITTED_H
#define SJTOP_SCRIPT_AS_SUBMITTED_H

#include "script/directives.h"
#include "util/buf.h"

/* Appends SCRIPT to OUT, with OPTIONS in place of the directives that they override. Lines keep their
 * numbers, unless it has no directive: then the options come as a new second line, and it returns true. */
bool script_as_submitted(const char *script, const struct directives *options, struct buf *out);

#endif
