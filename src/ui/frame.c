/* Paints the whole screen: the header and tabs, the top view's page, and below it the key bar or a dialog. */
#include "ui/header.h"
#include "ui/stack.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"
#include <limits.h>

enum { NARROWEST = 40, LOWEST = 8 };

static int tabs_width(const struct app *app, const struct level *level, size_t from, size_t to)
{
    int width = 0;
    for (size_t tab = from; tab < to; tab++)
        width += stack_has_tab(app, level, tab) ? text_width(_(level->tabs[tab]->title)) + 2 : 0;
    return width;
}

/* What needs the user, where neither the line above nor the list's rows say it. Returns whether it drew. */
static bool draw_verdict(const struct app *app, const struct level *level, struct page *page)
{
    const struct view *view = level->tabs[level->current];
    if (app_slurm(app) && app->levels.len == 1)
        return view != &view_jobs && header_draw_worst(app_monitors(app), page);
    struct row_verdict verdict =
        view->verdict ? view->verdict(level->selves[level->current]) : (struct row_verdict){0};
    if (view->verdict)
        header_draw_verdict(verdict.severity, str_or(verdict.note, _("no warnings")), page);
    free(verdict.note);
    return view->verdict;
}

static void draw_tabs(struct app *app, const struct level *level, struct page *page)
{
    size_t first = 0;
    while (first < level->current && tabs_width(app, level, first, level->current + 1) >= page->width)
        first++;
    page_put(page, STYLE_DIM, first ? "<" : " ");
    for (size_t tab = first; tab < level->count; tab++) {
        if (!stack_has_tab(app, level, tab))
            continue;
        int from = page->column;
        bool current = tab == level->current;
        page_printf(page, current ? STYLE_MATCH : STYLE_PLAIN, current ? "[%s]" : " %s ",
                    _(level->tabs[tab]->title));
        VEC_PUSH(&app->hotspots,
                 ((struct hotspot){(int)page->lines.len, from, page->column, ACTION_NONE, tab}));
    }
    if (draw_verdict(app, level, page)) {
        page_newline(page);
        return;
    }

    const struct slurm *slurm = app_slurm(app);
    int64_t answered_at = monitor_queue_feed(app_monitor(app))->answered_at;
    /* These two show the probe's samples, which are newer than the queue's answer. */
    bool sampled = level->entry && (level->tabs[level->current] == &view_live ||
                                    level->tabs[level->current] == &view_processes);
    if (sampled && observed_is_live(level->entry->job->observed))
        answered_at = level->entry->job->observed->last_at;
    else if (sampled && level->entry->measured_at > 0)
        answered_at = level->entry->measured_at;
    if (slurm && answered_at) {
        char *age = xasprintf(_("%s ago"), format_span(MAX_OF(clock_now() - answered_at, 0)).text);
        char *note =
            xasprintf("%s%s%s ", slurm->fallback ? _("via squeue") : "", slurm->fallback ? ", " : "", age);
        if (text_width(note) < page->width - page->column)
            page_cell(page, STYLE_DIM, page->width - page->column, ALIGN_RIGHT, note);
        free(note);
        free(age);
    }
    page_newline(page);
}

void frame_draw_view(struct app *app, struct page *page, int rows)
{
    const struct level *level = stack_top(app);
    struct cell note = {0};
    if (level->entry)
        header_job_note(level->entry, &note);
    page_init(page, terminal_width() - level->tabs[level->current]->indented, rows, app->setup.ascii);
    page->verbose = app->verbose;
    page->note_above = note.text;
    level->tabs[level->current]->draw(level->selves[level->current], page);
    page->note_above = NULL;
}

