#include "show/draw/diff.h"

#include "util/units.h"
#include "util/vec.h"

enum { CONTEXT = 3, LOOK_AHEAD = 12 };

static void split_lines(struct strings *lines, const char *text)
{
    while (*text) {
        size_t len = strcspn(text, "\n");
        len += text[len] == '\n';
        strings_addf(lines, "%.*s", (int)len, text);
        text += len;
    }
}

static void put_line(struct buf *out, char mark, const char *line)
{
    buf_printf(out, "%c%s", mark, line);
    if (!strchr(line, '\n'))
        buf_puts(out, "\n\\ No newline at end of file\n");
}

/* patch reads a name up to a tab, and one with odd bytes only in C's quotes. */
static void put_name(struct buf *out, const char *marks, const char *path)
{
    struct buf quoted = {0};
    for (const char *at = path; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\' || *at == 0x7F)
            buf_printf(&quoted, "\\%03o", (unsigned char)*at);
        else
            buf_putc(&quoted, *at);
    }
    if (quoted.len != strlen(path))
        buf_printf(out, "%s \"%s\"\n", marks, buf_str(&quoted));
    else
        buf_printf(out, "%s %s%s\n", marks, path, strchr(path, ' ') ? "\t" : "");
    buf_free(&quoted);
}

static bool comes_soon(const char *line, const struct strings *lines, size_t from, size_t spare)
{
    for (size_t i = from + 1; i < lines->len && i <= from + MIN_OF(spare, (size_t)LOOK_AHEAD); i++)
        if (strcmp(line, lines->at[i]) == 0)
            return true;
    return false;
}

void diff_write(struct buf *out, const char *path, const char *before, const char *after)
{
    if (strcmp(before, after) == 0)
        return;
    struct strings old = {0};
    struct strings new = {0};
    split_lines(&old, before);
    split_lines(&new, after);
    size_t shorter = MIN_OF(old.len, new.len);
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && strcmp(old.at[head], new.at[head]) == 0)
        head++;
    while (head + tail < shorter && strcmp(old.at[old.len - 1 - tail], new.at[new.len - 1 - tail]) == 0)
        tail++;
    head -= MIN_OF(head, (size_t)CONTEXT);
    tail -= MIN_OF(tail, (size_t)CONTEXT);
    size_t old_end = old.len - tail;
    size_t new_end = new.len - tail;
    put_name(out, "---", path);
    put_name(out, "+++", path);
    buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", head + (old_end > head), old_end - head,
               head + (new_end > head), new_end - head);
    for (size_t i = head, j = head; i < old_end || j < new_end;) {
        size_t spare = new_end - j > old_end - i ? (new_end - j) - (old_end - i) : 0;
        if (i < old_end && j < new_end && strcmp(old.at[i], new.at[j]) == 0) {
            put_line(out, ' ', old.at[i++]);
            j++;
            continue;
        }
        if (i < old_end && !comes_soon(old.at[i], &new, j, spare))
            put_line(out, '-', old.at[i++]);
        if (j < new_end)
            put_line(out, '+', new.at[j++]);
    }
    strings_free(&old);
    strings_free(&new);
}
