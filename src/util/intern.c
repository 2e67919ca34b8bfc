#include "util/intern.h"

#include "util/alloc.h"
#include "util/map.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    uint32_t shares;
    char text[];
};

static struct map pool;

static struct entry *entry_of(const char *interned)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the count lies just before the constant text */
    return (struct entry *)((uintptr_t)interned - offsetof(struct entry, text));
}

const char *intern(const char *text)
{
    if (!text || !*text)
        return NULL;
    struct entry *entry = map_get(&pool, text);
    if (!entry) {
        size_t size = strlen(text) + 1;
        entry = xmalloc(sizeof *entry + size);
        entry->shares = 0;
        memcpy(entry->text, text, size);
        map_put(&pool, entry->text, entry);
    }
    entry->shares++;
    return entry->text;
}

const char *intern_share(const char *interned)
{
    if (interned)
        entry_of(interned)->shares++;
    return interned;
}

void intern_release(const char *interned)
{
    if (!interned || --entry_of(interned)->shares)
        return;
    map_remove(&pool, interned);
    free(entry_of(interned));
}

void intern_set(const char **field, const char *text)
{
    if (*field && text && strcmp(*field, text) == 0)
        return;
    const char *old = *field;
    *field = intern(text);
    intern_release(old);
}
