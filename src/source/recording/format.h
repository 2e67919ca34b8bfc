/* The bytes of a recording, as docs/recording-format.md promises them. Nothing here may change meaning. */
#ifndef SJTOP_SOURCE_RECORDING_FORMAT_H
#define SJTOP_SOURCE_RECORDING_FORMAT_H

#include "source/recording/slice.h"
#include "util/buf.h"

#include <stdio.h>

#define RECORDING_MAGIC "sjtop recording "

enum { RECORDING_VERSION = 1, RECORDING_MAX_RECORD = 1 << 20 };

enum record_type { RECORD_RUN = 'R', RECORD_LAYOUT = 'L', RECORD_SLICE = 'S', RECORD_NOTE = 'N' };
enum { RUN_CLUSTER = 1, RUN_JOB, RUN_START, RUN_WRITER };
enum { LAYOUT_NODE = 1, LAYOUT_NAME, LAYOUT_CPUS, LAYOUT_PINNED, LAYOUT_MEM_LIMIT, LAYOUT_CORES, LAYOUT_GPU };
enum { SLICE_NODE = 1, SLICE_TIME, SLICE_CORES, SLICE_GPU, SLICE_CORE_MEM, SLICE_FIRST_FIGURE = 32 };
enum { NOTE_TEXT = 1 };

/* One run of a job. It owns nothing. */
struct run_key {
    const char *cluster, *id;
    int64_t start;
};

uint32_t recording_checksum(const void *bytes, size_t len);

/* These append. A file opens with the head. */
void recording_put_head(struct buf *out, const struct run_key *run);
void recording_put_layout(struct buf *out, const struct layout *layout);
void recording_put_slice(struct buf *out, const struct slice *slice);
/* Why something was not recorded. */
void recording_put_note(struct buf *out, const char *text);

/* Reads the first line: the format's version, or UNKNOWN if FILE is no recording. */
int64_t recording_version(FILE *file);

/* What they are given lasts only for the call. A slice's lists are empty or as long as its layout's. */
struct recording_visitor {
    void (*on_slice)(void *context, const struct layout *layout, const struct slice *slice);
    void (*on_note)(void *context, const char *text); /* optional */
    void *context;
};

enum recording_end {
    RECORDING_WHOLE, /* or cut short in its last record, as after kill -9 or while it is being written */
    RECORDING_DAMAGED,
};

/* Reads the records that follow the first line, up to the first that is not whole. */
enum recording_end recording_read(FILE *file, const struct recording_visitor *visitor);

#endif
