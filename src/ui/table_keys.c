/* What keys and clicks do in a table. */
#include "ui/stack.h"
#include "ui/table.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"

#include <stdlib.h>

static void note_move(const struct table *table)
{
    if (table->source && table->source->moved)
        table->source->moved(table->self);
}

static void set_filter(struct table *table, const char *text)
{
    free(table->filter);
    table->filter = *text ? xstrdup(text) : NULL;
    table_reorder(table);
}

static void set_sort(struct table *table, size_t sort, bool inverted)
{
    table->sort = sort;
    table->inverted = inverted;
    table_reorder(table);
}

/* The view may have changed under a dialog, so these two look its table up again. */
static void take_filter(void *app, const char *text)
{
    struct table *table = stack_table(app);
    if (table)
        set_filter(table, text);
}

static void take_sort(void *app, size_t index)
{
    struct table *table = stack_table(app);
    if (table)
        set_sort(table, index, false);
}

static void choose_sort(const struct table *table, struct app *app)
{
    struct strings items = {0};
    strings_add(&items, _("The usual order"));
    table_titles(table, &items);
    app_choose(app, _("Sort by"), &items, table->sort, take_sort, app);
    strings_free(&items);
}

/* The sort that goes with a title on screen; 0 if it has none. */
static size_t sort_of(const struct table *table, const struct page_title *title)
{
    struct strings titles = {0};
    size_t sort = 0;
    table_titles(table, &titles);
    for (size_t i = titles.len; i > 0; i--)
        sort = str_eq(titles.at[i - 1], title->text.text) ? i : sort;
    strings_free(&titles);
    return sort;
}

static void step_sort(struct table *table, bool rightward)
{
    VEC(size_t) ring = {0};
    size_t at = 0;
    VEC_PUSH(&ring, 0);
    VEC_EACH (title, &table->titles) {
        size_t sort = sort_of(table, title);
        at = sort && sort == table->sort ? ring.len : at;
        if (sort)
            VEC_PUSH(&ring, sort);
    }
    set_sort(table, ring.at[(at + (rightward ? 1 : ring.len - 1)) % ring.len], false);
    VEC_FREE(&ring);
}

static size_t clicked_place(const struct table *table, const struct input *input)
{
    VEC_EACH (spot, &table->spots)
        if (input->action == ACTION_CLICK && spot->line == (size_t)input->line &&
            input->column < table->width && spot->at < table->cursor.count)
            return spot->at;
    return NO_ROW;
}

bool table_is_clicked_again(const struct table *table, const struct input *input)
{
    return clicked_place(table, input) == table->cursor.at;
}

static void click(struct table *table, const struct input *input)
{
    if (clicked_place(table, input) != NO_ROW) {
        table->cursor.at = clicked_place(table, input);
        note_move(table);
    }
    VEC_EACH (title, &table->titles) {
        bool is_hit = (size_t)input->line == table->titles_line && input->column >= title->from &&
                      input->column <= title->to;
        size_t sort = is_hit ? sort_of(table, title) : 0;
        if (sort) {
            set_sort(table, sort, sort == table->sort && !table->inverted);
            return;
        }
    }
}

static void toggle_tag(struct table *table)
{
    size_t row = table_selected(table);
    size_t at = 0;
    while (at < table->tags.len && table->tags.at[at].row != row)
        at++;
    if (at < table->tags.len)
        VEC_REMOVE(&table->tags, at);
    else if (row != NO_ROW)
        VEC_PUSH(&table->tags, ((struct table_tag){table_name(table, row), row}));
    cursor_move(&table->cursor, ACTION_DOWN);
}

static bool move(struct table *table, int action)
{
    size_t before = table->cursor.at;
    if (cursor_move(&table->cursor, action))
        note_move(table);
    return table->cursor.at != before;
}

static bool act(struct table *table, struct app *app, const struct input *input)
{
    switch (input->action) {
    case ACTION_BACK:
        if (!table->filter)
            return false;
        set_filter(table, "");
        return true;
    case ACTION_FILTER:
        app_prompt(app, _("Filter:"), table->filter, table->count <= MAX_ROWS_AS_TYPED, take_filter, app);
        return true;
    case ACTION_SORT:
        choose_sort(table, app);
        return true;
    case ACTION_SORT_LEFT:
    case ACTION_SORT_RIGHT:
        step_sort(table, input->action == ACTION_SORT_RIGHT);
        return true;
    case ACTION_INVERT:
        set_sort(table, table->sort, !table->inverted);
        return true;
    case ACTION_TAG:
        toggle_tag(table);
        return true;
    case ACTION_UNTAG:
        table->tags.len = 0;
        return true;
    case ACTION_CLICK:
        click(table, input);
        return true;
    default:
        return move(table, input->action);
    }
}

/* The rows may be replaced before they are next drawn. */
static void remember_selected(struct table *table)
{
    if (table_selected(table) != NO_ROW)
        table->selected = table_name(table, table_selected(table));
}

bool table_act(struct table *table, struct app *app, const struct input *input)
{
    bool used = act(table, app, input);
    remember_selected(table);
    return used;
}

bool table_search(struct table *table, const char *text, int step)
{
    struct strings words = {0};
    size_t count = table->cursor.count;
    bool found = false;
    strings_split(&words, text, " ");
    for (size_t i = step != 0; !found && i < count + (step != 0); i++) {
        size_t at = (table->cursor.at + (step < 0 ? count - i : i)) % count;
        found = table_matches(table, table_row_at(table, at), &words);
        table->cursor.at = found ? at : table->cursor.at;
    }
    strings_free(&words);
    remember_selected(table);
    note_move(table);
    return found;
}
