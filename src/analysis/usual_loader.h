/* Loads the other runs that a batch of jobs is held against. It costs the controller nothing: one sacct by
 * name while the jobs' files are read, and the files of those runs that may matter. */
#ifndef SJTOP_ANALYSIS_USUAL_LOADER_H
#define SJTOP_ANALYSIS_USUAL_LOADER_H

#include "analysis/job_files.h"

/* For OWNER's jobs. NULL if none of them needs it. */
struct usual_loader *usual_loader_start(struct file_loader *owner);
/* Once OWNER has read its files: sets what the runs say on its jobs, and then calls its on_done. */
void usual_loader_finish(struct usual_loader *loader);
/* Takes NULL. */
void usual_loader_free(struct usual_loader *loader);

#endif
