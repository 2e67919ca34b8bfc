/* Sums slices, in any order, into a summary. Pure. */
#ifndef SJTOP_SOURCE_RECORDING_FOLD_H
#define SJTOP_SOURCE_RECORDING_FOLD_H

#include "source/recording/recording_summary.h"
#include "source/recording/slice.h"

struct fold;

/* SUMMARY has its first_ms, last_ms and columns, and must outlive the fold. */
struct fold *fold_new(struct recording_summary *summary);
/* CONTEXT is the fold. Skips what lies outside the summary, and time for which the node has a slice already.
 */
void fold_slice(void *context, const struct layout *layout, const struct slice *slice);
/* Fills in the rest of the summary, and frees the fold. */
void fold_finish(struct fold *fold);

#endif
