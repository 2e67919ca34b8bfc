/* sbatch's file name patterns (%j, %A_%a, %4t, ...), expanded as slurmstepd does for a batch script.
 * Every result is the caller's to free. */
#ifndef SJTOP_MODEL_LOG_NAME_H
#define SJTOP_MODEL_LOG_NAME_H

#include "model/job.h"

/* A symbol whose value is unknown (0, NULL or UNKNOWN) stays in the name as it was written. */
struct log_values {
    uint32_t job_id;
    uint32_t array_id; /* 0 outside an array */
    int64_t task, restarts;
    const char *name, *user, *host, *sluid;
};

/* Sets *COMPLETE, unless it is NULL, to whether every symbol had a value. */
char *log_name_expand(const char *pattern, const struct log_values *values, bool *complete);
/* Whether PATTERN has one of those SYMBOLS, given as letters. */
bool log_name_uses(const char *pattern, const char *symbols);
/* The pattern of a job's stdout or stderr, from its directory. NULL without its detail, or if it has no
 * script. */
char *log_pattern_of(const struct job *job, bool errors);
/* The path of that file. HOST, for %N, is the first node's host name, or NULL to take the node's name for it.
 */
char *log_path_of(const struct job *job, bool errors, const char *host);
/* Where the log at PATH is kept once it has been moved out of a later run's way. */
enum moved_name { MOVED_RUN, MOVED_JOB, MOVED_ARRAY }; /* PATH.12_3.START, PATH.12_3, PATH.12 */
char *log_moved_path(const struct job *job, const char *path, enum moved_name name);

#endif
