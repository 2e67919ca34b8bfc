#include "util/map.h"

#include "util/alloc.h"
#include "util/str.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static size_t home_of(const struct map *map, const char *key)
{
    uint64_t hash = str_hash(key, strlen(key));
    return (size_t)(hash ^ (hash >> 32)) & (map->cap - 1);
}

static struct map_slot *slot_for(const struct map *map, const char *key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].key && map->slots[at].key != key && strcmp(map->slots[at].key, key) != 0)
        at = (at + 1) & (map->cap - 1);
    return &map->slots[at];
}

void *map_get(const struct map *map, const char *key)
{
    return map->len ? slot_for(map, key)->value : NULL;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->cap = old.cap ? old.cap * 2 : 16;
    map->slots = xcalloc(map->cap, sizeof *map->slots);
    for (size_t i = 0; i < old.cap; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void map_put(struct map *map, const char *key, void *value)
{
    if (map->len * 4 >= map->cap * 3)
        grow(map);
    struct map_slot *slot = slot_for(map, key);
    map->len += !slot->key;
    *slot = (struct map_slot){key, value};
}

void map_remove(struct map *map, const char *key)
{
    struct map_slot *slot = map->len ? slot_for(map, key) : NULL;
    if (!slot || !slot->key)
        return;
    size_t mask = map->cap - 1;
    size_t gap = (size_t)(slot - map->slots);
    /* Entries that probed past the gap move back into it, so that no tombstone is needed. */
    for (size_t at = (gap + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap] = (struct map_slot){0};
    map->len--;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
