#include "ui/cursor.h"

#include "util/units.h"

size_t cursor_place(struct cursor *cursor, size_t count, int lines)
{
    cursor->count = count;
    cursor->rows = (size_t)MAX_OF(lines, 1);
    cursor->at = MIN_OF(cursor->at, count ? count - 1 : 0);
    cursor->top = MIN_OF(cursor->top, count > cursor->rows ? count - cursor->rows : 0);
    cursor->top = MIN_OF(cursor->top, cursor->at);
    if (cursor->at >= cursor->top + cursor->rows)
        cursor->top = cursor->at + 1 - cursor->rows;
    return MIN_OF(cursor->top + cursor->rows, count);
}

bool cursor_move(struct cursor *cursor, int action)
{
    size_t last = cursor->count ? cursor->count - 1 : 0;
    size_t stride = action == ACTION_UP || action == ACTION_DOWN ? 1 : cursor->rows;
    if (action == ACTION_UP || action == ACTION_PAGE_UP)
        cursor->at -= MIN_OF(stride, cursor->at);
    else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN)
        cursor->at = MIN_OF(cursor->at + stride, last);
    else if (action == ACTION_TOP || action == ACTION_BOTTOM)
        cursor->at = action == ACTION_TOP ? 0 : last;
    else
        return false;
    return true;
}
