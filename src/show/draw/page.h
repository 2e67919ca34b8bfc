/* Lines of styled text: what every view and text report draws on, so that layout needs no terminal.
 * All text is made harmless on its way in. A page owns its lines; page_init it, and page_free it. */
#ifndef SJTOP_SHOW_DRAW_PAGE_H
#define SJTOP_SHOW_DRAW_PAGE_H

#include "util/buf.h"
#include "util/units.h"
#include "util/vec.h"

#include <stdbool.h>
#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_BOLD,
    STYLE_HEADING,
    STYLE_GOOD,
    STYLE_INFO,
    STYLE_WARNING,
    STYLE_CRITICAL,
    STYLE_CPU, /* the parts of a meter */
    STYLE_SYSTEM,
    STYLE_IOWAIT,
    STYLE_MEMORY,
    STYLE_CACHE,
    STYLE_GPU,
    STYLE_HEADER, /* a table's titles */
    STYLE_MATCH,  /* what a search found; the chosen one of several */
    STYLE_LOG,    /* a log's own colour: add 0 to 7, or 8 for none, and STYLE_LOG_BOLD */
    STYLE_LOG_BOLD = STYLE_LOG + 9,
    STYLE_COUNT = STYLE_LOG_BOLD + 9,
};

enum align { ALIGN_LEFT, ALIGN_RIGHT };

struct page_span {
    size_t start, len; /* in the page's text */
    enum style style;
};

struct page_line {
    size_t first_span, span_count;
    bool is_tagged;
    int selected; /* the columns that are highlighted: 0, or from the first */
};

/* Where a table's title was drawn, for the mouse. */
struct page_title {
    struct label text;
    int from, to;
};

struct page {
    int width;     /* paragraphs wrap here */
    int height;    /* the lines that the screen has for it; 0 when it is printed, and then no line is cut at
                      width */
    bool ascii;    /* no block characters */
    bool verbose;  /* with reasons and caveats */
    bool has_more; /* something was left for verbose */
    const char *note_above; /* what the screen has already said of the job, or NULL */
    size_t pinned;          /* how many of the first lines stay in place when a taller page is scrolled */
    int column;             /* where the next text goes */
    struct buf text;
    VEC(struct page_title) titles; /* of the last table */
    VEC(struct page_span) spans;
    VEC(struct page_line) lines; /* the finished ones: end every line with page_newline */
};

void page_init(struct page *page, int width, int height, bool ascii);
/* For a part of WHOLE, whose settings it takes. */
void page_init_part(struct page *page, const struct page *whole, int width, int height);
void page_free(struct page *page);
/* The words on its finished lines. */
int page_words(const struct page *page);
/* Whether to draw something that only a verbose page has. It notes that there is more, so ask only if there
 * is. */
bool page_wants_more(struct page *page);
/* The screen lines that are still free. */
int page_lines_left(const struct page *page);

void page_put(struct page *page, enum style style, const char *text);
void page_printf(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* Notes that a title takes the next WIDTH columns. */
void page_note_title(struct page *page, const char *title, int width);
void page_repeat(struct page *page, enum style style, const char *text, int times);
/* Exactly WIDTH columns: padded, or cut with a mark. */
void page_cell(struct page *page, enum style style, int width, enum align align, const char *text);
/* Spaces up to COLUMN. */
void page_pad(struct page *page, int column);
void page_newline(struct page *page);
/* Highlights the line that was just finished. */
void page_select_line(struct page *page);
/* A paragraph from the current column, its later lines under its first. It ends the line. */
void page_wrap(struct page *page, enum style style, const char *text);
/* The same, with its later lines from column INDENT. */
void page_wrap_from(struct page *page, int indent, enum style style, const char *text);
void page_wrapf(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Appends a line of FROM, which may have fewer, without ending the line. */
void page_put_line(struct page *page, const struct page *from, size_t line);
/* Appends all its lines. */
void page_append(struct page *page, const struct page *from);
/* Two pages as one, each with all of its height; side by side, with a rule between them. */
void page_one_above_other(struct page *page, const struct page *upper, const struct page *lower);
void page_side_by_side(struct page *page, const struct page *left, const struct page *right);
/* The text of one line without styles. The caller frees it. */
char *page_line_text(const struct page *page, size_t line);
/* The same for all the lines, each with its newline. */
char *page_text(const struct page *page);
void page_print(const struct page *page, FILE *out, bool color);

#endif
