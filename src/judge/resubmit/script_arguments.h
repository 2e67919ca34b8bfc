/* Groups the words after a script's name into the arguments that they were. */
#ifndef SJTOP_JUDGE_RESUBMIT_SCRIPT_ARGUMENTS_H
#define SJTOP_JUDGE_RESUBMIT_SCRIPT_ARGUMENTS_H

#include "judge/resubmit/original.h"

/* PIECES are the text cut at every space, so some may be empty. Appends the likeliest arguments to WORDS, and
 * returns whether files in DIRECTORY, or SCRIPT's use of its arguments, show them to be right. */
bool script_arguments_group(const struct strings *pieces, const char *script, const char *directory,
                            const struct disk *disk, struct strings *words);
/* The pieces from FIRST up to END as the text that they were. The caller frees it. */
char *pieces_join(const struct strings *pieces, size_t first, size_t end);

#endif
