/* What a command shows of how one job was submitted. */
#ifndef SJTOP_ANALYSIS_JOB_SCRIPT_H
#define SJTOP_ANALYSIS_JOB_SCRIPT_H

#include "source/source.h"

/* Waits for a copy of JOB, which the caller frees, with what the archive knows and its file as it is now. */
struct job *job_script_load(const struct source *source, const struct job *job);

#endif
