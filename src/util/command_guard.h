/* Tells whether a user's command would run a job's text as code. It knows only the common programs. */
#ifndef SJTOP_UTIL_COMMAND_GUARD_H
#define SJTOP_UTIL_COMMAND_GUARD_H

#include "util/vec.h"

#include <stdbool.h>

/* Stands in a word where a job's text will. */
#define COMMAND_MARK '\x01'

bool command_reads_code(const char *program);
/* WORDS ends with NULL. */
bool command_has_marked_program(char *const *words);

/* Makes the marked SCRIPT of a shell's -c safe, or returns false. */
typedef bool script_rewriter(void *context, char **script);
/* False if a marked word would be code. WORDS is not empty; REWRITE may be NULL. */
bool command_protect(struct strings *words, script_rewriter *rewrite, void *context);

#endif
