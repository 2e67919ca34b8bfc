/* The rows of a view, and all that the user does to them: moving, searching, filtering, sorting, tagging and
 * clicking. A view gives a grid, or for a long table the number of its rows and a source that knows them. It
 * numbers its rows as it likes; the table shows them in an order of its own. A zeroed table is empty. */
#ifndef SJTOP_UI_TABLE_H
#define SJTOP_UI_TABLE_H

#include "model/job.h"
#include "show/draw/grid.h"
#include "show/pages/job_columns.h"
#include "ui/cursor.h"
#include "util/units.h"

struct app;

#define NO_ROW SIZE_MAX

/* A longer table is searched and filtered at Enter, since doing so at every key would hold the keys up. */
enum { MAX_ROWS_AS_TYPED = 200000 };

/* Any of these may be NULL. A grid answers the first four by its cells. */
struct table_source {
    /* What it can be sorted by, translated. A title that is on screen can be clicked. */
    void (*titles)(void *self, struct strings *titles);
    struct sort_key (*key)(void *self, size_t row, size_t title);
    bool (*matches)(void *self, size_t row, const struct strings *words);
    /* What the selection and the tags follow when the rows change, and what y copies. */
    struct label (*name)(void *self, size_t row);
    /* Adds copies of the jobs that the row stands for, for the keys that act on jobs. */
    void (*jobs)(void *self, size_t row, struct jobs *jobs);
    /* For a view that filters and sorts its rows itself: told when the filter or the order has changed. */
    void (*reorder)(void *self);
    void (*moved)(void *self);
};

struct table_tag {
    struct label name;
    size_t row;
};

struct table_spot {
    size_t line, at;
};

struct table {
    const struct table_source *source; /* may be NULL */
    void *self;
    char *filter; /* or NULL */
    size_t sort;  /* 1 for the first title; 0 for the view's own order */
    bool inverted;
    struct cursor cursor; /* among the rows that are shown */
    VEC(struct table_tag) tags;
    /* The table's own. */
    struct grid grid;
    size_t count;
    bool is_reordered;
    VEC(size_t) order;
    struct label selected;
    VEC(struct table_spot) spots;
    VEC(struct page_title) titles;
    size_t titles_line;
    int width;
};

/* Takes GRID over. */
void table_set_grid(struct table *table, struct grid *grid);
void table_set_count(struct table *table, size_t count);
/* It keeps its source, and is then empty. */
void table_clear(struct table *table);
/* The row in that place on screen, or NO_ROW. */
size_t table_row_at(const struct table *table, size_t at);
size_t table_selected(const struct table *table);
void table_select(struct table *table, size_t row);

/* A grid, in the rest of PAGE less SPARE lines. */
void table_draw(struct table *table, struct page *page, int spare);
/* For other tables, in this order: the filter and the tags, on a line that is left open if there are any; a
 * note of the line of titles that was just drawn; and one of each row, in place AT, that was just drawn. */
void table_draw_status(const struct table *table, struct page *page);
void table_note_titles(struct table *table, const struct page *page);
void table_note_row(struct table *table, struct page *page, size_t at);

/* Serves the keys of a table, and returns whether it used INPUT. It leaves a move past its end to the page.
 */
bool table_act(struct table *table, struct app *app, const struct input *input);
/* Whether INPUT is a click on the selected row, which opens it. */
bool table_is_clicked_again(const struct table *table, const struct input *input);
/* Moves to the nearest row with the words of TEXT, from the selected one for a STEP of 0, or else from the
 * next (1) or the previous (-1). Returns whether there is one. */
bool table_search(struct table *table, const char *text, int step);
/* These are of the tagged rows, or without any of the selected one. The names come between commas. */
void table_jobs(const struct table *table, struct jobs *jobs);
void table_names(const struct table *table, struct buf *names);

/* For table_keys.c. */
void table_reorder(struct table *table);
void table_titles(const struct table *table, struct strings *titles);
struct label table_name(const struct table *table, size_t row);
bool table_matches(const struct table *table, size_t row, const struct strings *words);

#endif
