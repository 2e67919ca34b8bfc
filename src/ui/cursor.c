#include "ui/cursor.h"

#include "util/units.h"

size_t cursor_place(struct cursor *cursor, size_t count, const struct page *page, int spare)
{
    int rows = page_lines_left(page) - spare;
    cursor->count = count;
    cursor->rows = (size_t)MAX_OF(rows, 1);
    cursor->first_line = page->lines.len;
    cursor->at = MIN_OF(cursor->at, count ? count - 1 : 0);
    cursor->top = MIN_OF(cursor->top, count > cursor->rows ? count - cursor->rows : 0);
    cursor->top = MIN_OF(cursor->top, cursor->at);
    if (cursor->at >= cursor->top + cursor->rows)
        cursor->top = cursor->at + 1 - cursor->rows;
    return MIN_OF(cursor->top + cursor->rows, count);
}

/* The row under a click, or the count if there is none. */
static size_t clicked_row(const struct cursor *cursor, const struct input *input)
{
    size_t offset = (size_t)input->line - cursor->first_line;
    bool on_list =
        input->action == ACTION_CLICK && (size_t)input->line >= cursor->first_line && offset < cursor->rows;
    return on_list ? MIN_OF(cursor->top + offset, cursor->count) : cursor->count;
}

bool cursor_move(struct cursor *cursor, const struct input *input)
{
    size_t last = cursor->count ? cursor->count - 1 : 0;
    size_t stride = input->action == ACTION_UP || input->action == ACTION_DOWN ? 1 : cursor->rows;
    switch (input->action) {
    case ACTION_UP:
    case ACTION_PAGE_UP:
        cursor->at -= MIN_OF(stride, cursor->at);
        return true;
    case ACTION_DOWN:
    case ACTION_PAGE_DOWN:
        cursor->at = MIN_OF(cursor->at + stride, last);
        return true;
    case ACTION_TOP:
    case ACTION_BOTTOM:
        cursor->at = input->action == ACTION_TOP ? 0 : last;
        return true;
    default:
        if (clicked_row(cursor, input) == cursor->count)
            return false;
        cursor->at = clicked_row(cursor, input);
        return true;
    }
}

bool cursor_opens(const struct cursor *cursor, const struct input *input)
{
    return cursor->at < cursor->count &&
           (input->action == ACTION_OPEN || clicked_row(cursor, input) == cursor->at);
}
