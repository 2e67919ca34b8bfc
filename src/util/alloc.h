/* Allocation that ends the program, through exit(), when memory runs out. The caller frees. */
#ifndef SJTOP_UTIL_ALLOC_H
#define SJTOP_UTIL_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* HOOK runs before the last message is printed, so that the dashboard can give the terminal back. */
void alloc_on_failure(void (*hook)(void));

void *xmalloc(size_t size) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xrealloc(void *old, size_t count, size_t size) NEVER_NULL;
/* Zeroed memory that forked children share. Free it with munmap. */
void *xshare(size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t most) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0) NEVER_NULL;

/* Has large blocks go back to the system when freed. Left alone, glibc stops doing so after the first. */
void alloc_init(void);
/* Returns freed memory to the system, which glibc otherwise keeps when something in use lies above it. */
void alloc_trim(void);

#endif
