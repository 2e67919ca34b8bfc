/* The command of an [action NAME]: words, some of which are a job's fields, as in "less {stdout}". A field is
 * a whole argument, or the value of one such as --job={id}, so what it holds is never read as a command. */
#ifndef SJTOP_UTIL_ACTION_COMMAND_H
#define SJTOP_UTIL_ACTION_COMMAND_H

#include "util/vec.h"

#define ACTION_FIELDS "id name user account partition cluster state node nodes directory script stdout stderr"

/* Splits COMMAND, and leaves the fields in their braces. Returns NULL, or a sentence that the caller frees.
 */
char *action_command_split(const char *command, struct strings *words);
/* Where the field begins in one of those words, at its brace; or NULL. */
const char *action_command_field(const char *word);

#endif
