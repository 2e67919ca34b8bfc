/* Writes whole files so that nothing else is lost: a failure leaves the earlier file whole, a link is never
 * written through, and what is made has mode 0600. All of these block. */
#ifndef SJTOP_UTIL_FILE_WRITE_H
#define SJTOP_UTIL_FILE_WRITE_H

#include "util/buf.h"

#include <stdbool.h>

/* For files whose name sjtop chose. Missing directories are made. They return 0 or an errno value. */
int file_replace(const char *path, const struct buf *text);
/* In one write, so that what several processes add is not mixed; where that fails, only part may be there. */
int file_append(const char *path, const struct buf *text);

/* Whether a file that starts with START is of the kind that is being saved. */
typedef bool file_kind_test(const char *start);

/* For a file that the user named. It replaces only their own writable file, if that is empty or of the same
 * kind; a pipe or a terminal is written to. Returns NULL, or the reason as a translated phrase. */
const char *file_save(const char *path, const struct buf *text, file_kind_test *is_same_kind);
/* What file_save would refuse with, or NULL: for saying so before a long wait. */
const char *file_save_refusal(const char *path, file_kind_test *is_same_kind);

#endif
