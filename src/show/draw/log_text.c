#include "show/draw/log_text.h"

#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

/* Where the text that fits in COLUMNS ends. */
static const char *end_of_row(const char *text, int columns)
{
    struct buf unused = {0};
    text_take(&unused, &text, columns);
    buf_free(&unused);
    return text;
}

int log_text_rows(const struct log_line *line, const struct log_look *look, int width)
{
    int rows = 1;
    for (const char *at = line->text; look->wrap && *(at = end_of_row(at, MAX_OF(width, 2)));)
        rows++;
    return rows;
}

static enum style style_of(struct log_pen pen)
{
    return (enum style)((pen.bold ? STYLE_LOG_BOLD : STYLE_LOG) + pen.colour);
}

static void draw_row(struct page *page, const struct log_line *line, const char *needle, const char *at,
                     const char *end)
{
    size_t needle_len = needle ? strlen(needle) : 0;
    const char *match = needle_len ? strcasestr(line->text, needle) : NULL;
    size_t run = 0;
    while (at < end) {
        while (match && match + needle_len <= at)
            match = strcasestr(match + needle_len, needle);
        while (run + 1 < line->runs.len && line->text + line->runs.at[run + 1].start <= at)
            run++;
        bool matching = match && match <= at;
        const char *stop =
            run + 1 < line->runs.len ? MIN_OF(end, line->text + line->runs.at[run + 1].start) : end;
        if (match)
            stop = MIN_OF(stop, matching ? match + needle_len : match);
        page_printf(page, matching ? STYLE_MATCH : style_of(line->runs.at[run].pen), "%.*s", (int)(stop - at),
                    at);
        at = stop;
    }
    page_newline(page);
}

void log_text_draw(struct page *page, const struct log_line *line, const struct log_look *look, int first)
{
    const char *at = look->wrap ? line->text : end_of_row(line->text, look->shift);
    for (int row = 0; page_lines_left(page); row++) {
        const char *end = end_of_row(at, MAX_OF(page->width, 2));
        if (row >= first)
            draw_row(page, line, look->needle, at, end);
        at = end;
        if (!*at || !look->wrap)
            break;
    }
}

void log_text_draw_tail(struct page *page, const struct log_tail *tail, const struct job *job)
{
    enum log_status status = tail->window.facts.status;
    char *trouble =
        status == LOG_UNNAMED || status == LOG_NOT_A_FILE ? NULL : log_window_trouble(&tail->window, job);
    if (trouble || tail->lines.len)
        widget_heading(page, _("Last lines of its log"));
    if (trouble) {
        page_pad(page, 3);
        page_wrap(page, status == LOG_NO_DIRECTORY ? STYLE_CRITICAL : STYLE_DIM, trouble);
    }
    VEC_EACH (line, &tail->lines) {
        page_put(page, STYLE_DIM, " > ");
        page_cell(page, STYLE_PLAIN, page->width - page->column, ALIGN_LEFT, *line);
        page_newline(page);
    }
    free(trouble);
}

void log_text_draw_end(struct page *page, const struct log_window *log)
{
    size_t room = (size_t)MAX_OF(page_lines_left(page) - 2, 0);
    if (!log || !log->lines.len || !room)
        return;
    widget_heading(page, _("The end of its log"));
    for (size_t i = log->lines.len - MIN_OF(room, log->lines.len); i < log->lines.len; i++)
        log_text_draw(page, &log->lines.at[i], &(struct log_look){0}, 0);
}
