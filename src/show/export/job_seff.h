/* A job in the lines, the layout and the arithmetic of Slurm's seff, for the scripts that parse it. */
#ifndef SJTOP_SHOW_EXPORT_JOB_SEFF_H
#define SJTOP_SHOW_EXPORT_JOB_SEFF_H

#include "model/job.h"

#include <stdio.h>

void job_seff(FILE *out, const struct job *job);

#endif
