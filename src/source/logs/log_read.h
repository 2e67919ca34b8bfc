/* Reads the start and the end of logs, at a cost that does not grow with their size. It blocks, so the
 * dashboard calls it only in a child. The caller frees the excerpt. */
#ifndef SJTOP_SOURCE_LOGS_LOG_READ_H
#define SJTOP_SOURCE_LOGS_LOG_READ_H

#include "model/job.h"
#include "model/log_excerpt.h"

enum log_depth {
    LOG_DEPTH_ENDS, /* 16 KiB and 64 KiB: for a running job, again and again */
    LOG_DEPTH_FULL, /* 64 KiB and 256 KiB, with the lines counted in a file of up to 4 MiB */
};

/* JOB needs its detail, which names the logs. With its script, the files of GROMACS and LAMMPS are read too.
 */
void log_read_job(const struct job *job, enum log_depth depth, struct log_excerpt *excerpt);
/* A file that the user named, which may be a pipe; "-" is standard input. A pipe of over 1 GiB is unreadable.
 */
void log_read_named(const char *path, struct log_excerpt *excerpt);

#endif
