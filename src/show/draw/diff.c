#include "show/draw/diff.h"

#include "util/units.h"
#include "util/vec.h"

enum { CONTEXT = 3, MAX_PAIRS = 4000000 };

static void split_lines(struct strings *lines, const char *text)
{
    VEC_RESERVE(lines, 1); /* an empty text has an array too */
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

/* For each pair of places in two runs of lines, how many lines they have in common from there on. */
struct common {
    uint16_t *counts; /* NULL if the runs are too long to compare */
    size_t width;
};

static struct common count_common(char *const *old, size_t old_len, char *const *new, size_t new_len)
{
    struct common common = {.width = new_len + 1};
    if ((old_len + 1) * common.width > MAX_PAIRS)
        return common;
    common.counts = xcalloc((old_len + 1) * common.width, sizeof *common.counts);
    for (size_t i = old_len; i-- > 0;)
        for (size_t j = new_len; j-- > 0;) {
            uint16_t *at = common.counts + i * common.width + j;
            *at = strcmp(old[i], new[j]) == 0 ? at[common.width + 1] + 1 : MAX_OF(at[1], at[common.width]);
        }
    return common;
}

static int common_from(const struct common *common, size_t i, size_t j)
{
    return common->counts ? common->counts[i * common->width + j] : 0;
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
    struct common common = count_common(old.at + head, old_end - head, new.at + head, new_end - head);
    for (size_t i = head, j = head; i < old_end || j < new_end;) {
        if (i < old_end && j < new_end && strcmp(old.at[i], new.at[j]) == 0) {
            put_line(out, ' ', old.at[i++]);
            j++;
            continue;
        }
        int kept = common_from(&common, i - head, j - head);
        if (i < old_end && common_from(&common, i + 1 - head, j - head) == kept)
            put_line(out, '-', old.at[i++]);
        if (j < new_end && common_from(&common, i - head, j + 1 - head) == kept)
            put_line(out, '+', new.at[j++]);
    }
    free(common.counts);
    strings_free(&old);
    strings_free(&new);
}
