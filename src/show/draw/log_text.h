/* Draws lines of a log. */
#ifndef SJTOP_SHOW_DRAW_LOG_TEXT_H
#define SJTOP_SHOW_DRAW_LOG_TEXT_H

#include "show/draw/page.h"
#include "source/logs/log_tail.h"

struct log_look {
    bool wrap;
    int shift;          /* without wrapping: columns scrolled off to the left */
    const char *needle; /* highlighted; may be NULL */
};

/* How many screen rows the line takes. */
int log_text_rows(const struct log_line *line, const struct log_look *look, int width);
/* Draws it from its row FIRST on, for as long as the page has room. */
void log_text_draw(struct page *page, const struct log_line *line, const struct log_look *look, int first);
/* Under a heading, a failed job's last error lines or why it has no log; nothing for any other job. */
void log_text_draw_tail(struct page *page, const struct log_tail *tail, const struct job *job);
/* Under a heading, as many of the last lines of LOG as the page has room for. LOG may be NULL. */
void log_text_draw_end(struct page *page, const struct log_window *log);

#endif
