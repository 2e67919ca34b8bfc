#include "util/buf.h"

#include "util/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *room_for(struct buf *buf, size_t more)
{
    size_t needed = buf->len + more + 1;
    buf->data = vec_reserve(buf->data, &buf->cap, needed < 32 ? 32 : needed, 1);
    return buf->data + buf->len;
}

void buf_add(struct buf *buf, const void *bytes, size_t len)
{
    char *end = room_for(buf, len);
    if (len)
        memcpy(end, bytes, len);
    end[len] = '\0';
    buf->len += len;
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
    buf_add(buf, &byte, 1);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char *end = room_for(buf, 0);
    size_t room = buf->cap - buf->len;
    int len = vsnprintf(end, room, format, args);
    if (len >= 0 && (size_t)len >= room)
        vsnprintf(room_for(buf, (size_t)len), (size_t)len + 1, format, again);
    va_end(again);
    buf->len += len > 0 ? (size_t)len : 0;
    buf->data[buf->len] = '\0';
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_join(struct buf *buf, const char *separator, const char *item)
{
    if (buf->len)
        buf_puts(buf, separator);
    buf_puts(buf, item);
}

void buf_say(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_join(buf, " ", "");
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_truncate(struct buf *buf, size_t len)
{
    if (len < buf->len)
        buf->data[buf->len = len] = '\0';
}

void buf_drop(struct buf *buf, size_t len)
{
    if (len >= buf->len) {
        buf_truncate(buf, 0);
    } else if (len) {
        buf->len -= len;
        memmove(buf->data, buf->data + len, buf->len + 1);
    }
}

const char *buf_str(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
    char *text = buf->data ? buf->data : xstrdup("");
    *buf = (struct buf){0};
    return text;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

int buf_read_file(struct buf *buf, const char *path, size_t limit)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return errno;
    int error = 0;
    char chunk[16384];
    size_t total = 0;
    for (ssize_t got; !error && (got = read(fd, chunk, sizeof chunk)) != 0;) {
        if (got < 0)
            error = errno == EINTR ? 0 : errno;
        else if ((total += (size_t)got) > limit)
            error = EFBIG;
        else
            buf_add(buf, chunk, (size_t)got);
    }
    close(fd);
    return error;
}
