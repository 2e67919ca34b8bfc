/* Whether two runs of different sizes were given the same problem. Pure. */
#ifndef SJTOP_JUDGE_COMPARE_SAME_INPUT_H
#define SJTOP_JUDGE_COMPARE_SAME_INPUT_H

#include "model/job.h"

/* The script as the job ran it, or NULL where that is not sure. */
const char *run_script(const struct job *job);
/* Its script's arguments, and the options that choose its input; NULL if they are unknown. The caller frees
 * it. */
char *run_arguments(const struct job *job);
/* False if their arguments, directories, array tasks or scripts' commands differ in more than their own
 * sizes, as
 * "-np 4" in run4/ and "-np 8" in run8/ do not. What is unknown of either counts as the same. */
bool same_input(const struct job *a, const struct job *b);

#endif
