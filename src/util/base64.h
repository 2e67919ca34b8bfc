/* Base64, for mail and for the clipboard. */
#ifndef SJTOP_UTIL_BASE64_H
#define SJTOP_UTIL_BASE64_H

#include "util/buf.h"

/* Appends the bytes in one piece, with no line ends. */
void base64_put(struct buf *out, const char *bytes, size_t len);

#endif
