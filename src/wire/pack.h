/* How a forked child hands data back. It is this very program, so a struct crosses the pipe as it lies in
 * memory, and a pointer to a literal stays good. */
#ifndef SJTOP_WIRE_PACK_H
#define SJTOP_WIRE_PACK_H

#include <stddef.h>
#include <string.h>

/* These write to stdout. TEXT may be NULL. */
void pack_items(const void *items, size_t count, size_t size);
void pack_text(const char *text);
#define PACK(item) pack_items((item), 1, sizeof *(item))
#define PACK_VEC(vec) pack_items((vec)->at, (vec)->len, sizeof *(vec)->at)

/* These read the same back and move *FROM on. The caller frees what they return, which is NULL for nothing.
 */
void *unpack_items(const char **from, size_t count, size_t size);
char *unpack_text(const char **from);
#define UNPACK(from, item) (memcpy((item), *(from), sizeof *(item)), (void)(*(from) += sizeof *(item)))
/* VEC has its length already, from the struct that holds it. */
#define UNPACK_VEC(from, vec) \
    ((vec)->cap = (vec)->len, (vec)->at = unpack_items((from), (vec)->len, sizeof *(vec)->at))

#endif
