/* Reads a stretch of a log through, or if it is long, parts that are spread evenly over it. It blocks. */
#ifndef SJTOP_SOURCE_LOGS_LOG_SAMPLE_H
#define SJTOP_SOURCE_LOGS_LOG_SAMPLE_H

#include "model/log_excerpt.h"

typedef void log_part_sink(void *context, const char *bytes, size_t len, int64_t offset);

/* From FROM to FILE's size, which is read through if that is at most MOST bytes. Where FILE is a pipe or was
 * saved, so that ON_DISK is false, there are only its head and its tail. */
void log_sample(const struct excerpt_file *file, bool on_disk, int64_t from, int64_t most,
                log_part_sink *sink, void *context);

#endif
