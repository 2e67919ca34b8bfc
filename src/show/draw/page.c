#include "show/draw/page.h"

#include "util/sentences.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <limits.h>

void page_init(struct page *page, int width, int height, bool ascii)
{
    *page = (struct page){.width = MAX_OF(width, 1), .height = height, .ascii = ascii || !text_is_utf8()};
}

void page_init_part(struct page *page, const struct page *whole, int width, int height)
{
    page_init(page, width, height, whole->ascii);
    page->verbose = whole->verbose;
}

int page_words(const struct page *page)
{
    int count = 0;
    for (size_t i = 0; i < page->lines.len; i++) {
        char *line = page_line_text(page, i);
        count += words_in(line, strlen(line));
        free(line);
    }
    return count;
}

bool page_wants_more(struct page *page)
{
    page->has_more = true;
    return page->verbose;
}

void page_free(struct page *page)
{
    VEC_FREE(&page->titles);
    buf_free(&page->text);
    VEC_FREE(&page->spans);
    VEC_FREE(&page->lines);
}

int page_lines_left(const struct page *page)
{
    return page->lines.len < (size_t)page->height ? page->height - (int)page->lines.len : 0;
}

static size_t first_open_span(const struct page *page)
{
    if (!page->lines.len)
        return 0;
    const struct page_line *last = &page->lines.at[page->lines.len - 1];
    return last->first_span + last->span_count;
}

/* Adds at most COLUMNS of *TEXT and moves past it. */
static void take(struct page *page, enum style style, const char **text, int columns)
{
    size_t start = page->text.len;
    int room = page->height ? page->width - page->column : INT_MAX - page->column;
    page->column += text_take(&page->text, text, MIN_OF(columns, room));
    size_t len = page->text.len - start;
    if (page->spans.len > first_open_span(page) && page->spans.at[page->spans.len - 1].style == style)
        page->spans.at[page->spans.len - 1].len += len;
    else if (len)
        VEC_PUSH(&page->spans, ((struct page_span){start, len, style}));
}

void page_put(struct page *page, enum style style, const char *text)
{
    text = text ? text : "-";
    take(page, style, &text, INT_MAX);
}

void page_printf(struct page *page, enum style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    page_put(page, style, text);
    free(text);
}

void page_note_title(struct page *page, const char *title, int width)
{
    if (page->titles.len && page->titles.at[page->titles.len - 1].from >= page->column)
        page->titles.len = 0;
    VEC_PUSH(&page->titles, ((struct page_title){.from = page->column, .to = page->column + width}));
    str_copy(page->titles.at[page->titles.len - 1].text.text, sizeof(struct label), title);
}

void page_repeat(struct page *page, enum style style, const char *text, int times)
{
    while (times-- > 0)
        page_put(page, style, text);
}

static void pad_with(struct page *page, enum style style, int column)
{
    static const char spaces[] = "                                ";
    for (int missing = column - page->column; missing > 0; missing -= (int)sizeof spaces - 1) {
        const char *text = spaces;
        take(page, style, &text, missing);
    }
}

void page_pad(struct page *page, int column)
{
    pad_with(page, STYLE_PLAIN, column);
}

void page_cell(struct page *page, enum style style, int width, enum align align, const char *text)
{
    text = text ? text : "-";
    int end = page->column + width;
    int needed = text_width(text);
    if (align == ALIGN_RIGHT)
        pad_with(page, style, end - needed);
    take(page, style, &text, needed > width ? width - 1 : width);
    if (needed > width && width > 0)
        page_put(page, style, page->ascii ? "~" : "…");
    pad_with(page, style, end);
}

void page_newline(struct page *page)
{
    size_t first = first_open_span(page);
    VEC_PUSH(&page->lines, ((struct page_line){.first_span = first, .span_count = page->spans.len - first}));
    page->column = 0;
}

void page_select_line(struct page *page)
{
    if (page->lines.len)
        page->lines.at[page->lines.len - 1].selected = INT_MAX;
}

void page_wrap(struct page *page, enum style style, const char *text)
{
    page_wrap_from(page, MIN_OF(page->column, page->width / 2), style, text);
}

