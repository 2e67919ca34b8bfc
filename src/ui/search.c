/* The one search: in a view's table, in what the view searches by itself, or else in the lines of its page.
 */
#include "ui/stack.h"
#include "ui/table.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"

#include <stdlib.h>
#include <string.h>

static void say_not_found(struct app *app)
{
    app_notify(app, STYLE_INFO, _("Nothing here matches \"%s\"."), app->needle);
}

static bool search_page(struct app *app, int step)
{
    struct level *level = stack_top(app);
    struct page page;
    frame_draw_view(app, &page, app->body_rows);
    size_t count = page.lines.len;
    size_t start = level->found_line && step ? level->found_line - 1 : level->scroll;
    size_t skip = level->found_line && step;
    level->found_line = 0;
    for (size_t i = skip; !level->found_line && i < count + skip; i++) {
        size_t at = (start + (step < 0 ? count - i : i)) % count;
        char *line = page_line_text(&page, at);
        level->found_line = strcasestr(line, app->needle) ? at + 1 : 0;
        free(line);
    }
    size_t line = level->found_line - 1;
    if (level->found_line &&
        (line < level->scroll + level->pinned || line >= level->scroll + level->pinned + level->rows))
        level->scroll = line - MIN_OF(line, level->pinned + level->rows / 3);
    page_free(&page);
    return level->found_line;
}

void search_again(struct app *app, int step)
{
    struct level *level = stack_top(app);
    const struct view *view = level->tabs[level->current];
    struct table *table = stack_table(app);
    if (view->search)
        view->search(level->selves[level->current], str_or(app->needle, ""), step);
    else if (str_empty(app->needle))
        level->found_line = 0;
    else if (!(table ? table_search(table, app->needle, step) : search_page(app, step)))
        say_not_found(app);
}

static void take_needle(void *context, const char *text)
{
    struct app *app = context;
    free(app->needle);
    app->needle = xstrdup(text);
    search_again(app, 0);
}

void search_begin(struct app *app)
{
    const struct level *level = stack_top(app);
    const struct table *table = stack_table(app);
    /* A view's own search reads a file, which is too slow for every key. */
    bool as_typed = !level->tabs[level->current]->search && !(table && table->count > MAX_ROWS_AS_TYPED);
    app_prompt(app, _("Search:"), "", as_typed, take_needle, app);
}
