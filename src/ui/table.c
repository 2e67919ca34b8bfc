/* A table's rows: their order, and drawing them. */
#include "ui/table.h"

#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct table_source *source_of(const struct table *table)
{
    static const struct table_source none;
    return table->source ? table->source : &none;
}

static const char *cell_at(const struct table *table, size_t row, size_t column)
{
    return table->grid.cells.at[row * table->grid.columns.len + column].text;
}

struct label table_name(const struct table *table, size_t row)
{
    struct label name = {""};
    if (source_of(table)->name)
        return table->source->name(table->self, row);
    if (table->grid.columns.len)
        str_copy(name.text, sizeof name.text, cell_at(table, row, 0));
    return name;
}

void table_titles(const struct table *table, struct strings *titles)
{
    if (source_of(table)->titles)
        table->source->titles(table->self, titles);
    VEC_EACH (column, &table->grid.columns)
        strings_add(titles, column->title);
}

bool table_matches(const struct table *table, size_t row, const struct strings *words)
{
    if (source_of(table)->matches)
        return table->source->matches(table->self, row, words);
    VEC_EACH (word, words) {
        size_t column = 0;
        while (column < table->grid.columns.len && !strcasestr(cell_at(table, row, column), *word))
            column++;
        if (column == table->grid.columns.len)
            return false;
    }
    return true;
}

/* The value of "3h12m", "22.9G", "97%" or "3/8". */
static double figure_in(const char *text)
{
    struct label first;
    str_copy(first.text, MIN_OF(sizeof first.text, strcspn(text, "/") + 1), text);
    char *unit = NULL;
    double number = strtod(first.text, &unit);
    if (unit == first.text)
        return NAN;
    if (isupper((unsigned char)unit[*unit == ' ']) && parse_size(first.text, 1) >= 0)
        return (double)parse_size(first.text, 1);
    return isnan(parse_span(first.text)) ? number : parse_span(first.text);
}

struct keyed_row {
    struct sort_key key;
    size_t row;
};

/* Figures go with the largest first, and text by the alphabet. */
static struct sort_key key_of(const struct table *table, size_t row)
{
    size_t column = table->sort - 1;
    if (source_of(table)->key)
        return table->source->key(table->self, row, column);
    if (column >= table->grid.columns.len)
        return (struct sort_key){0};
    const char *text = cell_at(table, row, column);
    if (table->grid.columns.at[column].flags & GRID_RIGHT)
        return (struct sort_key){.number = -figure_in(text)};
    return (struct sort_key){*text && !str_eq(text, "-") ? 0 : NAN, text};
}

static int by_key(const void *left, const void *right)
{
    const struct keyed_row *a = left;
    const struct keyed_row *b = right;
    int order = COMPARE(!!isnan(a->key.number), !!isnan(b->key.number));
    order = order ? order : strverscmp(str_or(a->key.text, ""), str_or(b->key.text, ""));
    order = order ? order : COMPARE(a->key.number, b->key.number);
    return order ? order : COMPARE(a->row, b->row);
}

/* Rows without a value come last, whichever way the others go. */
static void order_rows(struct table *table)
{
    struct strings words = {0};
    VEC(struct keyed_row) rows = {0};
    size_t known = 0;
    strings_split(&words, str_or(table->filter, ""), " ");
    for (size_t row = 0; row < table->count; row++) {
        if (words.len && !table_matches(table, row, &words))
            continue;
        struct sort_key key = table->sort ? key_of(table, row) : (struct sort_key){0};
        VEC_PUSH(&rows, ((struct keyed_row){key, row}));
        known += isnan(key.number) ? 0 : 1;
    }
    if (table->sort)
        VEC_SORT(&rows, by_key);
    for (size_t i = 0; i < rows.len; i++)
        VEC_PUSH(&table->order, rows.at[table->inverted && i < known ? known - 1 - i : i].row);
    VEC_FREE(&rows);
    strings_free(&words);
}

static void follow_names(struct table *table)
{
    bool follows = table->cursor.at && *table->selected.text;
    size_t selected = table_selected(table);
    if (selected != NO_ROW && str_eq(table_name(table, selected).text, table->selected.text))
        follows = false;
    for (size_t at = 0; follows && at < table->cursor.count; at++) {
        follows = !str_eq(table_name(table, table_row_at(table, at)).text, table->selected.text);
        table->cursor.at = follows ? table->cursor.at : at;
    }
    VEC_EACH (tag, &table->tags) {
        if (tag->row < table->count && str_eq(table_name(table, tag->row).text, tag->name.text))
            continue;
        tag->row = 0;
        while (tag->row < table->count && !str_eq(table_name(table, tag->row).text, tag->name.text))
            tag->row++;
    }
    for (size_t i = table->tags.len; i-- > 0;)
        if (table->tags.at[i].row >= table->count)
            VEC_REMOVE(&table->tags, i);
}

