/* The ended jobs whose warnings the user has seen, kept between runs in the state directory. Each line of the
 * file is "CLUSTER JOB TIME": JOB, an id, an array's number or * for all, is dismissed if it ended no later
 * than TIME. */
#ifndef SJTOP_MONITOR_DISMISSED_H
#define SJTOP_MONITOR_DISMISSED_H

#include "model/job.h"

/* Before the first job is judged. Without it, nothing is dismissed. */
void dismissed_load(void);
bool dismissed_has(const struct job *job);
/* KEY is as in the file, which a child appends to. */
void dismissed_add(const char *cluster, const char *key, int64_t time);
void dismissed_free(void);

#endif
