/* Which jobs a query is about. NULL and 0 mean any; lists take commas. It owns nothing. */
#ifndef SJTOP_SOURCE_SLURM_FILTER_H
#define SJTOP_SOURCE_SLURM_FILTER_H

#include <stdbool.h>
#include <stdint.h>

struct job_filter {
    const char *user;
    const char *partition;
    const char *ids; /* 123, 123_4 or 123+1; a plain number means all of an array or heterogeneous job */
    /* For accounting alone: */
    const char *account, *name, *states, *qos;
    const char *match;  /* for a job set alone: words for job_has_words */
    bool without_steps; /* much quicker, and with no usage */
    bool without_qos;   /* saves slurmdbd one request of three */
    bool each_size;     /* a resized job comes as one record for each size, over the time that it had it */
    int64_t since, until;
    bool ended_only;   /* only runs that ended between since and until */
    bool newest_first; /* a long window may come in slices from its end, so that recent jobs show early */
};

#endif
