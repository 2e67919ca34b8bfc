/* Finds the file that a job's stdout or stderr goes to. It touches the filesystem, and remembers the
 * directories that it lists, so it belongs in a short-lived child.
 */
#ifndef SJTOP_SOURCE_LOGS_LOG_FIND_H
#define SJTOP_SOURCE_LOGS_LOG_FIND_H

#include "model/job.h"

/* The path where the file is or will be, which the caller frees; NULL if the job has none that can be named.
 */
char *log_find(const struct job *job, bool errors);
/* The file that JOB's detail names, even where this run's log has been moved away from there. */
char *log_find_in_use(const struct job *job, bool errors);

#endif
