/* Turns samples into a recording's records: means and peaks over slices that widen as the recording ages.
 * Pure: the bytes go to a buffer of the caller's. */
#ifndef SJTOP_SOURCE_RECORDING_SLICER_H
#define SJTOP_SOURCE_RECORDING_SLICER_H

#include "source/recording/format.h"

struct slicer;

struct slicer *slicer_new(void);
void slicer_free(struct slicer *slicer);
/* Appends the records that SAMPLE completes, if any. */
void slicer_add(struct slicer *slicer, const struct sample *sample, struct buf *out);
/* Appends the slices that are not full yet. */
void slicer_flush(struct slicer *slicer, struct buf *out);
/* How often a recording that is AGE_MS old needs a sample. */
int64_t slicer_sample_interval_ms(int64_t age_ms);

#endif
