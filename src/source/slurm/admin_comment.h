/* The figures that Jobstats writes into a job's AdminComment: "JS1:", then base64 of gzip of JSON. */
#ifndef SJTOP_SOURCE_SLURM_ADMIN_COMMENT_H
#define SJTOP_SOURCE_SLURM_ADMIN_COMMENT_H

#include "model/job.h"

/* Sets JOB's jobstats, unless COMMENT is NULL, has none, is damaged or too large, or sjtop was built without
 * zlib and Jansson. */
void admin_comment_read(const char *comment, struct job *job);

#endif