void page_wrap_from(struct page *page, int indent, enum style style, const char *text)
{
    char *clean = text_clean(text ? text : "-");
    for (char *rest = clean, *start = clean; rest; start = rest) {
        const char *word = strsep(&rest, " ");
        int width = text_width(word);
        bool spaced = start != clean;
        /* On a screen a word longer than the line is broken; printed, it stays whole for copying. */
        bool breakable = page->height && width > page->width - indent;
        if (page->column > indent && page->column + spaced + (breakable ? 2 : width) > page->width) {
            page_newline(page);
            page_pad(page, indent);
        } else if (spaced) {
            page_put(page, style, " ");
        }
        take(page, style, &word, INT_MAX);
        while (*word && page->width - indent >= 2) {
            page_newline(page);
            page_pad(page, indent);
            take(page, style, &word, INT_MAX);
        }
    }
    free(clean);
    page_newline(page);
}

void page_wrapf(struct page *page, enum style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    page_wrap(page, style, text);
    free(text);
}

char *page_line_text(const struct page *page, size_t line)
{
    struct buf text = {0};
    const struct page_line *about = &page->lines.at[line];
    for (size_t i = about->first_span; i < about->first_span + about->span_count; i++)
        buf_add(&text, page->text.data + page->spans.at[i].start, page->spans.at[i].len);
    return buf_take(&text);
}

void page_print(const struct page *page, FILE *out, bool color)
{
    static const char *const codes[STYLE_COUNT] = {
        [STYLE_DIM] = "2",     [STYLE_BOLD] = "1",     [STYLE_HEADING] = "1",     [STYLE_GOOD] = "32",
        [STYLE_INFO] = "36",   [STYLE_WARNING] = "33", [STYLE_CRITICAL] = "1;31", [STYLE_CPU] = "32",
        [STYLE_SYSTEM] = "34", [STYLE_IOWAIT] = "35",  [STYLE_MEMORY] = "36",     [STYLE_CACHE] = "2",
        [STYLE_GPU] = "35",    [STYLE_HEADER] = "1",   [STYLE_MATCH] = "7",
    };
    VEC_EACH (line, &page->lines) {
        if (line->span_count) {
            const struct page_span *span = &page->spans.at[line->first_span];
            size_t end = span[line->span_count - 1].start + span[line->span_count - 1].len;
            while (end > span->start && page->text.data[end - 1] == ' ')
                end--;
            for (size_t i = 0; i < line->span_count && span[i].start < end; i++) {
                const char *code = color ? codes[span[i].style] : NULL;
                if (code)
                    fprintf(out, "\033[%sm", code);
                fwrite(page->text.data + span[i].start, 1, MIN_OF(span[i].len, end - span[i].start), out);
                if (code)
                    fputs("\033[m", out);
            }
        }
        fputc('\n', out);
    }
}

void page_put_line(struct page *page, const struct page *from, size_t line)
{
    page->has_more |= from->has_more;
    for (size_t i = 0; line < from->lines.len && i < from->lines.at[line].span_count; i++) {
        const struct page_span *span = &from->spans.at[from->lines.at[line].first_span + i];
        page_printf(page, span->style, "%.*s", (int)span->len, from->text.data + span->start);
    }
}

void page_append(struct page *page, const struct page *from)
{
    for (size_t line = 0; line < from->lines.len; line++) {
        page_put_line(page, from, line);
        page_newline(page);
    }
}

void page_side_by_side(struct page *page, const struct page *left, const struct page *right)
{
    for (size_t line = 0; line < (size_t)MAX_OF(left->height, right->height); line++) {
        page_put_line(page, left, line);
        page_pad(page, left->width);
        page_put(page, STYLE_DIM, page->ascii ? "|" : "│");
        page_put_line(page, right, line);
        page_newline(page);
        if (line < left->lines.len && left->lines.at[line].selected)
            page->lines.at[page->lines.len - 1].selected = left->width;
    }
}

void page_one_above_other(struct page *page, const struct page *upper, const struct page *lower)
{
    for (size_t line = 0; line < (size_t)upper->height + lower->lines.len; line++) {
        bool is_upper = line < (size_t)upper->height;
        page_put_line(page, is_upper ? upper : lower, is_upper ? line : line - (size_t)upper->height);
        page_newline(page);
        if (is_upper && line < upper->lines.len)
            page->lines.at[page->lines.len - 1].selected = upper->lines.at[line].selected;
    }
}

char *page_text(const struct page *page)
{
    struct buf text = {0};
    for (size_t i = 0; i < page->lines.len; i++) {
        char *line = page_line_text(page, i);
        buf_printf(&text, "%s\n", line);
        free(line);
    }
    return buf_take(&text);
}
