/* The selected row and the scroll position of a table or a menu. A zeroed one is at the top. */
#ifndef SJTOP_UI_CURSOR_H
#define SJTOP_UI_CURSOR_H

#include "ui/input.h"

#include <stddef.h>

struct cursor {
    size_t at, top;
    size_t count, rows; /* as last placed */
};

/* Fits COUNT rows into so many LINES. Draw those from cursor->top up to the result. */
size_t cursor_place(struct cursor *cursor, size_t count, int lines);
/* Serves the moving keys; returns whether ACTION was one. */
bool cursor_move(struct cursor *cursor, int action);

#endif
