/* What a batch script adds to an error in its log. SCRIPT may be NULL. */
#ifndef SJTOP_JUDGE_FAILURE_SCRIPT_CLUES_H
#define SJTOP_JUDGE_FAILURE_SCRIPT_CLUES_H

#include "model/cause.h"

bool script_asks_for_gpu(const char *script);
/* Whether it starts a container and passes no GPU into any. */
bool script_hides_gpu(const char *script);
/* Whether a command that does real work follows the one on LINE. */
bool script_works_after(const char *script, int line);
/* Whether the shell's MESSAGE is about a line that a broken backslash has cut off from its command. */
bool script_is_cut_at(const char *script, const char *message);
/* Sets the cause's line of the script, where its evidence names one or only one can be meant. */
void script_point_at(const char *script, struct cause *cause);

#endif
