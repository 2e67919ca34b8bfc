/* Reads a few lines from anywhere in a file of any size, and searches it, in flat memory. It blocks, so the
 * dashboard calls it only in a child. */
#ifndef SJTOP_SOURCE_LOGS_LOG_SCAN_H
#define SJTOP_SOURCE_LOGS_LOG_SCAN_H

#include "util/buf.h"

#include <stdbool.h>
#include <stdint.h>

enum { LOG_MAX_LINE = 8192 }; /* bytes kept of a line; the pager has the rest */

typedef void log_scan_line(void *context, int64_t offset, const char *raw, size_t len, bool cut);

/* Gives the line that holds ANCHOR, or the last if ANCHOR is past it, with up to AROUND lines on either side,
 * each reduced to its last state. Returns the offset after the last line given. */
int64_t log_scan_window(int fd, int64_t size, int64_t anchor, int around, log_scan_line *on_line,
                        void *context);
/* The offset of the next NEEDLE, in any case: from FROM on, or before it if BACKWARD, wrapping round. -1 if
 * none. */
int64_t log_scan_search(int fd, int64_t size, int64_t from, bool backward, const char *needle);

#endif
