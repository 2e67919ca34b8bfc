/* Puts what the archive knows on jobs. It has a child of its own, so that a hung home costs no other file. */
#ifndef SJTOP_SOURCE_ARCHIVE_ARCHIVE_LOAD_H
#define SJTOP_SOURCE_ARCHIVE_ARCHIVE_LOAD_H

#include "model/job.h"
#include "source/slurm/query.h"

/* Sets ARCHIVED on those of the caller's JOBS that it has, and fills in the submit line and the logs' names
 * where their details lack them. The jobs, but not their list, must outlive the query, which never fails. */
struct query *archive_load(struct slurm *slurm, const struct jobs *jobs, query_done *on_done, void *context);
/* The same for one job, with its script as the file is now. */
struct query *archive_load_with_file(struct slurm *slurm, struct job *job, query_done *on_done,
                                     void *context);

#endif
