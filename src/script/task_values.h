/* What a batch script picks for one task of an array, as by LR=${RATES[$SLURM_ARRAY_TASK_ID]}. Nothing is
 * run. */
#ifndef SJTOP_SCRIPT_TASK_VALUES_H
#define SJTOP_SCRIPT_TASK_VALUES_H

#include <stdint.h>

/* " NAME=VALUE" for each; the caller frees it. Only lists that are spelt out count, and plain arithmetic. */
char *script_task_values(const char *script, uint32_t task);

#endif
