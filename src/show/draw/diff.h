/* A unified diff, in one hunk, of two texts. */
#ifndef SJTOP_SHOW_DRAW_DIFF_H
#define SJTOP_SHOW_DRAW_DIFF_H

#include "util/buf.h"

/* Appends nothing for equal texts. The bytes are the texts' own, so clean them for a terminal. */
void diff_write(struct buf *out, const char *path, const char *before, const char *after);

#endif
