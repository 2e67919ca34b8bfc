/* Counts and cuts sjtop's own prose. A message says what is so, then what to do, and then its reasons, so its
 * first sentences are its short form. */
#ifndef SJTOP_UTIL_SENTENCES_H
#define SJTOP_UTIL_SENTENCES_H

#include <stddef.h>

/* The bytes in the first COUNT sentences of TEXT. A full stop between brackets or double quotes ends none. */
size_t sentences_len(const char *text, int count);
/* How many of its first sentences have MAX_WORDS words or fewer between them. */
int sentences_within(const char *text, int max_words);
/* The words, as spaces separate them, in the first LEN bytes of TEXT. */
int words_in(const char *text, size_t len);

#endif
