#include "util/text.h"

#include <langinfo.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

uint32_t text_decode(const char **text)
{
    /* Not mbrtowc: JSON and HTML are UTF-8 whatever the locale. */
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)(*text)++;
    if (*at < 0x80)
        return *at;
    int more = (*at >= 0xC0) + (*at >= 0xE0) + (*at >= 0xF0);
    if (!more || *at > 0xF4)
        return TEXT_BAD_BYTE;
    uint32_t code = *at & (0x3FU >> more);
    for (int i = 1; i <= more; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return TEXT_BAD_BYTE;
        code = code << 6 | (at[i] & 0x3FU);
    }
    if (code < smallest[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return TEXT_BAD_BYTE;
    *text += more;
    return code;
}

bool text_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool text_is_hidden(uint32_t code)
{
    if (code < 0xA0)
        return code < ' ' || code >= 0x7F;
    return code == 0x61C || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == TEXT_BAD_BYTE;
}

/* -1 for a character that must not reach the terminal. */
static int columns_of(uint32_t code)
{
    if (text_is_hidden(code))
        return -1;
    return code < 0x80 ? 1 : text_is_utf8() ? wcwidth((wchar_t)code) : -1;
}

int text_width(const char *text)
{
    int width = 0;
    while (*text) {
        int columns = columns_of(text_decode(&text));
        width += columns < 0 ? 1 : columns;
    }
    return width;
}

int text_take(struct buf *out, const char **text, int columns)
{
    int width = 0;
    const char *clean_from = *text;
    while (**text) {
        const char *next = *text;
        int own = columns_of(text_decode(&next));
        if ((own < 0 ? 1 : own) > columns - width)
            break;
        if (own < 0) {
            buf_add(out, clean_from, (size_t)(*text - clean_from));
            buf_putc(out, '?');
            clean_from = next;
        }
        width += own < 0 ? 1 : own;
        *text = next;
    }
    buf_add(out, clean_from, (size_t)(*text - clean_from));
    return width;
}

char *text_clean(const char *text)
{
    struct buf out = {0};
    text_take(&out, &text, INT_MAX);
    return buf_take(&out);
}

char *text_cut(const char *text, int columns)
{
    struct buf cut = {0};
    bool fits = text_width(text) <= columns;
    text_take(&cut, &text, fits ? columns : columns - 3);
    buf_puts(&cut, fits ? "" : "...");
    return buf_take(&cut);
}
