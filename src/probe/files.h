/* Reads the kernel's small files. What it returns lies in one shared buffer, until the next read. */
#ifndef SJTOP_PROBE_FILES_H
#define SJTOP_PROBE_FILES_H

#include "util/alloc.h"

#include <stdint.h>

/* Paths are relative to ROOT, which is "/" except where a captured tree stands in for the machine. */
void files_open(const char *root);
void files_close(void);
int files_root(void);

/* NULL if it cannot be read. */
char *file_text(const char *format, ...) PRINTF_LIKE(1, 2);
/* For a file that one read gives whole, which saves a system call. */
char *file_line(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same below an open directory, which saves the walk to it. */
char *file_line_in(int directory, const char *format, ...) PRINTF_LIKE(2, 3);
/* The length of what was last read, which may hold NULs. */
size_t file_length(void);
/* The number that the file starts with, or UNKNOWN. */
int64_t file_number(const char *format, ...) PRINTF_LIKE(1, 2);
/* Calls VISIT for each entry of the directory whose name is PREFIX and a number. */
void file_each_numbered(const char *path, const char *prefix, void (*visit)(void *context, int number),
                        void *context);

/* The number after KEY, where that starts a line of TEXT; else UNKNOWN. TEXT may be NULL. */
int64_t text_value(const char *text, const char *key);
/* Reads a list such as "0-3,8" into NUMBERS, and returns how many it had, at most MOST. */
size_t text_numbers(const char *text, int *numbers, size_t most);

#endif
