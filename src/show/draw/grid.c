#include "show/draw/grid.h"

#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

enum { GAP = 2, MIN_SHRUNK = 10, HIDDEN = -GAP };

void grid_column(struct grid *grid, const char *title, unsigned flags)
{
    VEC_PUSH(&grid->columns, ((struct grid_column){title, flags, text_width(title), NULL}));
}

void grid_put(struct grid *grid, enum style style, const char *text)
{
    text = text ? text : "-";
    struct grid_column *column = &grid->columns.at[grid->cells.len % grid->columns.len];
    int width = text_width(text);
    column->width = MAX_OF(column->width, width);
    VEC_PUSH(&grid->cells, ((struct grid_cell){xstrdup(text), style}));
}

void grid_printf(struct grid *grid, enum style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    grid_put(grid, style, text);
    free(text);
}

static int spare_in(const struct grid_column *column)
{
    return column->flags & GRID_SHRINK ? MAX_OF(column->width - MIN_SHRUNK, 0) : 0;
}

static void fit(struct grid *grid, int width)
{
    int excess = -GAP - width;
    int spare = 0;
    VEC_EACH (column, &grid->columns) {
        excess += column->width + GAP;
        spare += spare_in(column);
    }
    for (size_t i = grid->columns.len; i-- && excess > spare;) {
        struct grid_column *column = &grid->columns.at[i];
        if (column->flags & GRID_OPTIONAL) {
            excess -= column->width + GAP;
            spare -= spare_in(column);
            column->width = HIDDEN;
        }
    }
    for (excess = MIN_OF(excess, spare); excess > 0; excess--) {
        struct grid_column *widest = grid->columns.at;
        VEC_EACH (column, &grid->columns)
            if (spare_in(column) > spare_in(widest))
                widest = column;
        widest->width--;
    }
}

void grid_draw_cell(struct page *page, const struct grid_column *column, enum style style, const char *text,
                    int gap)
{
    if (column->width < 0)
        return;
    page_cell(page, style, column->width, column->flags & GRID_RIGHT ? ALIGN_RIGHT : ALIGN_LEFT, text);
    page_pad(page, page->column + gap);
}

void grid_draw_titles(struct page *page, const struct grid_column *columns, size_t count, int gap)
{
    for (const struct grid_column *column = columns; column < columns + count; column++) {
        grid_draw_cell(page, column, column->mark ? STYLE_MATCH : STYLE_HEADER, column->title, 0);
        if (column->width >= 0)
            page_cell(page, str_empty(column->mark) ? STYLE_HEADER : STYLE_MATCH, gap, ALIGN_LEFT,
                      str_or(column->mark, ""));
    }
    page_repeat(page, STYLE_HEADER, " ", page->width - page->column);
    page_newline(page);
}

void grid_draw(struct grid *grid, struct page *page)
{
    if (page->height)
        fit(grid, page->width);
    grid_draw_titles(page, grid->columns.at, grid->columns.len, GAP);
    for (size_t i = 0; i < grid->cells.len; i++) {
        bool last = (i + 1) % grid->columns.len == 0;
        grid_draw_cell(page, &grid->columns.at[i % grid->columns.len], grid->cells.at[i].style,
                       grid->cells.at[i].text, last ? 0 : GAP);
        if (last)
            page_newline(page);
    }
    grid_free(grid);
}

void grid_free(struct grid *grid)
{
    VEC_EACH (cell, &grid->cells)
        free(cell->text);
    VEC_FREE(&grid->cells);
    VEC_FREE(&grid->columns);
}
