#include "model/hostlist.h"

#include "util/ranges.h"

#include <ctype.h>

enum { MAX_NAME = 255, MAX_DIGITS = 9 };

static bool take_number(const char **at, long *number, int *width)
{
    *width = (int)strspn(*at, "0123456789");
    *number = strtol(*at, NULL, 10);
    *at += *width;
    return *width > 0 && *width <= MAX_DIGITS;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level a bracket, and MAX_NAME bounds those */
static bool expand_name(struct buf *stem, const char *at, const char *end, struct strings *names)
{
    const char *bracket = memchr(at, '[', (size_t)(end - at));
    buf_add(stem, at, (size_t)((bracket ? bracket : end) - at));
    if (stem->len > MAX_NAME || names->len >= HOSTLIST_MOST)
        return false;
    if (!bracket) {
        strings_add(names, buf_str(stem));
        return true;
    }
    const char *close = memchr(bracket, ']', (size_t)(end - bracket));
    size_t len = stem->len;
    for (at = bracket; close && at < close;) {
        long first = 0;
        int width = 0;
        int last_width = 0;
        if ((at != bracket && *at != ',') || (at++, !take_number(&at, &first, &width)))
            return false;
        long last = first;
        if (*at == '-' && (at++, !take_number(&at, &last, &last_width) || last < first))
            return false;
        for (long number = first; number <= last; number++) {
            buf_truncate(stem, len);
            buf_printf(stem, "%0*ld", width, number);
            if (!expand_name(stem, close + 1, end, names))
                return false;
        }
    }
    return close != NULL;
}

bool hostlist_expand(const char *list, struct strings *names)
{
    bool valid = true;
    struct buf stem = {0};
    while (valid && list && *(list += strspn(list, ","))) {
        const char *end = list;
        for (bool inside = false; *end && (inside || *end != ','); end++)
            inside = *end == '[' || (inside && *end != ']');
        buf_truncate(&stem, 0);
        valid = expand_name(&stem, list, end, names);
        list = end;
    }
    buf_free(&stem);
    return valid;
}

/* The length of NAME without its last number. */
static size_t stem_len(const char *name)
{
    size_t len = strlen(name);
    for (int i = 0; i < MAX_DIGITS && len && isdigit((unsigned char)name[len - 1]); i++)
        len--;
    return len;
}

static bool same_stem(const char *a, const char *b)
{
    size_t len = stem_len(a);
    return a[len] && len == stem_len(b) && b[len] && strncmp(a, b, len) == 0;
}

void hostlist_fold(const struct strings *names, struct buf *out)
{
    for (size_t first = 0, end = 1; first < names->len; first = end++) {
        while (end < names->len && same_stem(names->at[first], names->at[end]))
            end++;
        buf_puts(out, first ? "," : "");
        if (end == first + 1) {
            buf_puts(out, names->at[first]);
            continue;
        }
        size_t stem = stem_len(names->at[first]);
        struct buf ranges = {0};
        for (size_t i = first; i < end; i++)
            ranges_add(&ranges, names->at[i] + stem);
        buf_printf(out, "%.*s[%s]", (int)stem, names->at[first], ranges.data);
        buf_free(&ranges);
    }
}
