/* Numbers, sizes, durations and times, read and written. Sizes are powers of 1024.
 * Unknown is UNKNOWN for whole numbers and NAN for doubles, and is written as "-".
 * Writers return their text by value: use format_size(n).text within the expression that calls it. */
#ifndef SJTOP_UTIL_UNITS_H
#define SJTOP_UTIL_UNITS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define UNKNOWN (-1)
#define UNLIMITED INT64_MAX
#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)
#define MINUTE ((int64_t)60)
#define HOUR ((int64_t)3600)
#define DAY ((int64_t)86400)

#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int64_t divide_up(int64_t amount, int64_t parts)
{
    return amount / parts + (amount % parts > 0);
}

/* A product that stops far short of overflow, whatever a script says. */
static inline int64_t capped_product(int64_t a, int64_t b)
{
    const int64_t most = INT64_MAX / 4;
    return a > 0 && b > most / a ? most : a * b;
}

struct label {
    char text[48];
};

/* Readers take NULL, and give UNKNOWN (NAN for a double) unless the whole text is of their form. */
int64_t parse_count(const char *text);                   /* 123 */
int64_t parse_size(const char *text, int64_t bare_unit); /* 1084.50M, 2GiB; a bare number counts BARE_UNITs */
double parse_clock(const char *text);                    /* Slurm's output: [D-][HH:]MM:SS[.mmm] */
int64_t parse_limit(const char *text);                   /* a clock, or UNLIMITED */
double parse_span(const char *text);                     /* a person's: 90s, 5m, 1.5h, 7d, 2w, 1h30m */
int64_t parse_time(const char *text);                    /* epoch seconds, or local YYYY-MM-DD[THH:MM[:SS]] */
int64_t parse_when(const char *text, int64_t now);       /* a span before NOW, a date, today, now-1day */

/* 100 * PART / WHOLE, or NAN when either is unknown or WHOLE is zero or unlimited. */
double percent_of(double part, double whole);

struct label format_count(int64_t count);
struct label format_pct(double pct);                       /* 97% */
struct label format_size(int64_t bytes);                   /* 22.9 GiB */
struct label format_size_short(int64_t bytes);             /* 22.9G */
struct label format_clock(int64_t seconds);                /* as Slurm takes it: [D-]HH:MM:SS */
struct label format_span(int64_t seconds);                 /* 45s, 3m20s, 3h12m, 2d4h */
struct label format_hours(double seconds);                 /* 0.25, 7.5, 1200 */
struct label format_time(int64_t epoch);                   /* 2025-06-16 03:34:28 */
struct label format_time_near(int64_t epoch, int64_t now); /* 14:20 today, else 2025-06-17 14:20 */
struct label format_time_soon(int64_t epoch, int64_t now); /* 14:20 today, Fri 14:20 this week, else a date */

#endif
