/* A snapshot in a file, so that someone else can see what the user saw: a heading line, then the checked
 * lines of wire/fields.h for the job, its findings and graphs, and each node's sample and statistics. */
#ifndef SJTOP_WIRE_SNAPSHOT_H
#define SJTOP_WIRE_SNAPSHOT_H

#include "model/live_snapshot.h"
#include "util/buf.h"

#define SNAPSHOT_HEADING "sjtop-snapshot "

enum { SNAPSHOT_VERSION = 1 };

/* It owns all that its snapshot points to, and must not be moved. */
struct snapshot {
    struct live_snapshot live;
    struct job *job;
    struct live_series series;
    struct findings findings;
    struct strings texts;
};

void snapshot_write(struct buf *out, const struct live_snapshot *live);
/* Where the heading ends in TEXT, or NULL if it does not start with one. */
const char *snapshot_after_heading(const char *text);
/* Returns NULL, or a translated sentence on what is wrong. Free SNAPSHOT either way. */
const char *snapshot_read(struct snapshot *snapshot, const struct buf *file);
void snapshot_free(struct snapshot *snapshot);

#endif