static void paint_body(struct app *app, int top, int rows)
{
    struct page page;
    frame_draw_view(app, &page, rows);
    struct level *level = stack_top(app);
    int margin = level->tabs[level->current]->indented;
    level->has_more = page.has_more;
    if (level->found_line && level->found_line <= page.lines.len)
        page.lines.at[level->found_line - 1].selected = INT_MAX;
    bool scrolls = page.lines.len > (size_t)rows;
    level->pinned = scrolls ? MIN_OF(page.pinned, (size_t)rows / 2) : 0;
    level->rows = (size_t)rows - level->pinned - (scrolls && rows > 2);
    level->scroll = scrolls ? MIN_OF(level->scroll, page.lines.len - level->pinned - level->rows) : 0;
    terminal_put(&page, 0, (int)level->pinned, top);
    terminal_put(&page, level->pinned + level->scroll, (int)level->rows, top + (int)level->pinned);
    if (scrolls && rows > 2) {
        size_t line = page.lines.len;
        unsigned long below = line - level->pinned - level->scroll - level->rows;
        page_pad(&page, 1 - margin);
        if (below)
            page_printf(&page, STYLE_DIM,
                        ngettext("%lu more line: Down, PgDn", "%lu more lines: Down, PgDn", below), below);
        page_newline(&page);
        terminal_put(&page, line, 1, top + rows - 1);
    }
    page_free(&page);
    app->body_top = top;
    app->body_rows = rows;
}

static void paint_levels(struct app *app)
{
    const struct level *level = stack_top(app);
    /* First, since the key bar asks the view too, and what it showed last may have been freed. */
    if (level->tabs[level->current]->update)
        level->tabs[level->current]->update(level->selves[level->current]);
    level = stack_top(app);
    int height = terminal_height();
    struct page head;
    struct page foot;
    page_init(&head, terminal_width(), height, app->setup.ascii);
    page_init(&foot, terminal_width(), height - 3, app->setup.ascii);
    struct monitor *own = level->monitor;
    struct monitors shown =
        level->entry || stack_shows_one_of_several(app) ? (struct monitors){&own, 1, 1} : app->setup.monitors;
    if (level->entry)
        header_draw_job(level->entry, !level->tabs[level->current]->shows_time, &head);
    else
        header_draw_totals(&app->setup, &shown, &head);
    draw_tabs(app, level, &head);
    bool shows_list = level->tabs[level->current] == &view_jobs;
    header_draw_trouble(&shown, shows_list, &head);
    if (shows_list)
        header_draw_no_usage(&shown, &head);
    if (app->notice) {
        page_put(&foot, STYLE_PLAIN, " ");
        page_wrap(&foot, app->notice_style, app->notice);
    }
    if (app->dialog.kind)
        dialog_draw(&app->dialog, &foot);

    int foot_rows = MIN_OF((int)foot.lines.len + !app->dialog.kind, height - 3);
    int head_rows = MIN_OF((int)head.lines.len, height - foot_rows - 1);
    terminal_put(&head, 0, head_rows, 0);
    int body_rows = height - head_rows - foot_rows;
    if (body_rows > 1 || !app->dialog.kind) /* under a tall menu, one stray line would look like its title */
        paint_body(app, head_rows, body_rows);
    if (!app->dialog.kind) /* after the body, which shows whether it has more */
        key_bar_draw(app, &foot, height - 1);
    terminal_put(&foot, foot.lines.len - (size_t)foot_rows, foot_rows, height - foot_rows);
    if (app->dialog.kind && !app->dialog.drawn)
        terminal_mark_typeahead();
    app->dialog.drawn = true;
    page_free(&head);
    page_free(&foot);
}

static void paint_too_small(void)
{
    struct page page;
    page_init(&page, terminal_width(), terminal_height(), true);
    page_wrapf(&page, STYLE_BOLD, _("The terminal is too small: enlarge it to %dx%d, or press q."), NARROWEST,
               LOWEST);
    terminal_put(&page, 0, terminal_height(), 0);
    page_free(&page);
}

void frame_paint(struct app *app)
{
    app->hotspots.len = 0;
    terminal_begin();
    if (terminal_width() < NARROWEST || terminal_height() < LOWEST) {
        app->dialog.drawn = false;
        paint_too_small();
    } else {
        paint_levels(app);
    }
    terminal_flush();
}
