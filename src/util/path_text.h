/* Paths as text: nothing here looks at a disk. Every result is the caller's to free. */
#ifndef SJTOP_UTIL_PATH_TEXT_H
#define SJTOP_UTIL_PATH_TEXT_H

#include <stdbool.h>

/* NAME as seen from DIRECTORY, or NAME itself if it is absolute. */
char *path_join(const char *directory, const char *name);
/* The same, without ".", ".." and doubled slashes. DIRECTORY is absolute. */
char *path_resolve(const char *directory, const char *name);
/* Whether two names, seen from DIRECTORY, resolve to the same text. */
bool path_same(const char *directory, const char *one, const char *other);
/* TEXT, with the paths in it that lie under DIRECTORY as seen from there. DIRECTORY may be NULL. */
char *paths_made_relative(const char *text, const char *directory);

#endif
