#include "util/intern.h"

#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    struct entry *next; /* with the same bucket */
    uint32_t shares;
    char text[];
};

/* Not a map, whose slots would take more room than the ids and names that they hold. */
static struct {
    struct entry **buckets;
    size_t len, cap;
} pool;

/* The link that points to TEXT's entry, or the empty one where that would go. */
static struct entry **link_to(const char *text)
{
    uint64_t hash = str_hash(text, strlen(text));
    struct entry **link = &pool.buckets[(hash ^ (hash >> 32)) & (pool.cap - 1)];
    while (*link && strcmp((*link)->text, text) != 0)
        link = &(*link)->next;
    return link;
}

static void grow(void)
{
    struct entry **old = pool.buckets;
    size_t old_cap = pool.cap;
    pool.cap = old_cap ? old_cap * 2 : 256;
    pool.buckets = (struct entry **)xcalloc(pool.cap, sizeof(struct entry *));
    for (size_t i = 0; i < old_cap; i++) {
        while (old[i]) {
            struct entry *entry = old[i];
            old[i] = entry->next;
            entry->next = NULL;
            *link_to(entry->text) = entry;
        }
    }
    free((void *)old);
}

static struct entry *entry_of(const char *interned)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the count lies just before the constant text */
    return (struct entry *)((uintptr_t)interned - offsetof(struct entry, text));
}

const char *intern(const char *text)
{
    if (!text || !*text)
        return NULL;
    if (pool.len == pool.cap)
        grow();
    struct entry **link = link_to(text);
    if (!*link) {
        size_t size = strlen(text) + 1;
        *link = xcalloc(1, MAX_OF(offsetof(struct entry, text) + size, sizeof **link));
        memcpy((*link)->text, text, size);
        pool.len++;
    }
    (*link)->shares++;
    return (*link)->text;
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
    *link_to(interned) = entry_of(interned)->next;
    pool.len--;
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
