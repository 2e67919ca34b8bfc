/* Splits a command that the user wrote into an argv, without running a shell. */
#ifndef SJTOP_UTIL_WORDS_H
#define SJTOP_UTIL_WORDS_H

#include "util/vec.h"

/* Quotes, ~ and $VARIABLE work as in a shell. Returns NULL, or a sentence that names SETTING, to be freed. */
char *words_split(const char *command, const char *setting, struct strings *argv);

#endif