void table_set_count(struct table *table, size_t count)
{
    table->count = count;
    table->order.len = 0;
    table->is_reordered = !source_of(table)->reorder && (table->filter || table->sort || table->inverted);
    if (table->is_reordered)
        order_rows(table);
    table->cursor.count = table->is_reordered ? table->order.len : count;
    follow_names(table);
    table->cursor.at = MIN_OF(table->cursor.at, MAX_OF(table->cursor.count, 1) - 1);
}

void table_set_grid(struct table *table, struct grid *grid)
{
    grid_free(&table->grid);
    table->grid = *grid;
    *grid = (struct grid){0};
    table_set_count(table, table->grid.columns.len ? table->grid.cells.len / table->grid.columns.len : 0);
}

void table_reorder(struct table *table)
{
    if (source_of(table)->reorder) {
        table->source->reorder(table->self);
    } else {
        table->cursor.at = 0;
        table_set_count(table, table->count);
    }
}

void table_clear(struct table *table)
{
    grid_free(&table->grid);
    free(table->filter);
    VEC_FREE(&table->order);
    VEC_FREE(&table->tags);
    VEC_FREE(&table->spots);
    VEC_FREE(&table->titles);
    *table = (struct table){.source = table->source, .self = table->self};
}

size_t table_row_at(const struct table *table, size_t at)
{
    return at >= table->cursor.count ? NO_ROW : table->is_reordered ? table->order.at[at] : at;
}

size_t table_selected(const struct table *table)
{
    return table_row_at(table, table->cursor.at);
}

void table_select(struct table *table, size_t row)
{
    for (size_t at = 0; at < table->cursor.count; at++)
        table->cursor.at = table_row_at(table, at) == row ? at : table->cursor.at;
    table->selected = table_name(table, row);
}

void table_draw_status(const struct table *table, struct page *page)
{
    unsigned long tagged = table->tags.len;
    if (table->filter)
        page_printf(page, STYLE_INFO, _(" Filter: %s (Esc clears it) "), table->filter);
    if (tagged)
        page_printf(page, STYLE_INFO, ngettext(" %lu tagged ", " %lu tagged ", tagged), tagged);
}

void table_note_titles(struct table *table, const struct page *page)
{
    table->titles.len = table->spots.len = 0;
    VEC_EACH (title, &page->titles)
        VEC_PUSH(&table->titles, *title);
    table->titles_line = page->lines.len - 1;
    table->width = page->width;
}

void table_note_row(struct table *table, struct page *page, size_t at)
{
    size_t row = table_row_at(table, at);
    VEC_PUSH(&table->spots, ((struct table_spot){page->lines.len - 1, at}));
    VEC_EACH (tag, &table->tags)
        page->lines.at[page->lines.len - 1].is_tagged |= tag->row == row;
    if (at == table->cursor.at) {
        page_select_line(page);
        table->selected = table_name(table, row);
    }
}

void table_draw(struct table *table, struct page *page, int spare)
{
    enum { MIN_ROWS = 4 };
    if (!table->grid.columns.len)
        return;
    table_draw_status(table, page);
    if (page->column)
        page_newline(page);
    struct grid_column *columns = grid_fit(&table->grid, page);
    if (table->sort && table->sort <= table->grid.columns.len)
        columns[table->sort - 1].mark = grid_sort_mark(page, table->inverted);
    grid_draw_titles(page, columns, table->grid.columns.len, GRID_GAP);
    table_note_titles(table, page);
    struct cursor *cursor = &table->cursor;
    int rows = MAX_OF(page_lines_left(page) - spare, MIN_ROWS);
    bool is_cut = cursor->count > (size_t)rows;
    size_t end = cursor_place(cursor, cursor->count, rows - is_cut);
    for (size_t at = cursor->top; at < end; at++) {
        grid_draw_row(page, &table->grid, columns, table_row_at(table, at));
        table_note_row(table, page, at);
    }
    if (is_cut)
        page_wrapf(page, STYLE_DIM, _("Row %zu of %zu"), cursor->at + 1, cursor->count);
    free(columns);
}

void table_jobs(const struct table *table, struct jobs *jobs)
{
    if (!source_of(table)->jobs)
        return;
    VEC_EACH (tag, &table->tags)
        if (tag->row < table->count)
            table->source->jobs(table->self, tag->row, jobs);
    if (!table->tags.len && table_selected(table) != NO_ROW)
        table->source->jobs(table->self, table_selected(table), jobs);
}

void table_names(const struct table *table, struct buf *names)
{
    VEC_EACH (tag, &table->tags)
        buf_join(names, ",", tag->name.text);
    if (!table->tags.len && table_selected(table) != NO_ROW)
        buf_puts(names, table_name(table, table_selected(table)).text);
}
