#include "util/path_text.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/vec.h"
#include <string.h>

char *path_join(const char *directory, const char *name)
{
    return *name == '/' ? xstrdup(name)
                        : xasprintf("%s%s%s", directory, str_ends(directory, "/") ? "" : "/", name);
}

char *path_resolve(const char *directory, const char *name)
{
    struct strings parts = {0};
    struct buf path = {0};
    char *joined = path_join(directory, name);
    strings_split(&parts, joined, "/");
    VEC_EACH (part, &parts) {
        if (str_eq(*part, "..") && path.len)
            buf_truncate(&path, (size_t)(str_base_name(path.data) - 1 - path.data));
        else if (!str_listed(". ..", *part))
            buf_printf(&path, "/%s", *part);
    }
    buf_puts(&path, path.len ? "" : "/");
    strings_free(&parts);
    free(joined);
    return buf_take(&path);
}

bool path_same(const char *directory, const char *one, const char *other)
{
    char *first = path_resolve(directory, one);
    char *second = path_resolve(directory, other);
    bool same = str_eq(first, second);
    free(first);
    free(second);
    return same;
}

char *paths_made_relative(const char *text, const char *directory)
{
    struct buf out = {0};
    size_t len = directory ? strlen(directory) : 0;
    for (const char *at = text; *at; at++) {
        bool starts_word = at == text || at[-1] == ' ';
        if (len > 1 && starts_word && strncmp(at, directory, len) == 0 && at[len] == '/' && at[len + 1] &&
            at[len + 1] != ' ')
            at += len;
        else
            buf_putc(&out, *at);
    }
    return buf_take(&out);
}
