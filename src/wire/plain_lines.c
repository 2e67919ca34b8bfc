#include "wire/plain_lines.h"

#include "util/str.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NO_LINE_END "%{}"
/* Their values are sjtop's own words, which a reader depends on. */
#define FIXED_KEYS "id ids state code side step"
enum { BLOCK_KIND = ':' };

/* The value of WORD, which is KEY=VALUE, if that is text and not a figure. */
static char *text_of(char *word)
{
    char *sign = strchr(word, '=');
    if (!sign || !sign[1 + strspn(sign + 1, "0123456789")] ||
        (str_starts(sign, "=0x") && strchr(sign, 'p') &&
         !sign[1 + strspn(sign + 1, "0123456789abcdefx.p+-")]))
        return NULL;
    *sign = '\0';
    if (!str_listed(FIXED_KEYS, word))
        return sign + 1;
    *sign = '=';
    return NULL;
}

static size_t escape_len(const char *at)
{
    if (*at != '%' || at[1] != '{')
        return 0;
    return at[2] == '}'                                                                       ? 3
           : isxdigit((unsigned char)at[2]) && isxdigit((unsigned char)at[3]) && at[4] == '}' ? 5
                                                                                              : 0;
}

/* A NUL follows TEXT's LEN bytes. */
static void put_escaped(struct buf *out, const char *text, size_t len, bool in_block)
{
    for (const char *at = text, *next = NULL; at < text + len; at = next) {
        next = at;
        bool plain = *at && (!text_is_hidden(text_decode(&next)) || *at == '\t' || (*at == '\n' && in_block));
        plain &= in_block || next < text + len || !isblank((unsigned char)*at); /* a value's end is trimmed */
        bool starts_line = in_block && (at == text || at[-1] == '\n');
        if (plain && !escape_len(at) && !(starts_line && str_starts(at, LINE_MARK))) {
            buf_add(out, at, (size_t)(next - at));
        } else {
            buf_printf(out, "%%{%02x}", (unsigned char)*at);
            next = at + 1;
        }
    }
}

static void put_unescaped(struct buf *out, const char *text)
{
    for (size_t len = 0; *text; text += len) {
        len = escape_len(text);
        if (len > strlen(NO_LINE_END))
            buf_putc(out, (char)strtol(text + 2, NULL, 16));
        else if (!len)
            buf_add(out, text, len = 1 + strcspn(text + 1, "%"));
    }
}

void lines_edit_text(struct buf *lines, void (*edit)(void *context, char *text), void *context)
{
    struct buf out = {0};
    for (char *rest = lines->data; rest && *rest;) {
        char *text = strsep(&rest, "\n");
        struct checked_line line;
        if (!line_parse(text, &line)) {
            buf_printf(&out, "%s\n", text);
            continue;
        }
        size_t start = line_begin(&out, line.name, line.kind);
        for (char *words = *line.words ? line.words : NULL; words;) {
            char *word = strsep(&words, " ");
            char *value = text_of(word);
            buf_printf(&out, value ? " %s=" : " %s", word);
            if (value) {
                edit(context, line_decode(value));
                line_encode(&out, value, strlen(value));
            }
        }
        line_end(&out, start);
    }
    buf_free(lines);
    *lines = out;
}

static void put_line(struct buf *out, const struct checked_line *line)
{
    struct buf texts = {0};
    size_t start = line_begin(out, line->name, line->kind);
    for (char *words = *line->words ? line->words : NULL; words;) {
        char *word = strsep(&words, " ");
        char *value = text_of(word);
        if (!value) {
            buf_printf(out, " %s", word);
            continue;
        }
        buf_printf(&texts, "  %s: ", word);
        put_escaped(&texts, value, strlen(line_decode(value)), false);
        buf_putc(&texts, '\n');
    }
    line_end(out, start);
    buf_puts(out, buf_str(&texts));
    buf_free(&texts);
}

void plain_put_lines(struct buf *out, const char *lines)
{
    char *copy = xstrdup(lines);
    struct checked_line line;
    for (char *rest = copy; rest;)
        if (line_parse(strsep(&rest, "\n"), &line))
            put_line(out, &line);
    free(copy);
}

void plain_put_block(struct buf *out, const char *name, const struct buf *text)
{
    line_end(out, line_begin(out, name, BLOCK_KIND));
    put_escaped(out, buf_str(text), text->len, true);
    if (text->len && text->data[text->len - 1] != '\n')
        buf_puts(out, NO_LINE_END "\n");
}

/* Ends the line at *REST, whichever way an editor did, and moves past it. */
static char *next_line(char **rest)
{
    char *line = *rest;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (str_starts(end, "\r\n") ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

static bool has_unchecked_line(const char *rest)
{
    return *rest && !str_starts(rest, LINE_MARK);
}

static void read_block(char **rest, const char *name, const struct plain_reader *reader)
{
    struct buf text = {0};
    while (has_unchecked_line(*rest)) {
        const char *line = next_line(rest);
        put_unescaped(&text, line);
        if (!str_ends(line, NO_LINE_END))
            buf_putc(&text, '\n');
    }
    reader->on_block(reader->context, name, &text);
    buf_free(&text);
}

/* A line that is no KEY: TEXT is what someone left where they took one out. */
static void read_record(char **rest, struct checked_line line, const struct plain_reader *reader)
{
    struct buf words = {0};
    struct buf value = {0};
    buf_puts(&words, line.words);
    while (has_unchecked_line(*rest)) {
        const char *key = str_trim(next_line(rest));
        size_t len = strspn(key, "abcdefghijklmnopqrstuvwxyz_");
        if (!len || key[len] != ':')
            continue;
        buf_truncate(&value, 0);
        put_unescaped(&value, key + len + 1 + (key[len + 1] == ' '));
        buf_printf(&words, "%s%.*s=", words.len ? " " : "", (int)len, key);
        line_encode(&words, buf_str(&value), value.len);
    }
    line.words = words.data;
    reader->on_line(reader->context, &line);
    buf_free(&value);
    buf_free(&words);
}

bool plain_read(char *text, const struct plain_reader *reader)
{
    for (char *rest = text + strspn(text, " \t\r\n"); *rest;) {
        struct checked_line line;
        if (!line_parse(next_line(&rest), &line))
            return false;
        if (line.kind == BLOCK_KIND)
            read_block(&rest, line.name, reader);
        else
            read_record(&rest, line, reader);
    }
    return true;
}
