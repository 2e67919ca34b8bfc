/* The one place where outside text is decoded, made harmless and measured in terminal columns.
 * Text is UTF-8. Control characters, invisible direction marks and broken bytes all read as '?'. */
#ifndef SJTOP_UTIL_TEXT_H
#define SJTOP_UTIL_TEXT_H

#include "util/buf.h"

#include <stdbool.h>
#include <stdint.h>

enum { TEXT_BAD_BYTE = 0xFFFD };

/* Decodes the character at *TEXT, as it is, and moves past it. A broken byte gives TEXT_BAD_BYTE. */
uint32_t text_decode(const char **text);
/* A control character, a broken byte, or a direction mark, which could disguise the text around it. */
bool text_is_hidden(uint32_t code);
/* Whether the locale's terminal takes UTF-8. Elsewhere all but ASCII reads as '?'. */
bool text_is_utf8(void);
int text_width(const char *text);
/* Appends the harmless form of as much of *TEXT as fits in COLUMNS, moves *TEXT past it, and returns its
 * width. */
int text_take(struct buf *out, const char **text, int columns);
/* The harmless form of all of TEXT. The caller frees it. */
char *text_clean(const char *text) NEVER_NULL;
/* The same in at most COLUMNS, ending in "..." if it had to be cut. */
char *text_cut(const char *text, int columns) NEVER_NULL;

#endif
