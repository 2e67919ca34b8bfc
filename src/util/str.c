#include "util/str.h"

#include <ctype.h>
#include <string.h>

const char *str_or(const char *text, const char *fallback)
{
    return str_empty(text) ? fallback : text;
}

bool str_eq(const char *a, const char *b)
{
    return a == b || strcmp(str_or(a, ""), str_or(b, "")) == 0;
}

bool str_starts(const char *text, const char *prefix)
{
    return strncmp(str_or(text, ""), prefix, strlen(prefix)) == 0;
}

bool str_ends(const char *text, const char *suffix)
{
    text = str_or(text, "");
    size_t len = strlen(text);
    size_t tail = strlen(suffix);
    return len >= tail && strcmp(text + len - tail, suffix) == 0;
}

static bool is_listed(const char *list, const char *word, int (*compare)(const char *, const char *, size_t))
{
    if (!list || !word)
        return false;
    while (*(list += strspn(list, ", "))) {
        size_t len = strcspn(list, ", ");
        if (compare(list, word, len) == 0 && !word[len])
            return true;
        list += len;
    }
    return false;
}

bool str_listed(const char *list, const char *word)
{
    return is_listed(list, word, strncmp);
}

bool str_listed_caseless(const char *list, const char *word)
{
    return is_listed(list, word, strncasecmp);
}

bool str_eq_caseless(const char *a, const char *b)
{
    return a && b ? strcasecmp(a, b) == 0 : a == b;
}

char *str_trim(char *text)
{
    static const char spaces[] = " \t\r\n\v\f";
    static const char no_break[] = "\xC2\xA0"; /* as pasted from a web page */
    for (text += strspn(text, spaces); str_starts(text, no_break);)
        text += 2 + strspn(text + 2, spaces);
    size_t len = strlen(text);
    while (len && (strchr(spaces, text[len - 1]) || (len > 1 && str_eq(text + len - 2, no_break))))
        text[len -= text[len - 1] == no_break[1] ? 2 : 1] = '\0';
    return text;
}

void str_copy(char *into, size_t size, const char *text)
{
    text = str_or(text, "");
    size_t len = strnlen(text, size - 1);
    memmove(into, text, len);
    into[len] = '\0';
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t str_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    size_t row[LONGEST + 1];
    size_t width = strnlen(b, LONGEST);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < width; j++) {
            size_t swap = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(swap, smaller(row[j], diagonal) + 1);
        }
    }
    return row[width];
}

const char *str_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *str_after_bom(const char *text)
{
    return text + (str_starts(text, "\xEF\xBB\xBF") ? 3 : 0);
}

uint64_t str_hash(const char *bytes, size_t len)
{
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < len; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 1099511628211U;
    return hash;
}
