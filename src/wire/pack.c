#include "wire/pack.h"

#include "util/alloc.h"

#include <stdio.h>

void pack_items(const void *items, size_t count, size_t size)
{
    if (count)
        fwrite(items, size, count, stdout);
}

void pack_text(const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    PACK(&size);
    pack_items(text, size, 1);
}

void *unpack_items(const char **from, size_t count, size_t size)
{
    void *items = count ? memcpy(xcalloc(count, size), *from, count * size) : NULL;
    *from += count * size;
    return items;
}

char *unpack_text(const char **from)
{
    size_t size;
    UNPACK(from, &size);
    return unpack_items(from, size, 1);
}
