#include "show/pages/job_table.h"

#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

enum {
    MARGIN = 3,
    LEVEL_BAR = 1,
    SHORT_BAR = 3,
    BAR = 5,
    LONG_BAR = 10,
    LEGIBLE = 10,
    ROOMY = 16,
    /* On a screen, the columns that are kept less than this give way to the bars. */
    MIN_KEEP = 12,
    FREE_TEXT_FROM = 24
};

static void place(struct job_table *table, const struct job_column *column)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->placed[i].column == column)
            return;
    table->placed[table->count++] = (struct placed_column){
        .column = column,
        .wanted = MAX_OF(text_width(_(column->title)), column->has_bar ? column->least : 0),
    };
}

char *job_table_init(struct job_table *table, const char *names, bool several_users, bool several_clusters)
{
    struct strings each = {0};
    strings_split(&each, names, ", ");
    *table = (struct job_table){.gap = 2, .chosen = each.len, .has_users = several_users};
    char *error = NULL;
    VEC_EACH (name, &each) {
        const struct job_column *column = job_column_named(*name);
        if (column)
            place(table, column);
        else if (!error)
            error = job_column_unknown(*name);
    }
    for (size_t i = 0; !table->chosen && i < JOB_COLUMN_COUNT; i++)
        if (job_columns[i].presence != SHOWN_NEVER &&
            (job_columns[i].presence != SHOWN_WITH_CLUSTERS || several_clusters))
            place(table, &job_columns[i]);
    if (several_clusters) /* whatever was chosen, since an id alone no longer says which job it is */
        place(table, job_column_named("cluster"));
    strings_free(&each);
    return error;
}

static bool is_relevant(const struct job_table *table, const struct job_column *column)
{
    enum presence presence = column->presence;
    return table->chosen || !((presence == SHOWN_WITH_GPUS && !table->has_gpus) ||
                              (presence == SHOWN_WITH_USERS && !table->has_users) ||
                              (presence == SHOWN_WITH_PROGRESS && !table->has_progress) ||
                              (presence == SHOWN_WITHOUT_SECTIONS && table->has_sections));
}

static bool has_state(const struct job_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->placed[i].column->presence == SHOWN_WITHOUT_SECTIONS)
            return is_relevant(table, table->placed[i].column);
    return false;
}

static void fill(const struct job_table *table, const struct job_column *column, const struct job_row *row,
                 int64_t now, struct cell *cell)
{
    cell->has_state = has_state(table);
    cell->text = NULL;
    cell->style = STYLE_PLAIN;
    cell->pct = NAN;
    cell->keeps_end = cell->spreads = false;
    column->fill(row, now, cell);
    if (!cell->text || strcmp(cell->text, "-") == 0) {
        cell->text = "-";
        cell->style = STYLE_DIM;
    }
}

void job_table_measure(struct job_table *table, const struct job_row *rows, size_t count, int64_t now)
{
    for (size_t i = 0; i < count; i++) {
        table->has_gpus |= rows[i].entry->job->gpus > 0;
        table->has_progress |= !isnan(job_row_progress(&rows[i]));
        for (struct placed_column *placed = table->placed; placed < table->placed + table->count; placed++) {
            struct cell cell;
            fill(table, placed->column, &rows[i], now, &cell);
            int width = text_width(cell.text);
            if (cell.spreads) {
                placed->spread = MAX_OF(placed->spread, width);
                width = 0;
            }
            placed->wanted = MAX_OF(placed->wanted, width);
        }
    }
}

static int room_left(const struct job_table *table, int width)
{
    int room = width - MARGIN + 1;
    for (size_t i = 0; i < table->count; i++)
        room -= table->placed[i].width ? table->placed[i].width + table->placed[i].bar + 1 : 0;
    return room;
}

static int by_keep(const void *a, const void *b)
{
    return (*(struct placed_column *const *)b)->column->keep -
           (*(struct placed_column *const *)a)->column->keep;
}

static void widen(struct job_table *table, struct placed_column *const *ranked, int width, int limit)
{
    for (size_t i = 0; i < table->count; i++) {
        struct placed_column *placed = ranked[i];
        int goal = MIN_OF(MIN_OF(placed->wanted, placed->column->most), limit);
        int room = room_left(table, width);
        if (placed->width && goal > placed->width && room > 0)
            placed->width += MIN_OF(goal - placed->width, room);
    }
}

static void set_bars(struct job_table *table, int width, int length)
{
    int needed = 0;
    for (size_t i = 0; i < table->count; i++)
        needed +=
            table->placed[i].width && table->placed[i].column->has_bar ? length - table->placed[i].bar : 0;
    if (needed > room_left(table, width))
        return;
    for (size_t i = 0; i < table->count; i++)
        if (table->placed[i].width && table->placed[i].column->has_bar)
            table->placed[i].bar = length;
}

