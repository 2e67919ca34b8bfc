/* A growing string. A zeroed one is empty; it owns its bytes, which always end with a NUL. */
#ifndef SJTOP_UTIL_BUF_H
#define SJTOP_UTIL_BUF_H

#include "util/alloc.h"

struct buf {
    char *data;
    size_t len, cap;
};

void buf_add(struct buf *buf, const void *bytes, size_t len);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* Adds ITEM, after SEPARATOR unless it is the first thing in BUF. */
void buf_join(struct buf *buf, const char *separator, const char *item);
/* Adds a sentence, after a space unless it is the first thing in BUF. */
void buf_say(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_truncate(struct buf *buf, size_t len);
/* Forgets the first LEN bytes. */
void buf_drop(struct buf *buf, size_t len);
const char *buf_str(const struct buf *buf) NEVER_NULL;
/* Hands the string to the caller, who frees it, and leaves BUF empty. */
char *buf_take(struct buf *buf) NEVER_NULL;
void buf_free(struct buf *buf);

/* Appends a whole file, blocking. Returns 0 or an errno value: EFBIG past LIMIT bytes. */
int buf_read_file(struct buf *buf, const char *path, size_t limit);

#endif
