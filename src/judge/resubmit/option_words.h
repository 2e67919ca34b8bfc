/* Finds where each of sbatch's options ends, and which word is the script, in a command without its quotes.
 */
#ifndef SJTOP_JUDGE_RESUBMIT_OPTION_WORDS_H
#define SJTOP_JUDGE_RESUBMIT_OPTION_WORDS_H

#include "judge/resubmit/original.h"

/* Fills OUT, whose words end with the script, and adds what follows to REST, cut at every space. False if no
 * reading of the submit line has a script. */
bool option_words_recover(const struct job_record *record, const struct disk *disk, struct original *out,
                          struct strings *rest);

#endif
