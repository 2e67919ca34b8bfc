/* The counts in a log that run towards a total, each kind of line as one series. */
#ifndef SJTOP_JUDGE_PROGRESS_COUNTS_H
#define SJTOP_JUDGE_PROGRESS_COUNTS_H

#include "model/log_excerpt.h"
#include "model/progress.h"
#include "util/config.h"

/* The later a kind, the surer it is to cover the whole run. */
enum count_kind {
    COUNT_PERCENT,
    COUNT_PLAIN,
    COUNT_BAR,
    COUNT_STEP,
    COUNT_EPOCH,
    COUNT_SIMULATION,
    COUNT_GROWING, /* its total grows as the work goes on, so it gives no time */
    COUNT_WORKFLOW,
    COUNT_CONFIG,
};

struct series {
    uint64_t key;
    enum count_kind kind;
    double first, done, total;
    double elapsed_s, remaining_s; /* by the program itself; or NAN */
    int64_t mtime;                 /* of its file */
    int rises;
    uint64_t label;   /* of a bar: its key, but for its total */
    int nested;       /* the lines after it that are of bars within it */
    bool before_gap;  /* it was last seen before lines that were not read */
    bool needs_start; /* its lines alone would give another count */
    bool of_epoch;    /* for all that is known, it starts again with each */
    bool inner;       /* it went back, lies within another, or prepares the work */
    bool from_start;  /* nothing that takes time shows before its first count */
    size_t lines_after;
    char line[PROGRESS_LINE];
};

struct series_list {
    VEC_OF(struct series);
};

/* Adds those of FILE. LAMMPS prints no total, so that comes from its INPUT, which may be NULL. HEADING is
 * the file's last line that begins an epoch, or NULL. */
void series_read(struct series_list *list, const struct excerpt_file *file, const struct excerpt_lines *lines,
                 const char *input, const char *heading, const struct config *config);

#endif
