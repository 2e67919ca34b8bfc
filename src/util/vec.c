#include "util/vec.h"

#include "util/alloc.h"

void *vec_reserve(void *items, size_t *cap, size_t count, size_t size)
{
    if (items && count <= *cap)
        return items;
    *cap = count > *cap * 2 ? count : *cap * 2;
    return xrealloc(items, *cap, size);
}

void vec_remove(void *items, size_t *len, size_t index, size_t size)
{
    char *gap = (char *)items + index * size;
    memmove(gap, gap + size, (--*len - index) * size);
}

static void take(struct strings *list, char *text)
{
    VEC_RESERVE(list, list->len + 2);
    list->at[list->len++] = text;
    list->at[list->len] = NULL;
}

void strings_add(struct strings *list, const char *text)
{
    take(list, xstrdup(text));
}

void strings_addf(struct strings *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    take(list, xvasprintf(format, args));
    va_end(args);
}

void strings_add_all(struct strings *list, ...)
{
    va_list args;
    va_start(args, list);
    for (const char *text = va_arg(args, const char *); text; text = va_arg(args, const char *))
        strings_add(list, text);
    va_end(args);
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        size_t len = strcspn(text, separators);
        take(list, xstrndup(text, len));
        text += len;
    }
}

void strings_free(struct strings *list)
{
    VEC_EACH (text, list)
        free(*text);
    VEC_FREE(list);
}
