/* A job's batch script on disk. It blocks, so the dashboard calls it only in a child. */
#ifndef SJTOP_SOURCE_SCRIPT_FILE_H
#define SJTOP_SOURCE_SCRIPT_FILE_H

#include "model/job.h"

enum { MAX_SCRIPT = 4 << 20 }; /* sbatch takes no more by default */

/* The text of the file at PATH if it is a batch script, else NULL. The caller frees it. */
char *script_file_text(const char *path);
/* The text of the script that JOB's detail names, with its path in *PATH; both NULL if it is unknown or gone.
 * The caller frees them. */
char *script_file_read(const struct job *job, char **path);

/* Whether the file at PATH was written after JOB was submitted. */
bool script_file_changed(const struct job *job, const char *path);

/* Whether PATH has surely led to the same text since before the second WHEN. */
bool script_file_is_older(const char *path, int64_t when);

#endif
