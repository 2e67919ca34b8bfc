#include "show/draw/grid.h"

#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

enum { MIN_SHRUNK = 10, HIDDEN = -GRID_GAP };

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
    int excess = -GRID_GAP - width;
    int spare = 0;
    VEC_EACH (column, &grid->columns) {
        excess += column->width + GRID_GAP;
        spare += spare_in(column);
    }
    for (size_t i = grid->columns.len; i-- && excess > spare;) {
        struct grid_column *column = &grid->columns.at[i];
        if (column->flags & GRID_OPTIONAL) {
            excess -= column->width + GRID_GAP;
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
        if (column->width >= 0)
            page_note_title(page, column->title, column->width);
        grid_draw_cell(page, column, column->mark ? STYLE_MATCH : STYLE_HEADER, column->title, 0);
        if (column->width >= 0)
            page_cell(page, str_empty(column->mark) ? STYLE_HEADER : STYLE_MATCH, gap, ALIGN_LEFT,
                      str_or(column->mark, ""));
    }
    page_repeat(page, STYLE_HEADER, " ", page->width - page->column);
    page_newline(page);
}

struct grid_column *grid_fit(const struct grid *grid, const struct page *page)
{
    struct grid fitted = {0};
    VEC_EACH (column, &grid->columns)
        VEC_PUSH(&fitted.columns, *column);
    if (page->height)
        fit(&fitted, page->width);
    return fitted.columns.at;
}

void grid_draw_row(struct page *page, const struct grid *grid, const struct grid_column *columns, size_t row)
{
    for (size_t i = 0; i < grid->columns.len; i++) {
        const struct grid_cell *cell = &grid->cells.at[row * grid->columns.len + i];
        grid_draw_cell(page, &columns[i], cell->style, cell->text, i + 1 < grid->columns.len ? GRID_GAP : 0);
    }
    page_newline(page);
}

const char *grid_sort_mark(const struct page *page, bool inverted)
{
    static const char *const arrows[2][2] = {{"▾", "▴"}, {"v", "^"}};
    return arrows[page->ascii][inverted];
}

void grid_draw(struct grid *grid, struct page *page)
{
    struct grid_column *columns = grid_fit(grid, page);
    grid_draw_titles(page, columns, grid->columns.len, GRID_GAP);
    for (size_t row = 0; row * grid->columns.len < grid->cells.len; row++)
        grid_draw_row(page, grid, columns, row);
    free(columns);
    grid_free(grid);
}

void grid_free(struct grid *grid)
{
    VEC_EACH (cell, &grid->cells)
        free(cell->text);
    VEC_FREE(&grid->cells);
    VEC_FREE(&grid->columns);
}
