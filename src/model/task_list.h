/* The tasks of an array as --array takes them. */
#ifndef SJTOP_MODEL_TASK_LIST_H
#define SJTOP_MODEL_TASK_LIST_H

#include "util/vec.h"

/* IDS are those of tasks and ranges, in any order and with any overlap. NULL if there are none, or if sacct
 * cut one so that its tasks cannot be named. The caller frees it. */
char *task_list_of(const struct strings *ids);

#endif
