/* Tables. A grid is a small one whose columns take the width of what they hold; a zeroed grid is empty, and
 * it owns its text. A long one, which draws only the rows in view, sets its own widths and shares the rest.
 */
#ifndef SJTOP_SHOW_DRAW_GRID_H
#define SJTOP_SHOW_DRAW_GRID_H

#include "show/draw/page.h"

/* What gives way on a narrow screen: long GRID_SHRINK cells are cut first, then the last GRID_OPTIONAL column
 * goes. */
enum { GRID_RIGHT = 1, GRID_SHRINK = 2, GRID_OPTIONAL = 4 };

enum { GRID_GAP = 2 };

struct grid_column {
    const char *title; /* translated */
    unsigned flags;
    int width;        /* negative for a column that is hidden */
    const char *mark; /* after the title of the column that the rows are sorted by, or ""; else NULL */
};

struct grid_cell {
    char *text;
    enum style style;
};

struct grid {
    VEC(struct grid_column) columns;
    VEC(struct grid_cell) cells;
};

void grid_column(struct grid *grid, const char *title, unsigned flags);
/* Cells fill the rows from left to right. NULL shows as "-". */
void grid_put(struct grid *grid, enum style style, const char *text);
void grid_printf(struct grid *grid, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* Draws a line of titles and a line for each row, and frees the grid. */
void grid_draw(struct grid *grid, struct page *page);
/* For drawing some rows of a grid that is kept: its columns as they fit PAGE, which the caller frees. */
struct grid_column *grid_fit(const struct grid *grid, const struct page *page);
void grid_draw_row(struct page *page, const struct grid *grid, const struct grid_column *columns, size_t row);
const char *grid_sort_mark(const struct page *page, bool inverted);
/* For a grid that is not drawn. */
void grid_free(struct grid *grid);

/* These go on from the page's column, with GAP spaces after each cell. The titles end their line. */
void grid_draw_titles(struct page *page, const struct grid_column *columns, size_t count, int gap);
void grid_draw_cell(struct page *page, const struct grid_column *column, enum style style, const char *text,
                    int gap);

#endif
