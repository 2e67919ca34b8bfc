/* How long a log that jobs share was at moments between their runs. It blocks, so it is for children. */
#ifndef SJTOP_SOURCE_ARCHIVE_LOG_MARKS_H
#define SJTOP_SOURCE_ARCHIVE_LOG_MARKS_H

#include "util/vec.h"

#include <stdint.h>

struct log_mark {
    int64_t at; /* when sjtop looked */
    int64_t size, mtime;
    int64_t sum;   /* of the last bytes before SIZE */
    int64_t ended; /* the raw id of the job whose end was the reason to look, or 0 */
};

struct log_marks {
    VEC_OF(struct log_mark);
};

/* Keeps the state of the file at PATH, if there is one and that is news. */
void log_marks_add(const char *path, uint32_t ended);
/* Adds the marks of PATH, which is open as FD, whose bytes are still there. */
void log_marks_read(const char *path, int fd, struct log_marks *marks);

#endif