static void admit(struct job_table *table, struct placed_column *const *ranked, int width, bool optional)
{
    for (size_t i = 0; i < table->count; i++) {
        struct placed_column *placed = ranked[i];
        /* Columns that the user chose should all show, so free text gives way further. */
        bool yields = table->chosen && placed->column->most > FREE_TEXT_FROM;
        int least = MIN_OF(placed->wanted, MAX_OF(placed->column->least / (yields ? 2 : 1),
                                                  text_width(_(placed->column->title))));
        if (placed->optional == optional && is_relevant(table, placed->column) &&
            (least < room_left(table, width) || !i))
            placed->width = least;
    }
}

void job_table_fit(struct job_table *table, const struct page *page)
{
    struct placed_column *ranked[JOB_COLUMN_COUNT];
    for (size_t i = 0; i < table->count; i++) {
        struct placed_column *placed = ranked[i] = &table->placed[i];
        const struct job_column *column = placed->column;
        placed->optional = !table->chosen &&
                           (column->presence == SHOWN_IF_ROOM || (page->height && column->keep < MIN_KEEP));
        bool printed = !page->height && !placed->optional && is_relevant(table, placed->column);
        placed->width = printed ? MAX_OF(placed->wanted, placed->spread) : 0;
        placed->bar = 0;
    }
    if (!page->height)
        return;
    qsort(ranked, table->count, sizeof *ranked, by_keep); /* NOLINT(bugprone-sizeof-expression) */
    admit(table, ranked, page->width, false);
    widen(table, ranked, page->width, LEGIBLE);
    widen(table, ranked, page->width, ROOMY);
    set_bars(table, page->width, LEVEL_BAR);
    widen(table, ranked, page->width, page->width);
    set_bars(table, page->width, SHORT_BAR);
    set_bars(table, page->width, BAR);
    admit(table, ranked, page->width, true);
    widen(table, ranked, page->width, page->width);
    set_bars(table, page->width, LONG_BAR);
    table->gap = room_left(table, page->width) >= (int)table->count ? 2 : 1;
}

void job_table_draw_titles(const struct job_table *table, const struct row_options *options,
                           struct page *page)
{
    struct grid_column titles[JOB_COLUMN_COUNT];
    size_t count = 0;
    for (const struct placed_column *placed = table->placed; placed < table->placed + table->count; placed++)
        if (placed->width)
            titles[count++] = (struct grid_column){
                _(placed->column->title),
                !placed->bar && placed->column->align == ALIGN_RIGHT ? GRID_RIGHT : 0,
                placed->width + placed->bar,
                options->sort == placed->column ? grid_sort_mark(page, options->reverse) : NULL};
    page_repeat(page, STYLE_HEADER, " ", MARGIN);
    grid_draw_titles(page, titles, count, table->gap);
}

/* WIDTH columns, with the mark of a cut in the middle. */
static void draw_both_ends(struct page *page, enum style style, int width, const char *text)
{
    int head = (width + 1) / 2;
    const char *tail = text;
    while (text_width(tail) > width - head)
        text_decode(&tail);
    page_cell(page, style, head, ALIGN_LEFT, text);
    page_cell(page, style, width - head, ALIGN_LEFT, tail);
}

/* Returns the width that the cell at *PLACED needs and can have, and moves *PLACED to the last column that it
 * covers. */
static int spread_over(const struct job_table *table, const struct placed_column **placed, int needed)
{
    int width = (*placed)->width;
    for (const struct placed_column *next = *placed + 1;
         width < needed && next < table->placed + table->count && !str_eq(next->column->name, "note");
         next++) {
        width += next->width ? table->gap + next->bar + next->width : 0;
        *placed = next;
    }
    return width;
}

void job_table_draw_row(const struct job_table *table, const struct job_row *row, bool tagged, int64_t now,
                        struct page *page)
{
    enum severity severity = job_row_severity(row);
    bool is_over = job_phase(row->entry->job) == PHASE_ENDED && severity < SEVERITY_WARNING &&
                   (row->section == SECTION_ENDED || row->nested);
    const char *fold_mark = row->fold && row->fold->open ? "-" : "+";
    page_put(page, severity_style(severity),
             severity_mark(severity >= SEVERITY_WARNING ? severity : SEVERITY_NONE));
    if (tagged)
        page_put(page, STYLE_MATCH, "*");
    else
        page_put(page, STYLE_BOLD, row->fold ? fold_mark : " ");
    for (const struct placed_column *placed = table->placed; placed < table->placed + table->count;
         placed++) {
        if (!placed->width)
            continue;
        struct cell cell;
        fill(table, placed->column, row, now, &cell);
        enum style style = tagged ? STYLE_INFO : is_over ? STYLE_DIM : cell.style;
        if (placed->bar)
            widget_bar(page, style, placed->bar, cell.pct);
        if (cell.spreads)
            page_cell(page, style, spread_over(table, &placed, text_width(cell.text)), ALIGN_LEFT, cell.text);
        else if (cell.keeps_end && text_width(cell.text) > placed->width)
            draw_both_ends(page, style, placed->width, cell.text);
        else
            page_cell(page, style, placed->width, placed->column->align, cell.text);
        page_pad(page, page->column + table->gap);
    }
    page_newline(page);
}
