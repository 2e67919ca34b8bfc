/* Finds and reads the summary of one run of a job. Whoever receives a summary frees it; NULL means none. */
#ifndef SJTOP_SOURCE_RECORDING_LOAD_H
#define SJTOP_SOURCE_RECORDING_LOAD_H

#include "model/job.h"
#include "source/recording/recording_summary.h"
#include "util/config.h"

/* Blocks: for text commands. */
struct recording_summary *recording_load(const struct config *config, const struct job *job);

struct recording_loader;
typedef void recording_sink(void *context, struct recording_summary *summary);

/* The same through a child, so that a hung filesystem stops nothing. The loader is gone once ON_SUMMARY is
 * called, which is never before this returns. */
struct recording_loader *recording_load_start(const struct config *config, const struct job *job,
                                              recording_sink *on_summary, void *context);
/* Takes NULL. */
void recording_load_cancel(struct recording_loader *loader);

#endif
