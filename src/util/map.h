/* A hash table from strings to pointers. A zeroed one is empty. It owns neither: a key must outlive its
 * entry. */
#ifndef SJTOP_UTIL_MAP_H
#define SJTOP_UTIL_MAP_H

#include <stddef.h>

struct map_slot {
    const char *key; /* NULL in a free slot */
    void *value;
};

struct map {
    struct map_slot *slots;
    size_t len, cap;
};

void *map_get(const struct map *map, const char *key);
/* Adds an entry, or replaces both the key and the value of an equal one. */
void map_put(struct map *map, const char *key, void *value);
void map_remove(struct map *map, const char *key);
void map_free(struct map *map);

#endif
