/* Finds the job that a SLUID names. It serves the loop until Slurm has answered. */
#ifndef SJTOP_SOURCE_SLURM_SLUID_H
#define SJTOP_SOURCE_SLURM_SLUID_H

#include "source/slurm/client.h"

/* The job's id, or NULL with a sentence in *ERROR. The caller frees either. */
char *sluid_find_job(struct slurm *slurm, const char *sluid, char **error);

#endif
