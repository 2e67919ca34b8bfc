/* The selected row and the scroll position of a list that draws only its visible rows. A zeroed one is at the
 * top. */
#ifndef SJTOP_UI_CURSOR_H
#define SJTOP_UI_CURSOR_H

#include "show/draw/page.h"
#include "ui/keys.h"

struct cursor {
    size_t at, top;
    size_t count, rows, first_line; /* as last placed */
};

/* Fits COUNT rows into the rest of PAGE, less SPARE lines. Draw those from cursor->top up to the result. */
size_t cursor_place(struct cursor *cursor, size_t count, const struct page *page, int spare);
/* Serves the moving keys and clicks; returns whether INPUT was one. */
bool cursor_move(struct cursor *cursor, const struct input *input);
/* Whether INPUT opens the selected row: Enter, or a click on it. Ask before cursor_move. */
bool cursor_opens(const struct cursor *cursor, const struct input *input);

#endif
