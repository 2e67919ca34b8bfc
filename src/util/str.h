/* Small string helpers. They allocate nothing, and those that only read take NULL for "". */
#ifndef SJTOP_UTIL_STR_H
#define SJTOP_UTIL_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

const char *str_or(const char *text, const char *fallback); /* FALLBACK when TEXT is NULL or empty */

static inline bool str_empty(const char *text)
{
    return !text || !*text;
}

bool str_eq(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* Whether WORD is one of the items of LIST, which commas or spaces separate. */
bool str_listed(const char *list, const char *word);
/* For the names of accounts and QOS, which Slurm takes in any letter case. */
bool str_eq_caseless(const char *a, const char *b);
bool str_listed_caseless(const char *list, const char *word);
/* What follows the last slash of PATH, or all of it. */
const char *str_base_name(const char *path);
/* TEXT without its byte order mark, if it has one. */
const char *str_after_bom(const char *text);
/* Cuts white space from both ends, in place. */
char *str_trim(char *text);
/* Copies what fits, and always ends the copy. */
void str_copy(char *into, size_t size, const char *text);
/* The number of single-letter edits between two words, ignoring case: for "did you mean". */
size_t str_distance(const char *a, const char *b);
/* 64-bit FNV-1a. The archive's files are named by it, so it must not change. */
uint64_t str_hash(const char *bytes, size_t len);

#endif
