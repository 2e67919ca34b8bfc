/* One line of a log as a terminal would have left it: colours kept, every other escape code gone. It owns its
 * text. */
#ifndef SJTOP_MODEL_LOG_LINE_H
#define SJTOP_MODEL_LOG_LINE_H

#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { LOG_NO_COLOUR = 8 };

struct log_pen {
    uint8_t colour; /* 0 to 7, as in ANSI, or LOG_NO_COLOUR */
    bool bold;
};

struct log_run {
    size_t start; /* in the text; it lasts until the next run */
    struct log_pen pen;
};

struct log_line {
    int64_t offset; /* in the file */
    char *text;
    VEC(struct log_run) runs; /* at least one */
};

/* Narrows a raw line, without its newline, to the last state of a progress bar that carriage returns redraw.
 */
void log_line_last_state(const char **raw, size_t *len);
/* PEN is the colour in force, which carries over from line to line. */
void log_line_parse(struct log_line *line, const char *raw, size_t len, struct log_pen *pen);
void log_line_clear(struct log_line *line);

#endif
