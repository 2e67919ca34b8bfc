/* Keeps what the dashboard watches as a recording. A child does the writing, so nothing here blocks, and
 * nothing fails: what cannot be written is not kept. */
#ifndef SJTOP_SOURCE_RECORDING_RECORDING_WRITER_H
#define SJTOP_SOURCE_RECORDING_RECORDING_WRITER_H

#include "model/job.h"
#include "model/sample.h"
#include "util/config.h"

struct recording_writer;

/* NULL where the site or the user has switched it off; the other two take NULL. CONFIG must outlive it. */
struct recording_writer *recording_writer_new(const struct config *config, const struct job *job);
void recording_writer_add(struct recording_writer *writer, const struct sample *sample);
/* Writes what is left. */
void recording_writer_free(struct recording_writer *writer);

#endif
