/* Finds the file that a job's stdout or stderr goes to. It touches the filesystem, so it belongs in a child.
 */
#ifndef SJTOP_SOURCE_LOGS_LOG_FIND_H
#define SJTOP_SOURCE_LOGS_LOG_FIND_H

#include "model/job.h"

enum { LARGEST_SCRIPT = 4 << 20 }; /* sbatch takes no more by default */

/* The path where the file is or will be, which the caller frees; NULL if the job has none that can be named.
 */
char *log_find(const struct job *job, bool errors);
/* The path of the batch script as it was submitted, which the caller frees; NULL if it is unknown or gone. */
char *script_find(const struct job *job);

#endif
