/* Many regular expressions, tried on many lines. Each is compiled and run only once a line holds its literal
 * words, so hundreds cost little more than one. They are POSIX extended ones, with \d for a digit, and one
 * with no capital letter matches in either case. */
#ifndef SJTOP_UTIL_PATTERN_H
#define SJTOP_UTIL_PATTERN_H

#include "util/vec.h"

#include <regex.h>
#include <stdbool.h>
#include <stdint.h>

enum { PATTERN_BUCKETS = 4096, PATTERN_GROUPS = 10, PATTERN_MAX_TEXT = 800 };

/* One of the alternatives of a pattern, which only a | outside parentheses separates. */
struct pattern_branch {
    size_t pattern;
    char *source;
    struct strings words; /* in lower case, the longest first: a match holds them all */
    bool has_capitals, broken;
    regex_t *compiled;
    size_t next;      /* in its bucket, counted from 1 */
    uint64_t seen_in; /* the last text that held its first word */
};

/* A zeroed one is empty. */
struct patterns {
    size_t len;
    VEC(struct pattern_branch) branches;
    size_t buckets[PATTERN_BUCKETS + 1]; /* the last is for those with no words */
    uint64_t texts;
    char text[PATTERN_MAX_TEXT + 1], lower[PATTERN_MAX_TEXT + 1];
    VEC(size_t) likely; /* the branches that may match the text, in their order */
};

/* Its number of groups, or -1 if it is no valid pattern. */
int pattern_groups(const char *source);

void patterns_add(struct patterns *set, const char *source);
/* Sets the text to match, of which only the start counts, and fills in LIKELY. */
void patterns_aim(struct patterns *set, const char *text);
/* GROUPS is NULL, or has room for PATTERN_GROUPS, which are counted within the branch. */
bool patterns_match(struct patterns *set, size_t branch, regmatch_t *groups);
/* The first pattern that matches TEXT, or the set's length. */
size_t patterns_first(struct patterns *set, const char *text, regmatch_t *groups);
void patterns_free(struct patterns *set);

#endif
