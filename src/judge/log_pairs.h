/* The named values in one line of a log: name=value, name: value, dicts, JSON, and "loss 3.9". */
#ifndef SJTOP_JUDGE_LOG_PAIRS_H
#define SJTOP_JUDGE_LOG_PAIRS_H

#include <stdbool.h>
#include <stddef.h>

enum { PAIR_NAME = 32, MAX_PAIRS = 64 };

/* What a name counts. */
enum counter { COUNTER_NONE, COUNTER_STEP, COUNTER_EPOCH };

struct log_pair {
    char name[PAIR_NAME];
    const char *text; /* the value as written, within the line */
    int len;
    double value, total; /* the second is of "3/50", or else NAN */
    enum counter counter;
    bool is_number;
    bool is_whole; /* written with digits alone */
    bool is_loose; /* only space stands between the name and the number */
};

struct log_pairs {
    size_t len;
    struct log_pair at[MAX_PAIRS];
    const struct log_pair *epoch, *step; /* the first of each, or NULL */
    double done, total;                  /* the first count that may be within an epoch, or NAN */
};

void log_pairs_read(struct log_pairs *pairs, const char *line);
/* Reads the number that TEXT starts with, NaN and infinity too. Returns its length, or 0. */
size_t log_number(const char *text, double *value);
enum counter counter_named(const char *name);

#endif
