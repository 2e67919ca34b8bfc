/* Turns the way a Slurm command ended into a kind of failure and one sentence with the remedy. */
#ifndef SJTOP_SOURCE_SLURM_FAILURE_H
#define SJTOP_SOURCE_SLURM_FAILURE_H

#include "source/slurm/query.h"
#include "util/child.h"

/* Sets *MESSAGE, which the caller frees, unless the result is QUERY_OK. */
enum query_status failure_explain(const char *program, const struct child_result *exit, char **message);
/* Whether the commands might succeed where the bridge ended like this. */
bool failure_blames_bridge(const struct child_result *exit);
/* The last line of ERRORS without its "sacct: error: ", safe to print. The caller frees it. */
char *failure_last_words(const char *errors);

#endif
