#include "show/draw/grid.h"

#include "util/text.h"
#include "util/units.h"

enum { GAP = 2, LEAST_SHRUNK = 10, HIDDEN = -GAP };

void grid_column(struct grid *grid, const char *title, unsigned flags)
{
    VEC_PUSH(&grid->columns, ((struct grid_column){title, flags, text_width(title)}));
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
    return column->flags & GRID_SHRINK ? MAX_OF(column->width - LEAST_SHRUNK, 0) : 0;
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

static void draw_cell(struct page *page, const struct grid_column *column, enum style style, const char *text)
{
    if (column->width == HIDDEN)
        return;
    page_repeat(page, style, " ", page->column ? GAP : 0);
    page_cell(page, style, column->width, column->flags & GRID_RIGHT ? ALIGN_RIGHT : ALIGN_LEFT, text);
}

void grid_draw(struct grid *grid, struct page *page)
{
    if (page->height)
        fit(grid, page->width);
    VEC_EACH (column, &grid->columns)
        draw_cell(page, column, STYLE_HEADER, column->title);
    page_repeat(page, STYLE_HEADER, " ", page->width - page->column);
    page_newline(page);
    for (size_t i = 0; grid->columns.len && i < grid->cells.len; i++) {
        draw_cell(page, &grid->columns.at[i % grid->columns.len], grid->cells.at[i].style,
                  grid->cells.at[i].text);
        if ((i + 1) % grid->columns.len == 0)
            page_newline(page);
    }
    VEC_EACH (cell, &grid->cells)
        free(cell->text);
    VEC_FREE(&grid->cells);
    VEC_FREE(&grid->columns);
}
