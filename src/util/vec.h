/* Typed growable arrays. A zeroed one is empty. Adding may move the items, and the macros evaluate VEC twice.
 */
#ifndef SJTOP_UTIL_VEC_H
#define SJTOP_UTIL_VEC_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): types as arguments; arrays of pointers
 */

/* The members of an array, for a named type: struct steps { VEC_OF(struct step); }; */
#define VEC_OF(type) \
    type *at; \
    size_t len, cap
#define VEC(type) \
    struct { \
        VEC_OF(type); \
    }

#define VEC_RESERVE(vec, count) ((vec)->at = vec_reserve((vec)->at, &(vec)->cap, (count), sizeof *(vec)->at))
#define VEC_PUSH(vec, item) (VEC_RESERVE(vec, (vec)->len + 1), (void)((vec)->at[(vec)->len++] = (item)))
/* Appends a zeroed item and gives its address. */
#define VEC_ADD(vec) \
    (VEC_RESERVE(vec, (vec)->len + 1), memset(&(vec)->at[(vec)->len], 0, sizeof *(vec)->at), \
     &(vec)->at[(vec)->len++])
#define VEC_REMOVE(vec, index) vec_remove((vec)->at, &(vec)->len, (index), sizeof *(vec)->at)
#define VEC_SORT(vec, compare) \
    ((vec)->len > 1 ? qsort((vec)->at, (vec)->len, sizeof *(vec)->at, compare) : (void)0)
#define VEC_FREE(vec) (free((void *)(vec)->at), (vec)->at = NULL, (void)((vec)->len = (vec)->cap = 0))
/* ITEM points at each item in turn. */
#define VEC_EACH(item, vec) \
    for (__typeof__(*(vec)->at) *item = (vec)->at; (vec)->len && item < (vec)->at + (vec)->len; item++)

/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

void *vec_reserve(void *items, size_t *cap, size_t count, size_t size) __attribute__((returns_nonnull));
void vec_remove(void *items, size_t *len, size_t index, size_t size);

/* A list of strings that it owns, always ended by NULL so that it can serve as argv or envp. */
struct strings {
    VEC_OF(char *);
};

void strings_add(struct strings *list, const char *text);
void strings_addf(struct strings *list, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds each string up to a NULL. */
void strings_add_all(struct strings *list, ...) __attribute__((sentinel));
/* Adds the non-empty pieces of TEXT between any of the SEPARATORS. */
void strings_split(struct strings *list, const char *text, const char *separators);
void strings_free(struct strings *list);

#endif
