/* Base64, for mail, the clipboard and Jobstats. */
#ifndef SJTOP_UTIL_BASE64_H
#define SJTOP_UTIL_BASE64_H

#include "util/buf.h"

/* Appends the bytes in one piece, with no line ends. */
void base64_put(struct buf *out, const char *bytes, size_t len);
/* Appends the bytes that TEXT spells, up to its first character that is no digit. */
void base64_read(struct buf *out, const char *text);

#endif
