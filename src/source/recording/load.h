/* Finds and reads the story of one run of a job. Whoever receives a story frees it; NULL means none. */
#ifndef SJTOP_SOURCE_RECORDING_LOAD_H
#define SJTOP_SOURCE_RECORDING_LOAD_H

#include "model/job.h"
#include "source/recording/recording_summary.h"
#include "util/config.h"

/* Blocks: for text commands. */
struct story *story_load(const struct config *config, const struct job *job);

struct story_loader;
typedef void story_sink(void *context, struct story *story);

/* The same through a child, so that a hung filesystem stops nothing. The loader is gone once ON_STORY is
 * called, which is never before this returns. */
struct story_loader *story_load_start(const struct config *config, const struct job *job,
                                      story_sink *on_story, void *context);
/* Takes NULL. */
void story_load_cancel(struct story_loader *loader);

#endif
