/* The job's processes on every node that has sent them, as the rows of a table like htop's. Rows point into
 * the snapshot's series, and hold until that next changes. */
#ifndef SJTOP_SHOW_PAGES_PROCESS_ROWS_H
#define SJTOP_SHOW_PAGES_PROCESS_ROWS_H

#include "model/live_snapshot.h"
#include "show/draw/page.h"

enum process_sort { BY_CPU, BY_MEMORY, BY_TIME, BY_RANK, BY_PID, PROCESS_SORT_COUNT };

struct process_choice {
    enum process_sort sort;
    bool tree, threads, inverted;
    const char *filter; /* text that the command must hold, or NULL */
};

struct process_row {
    const struct process *process;
    size_t node;
    double key;        /* what it is sorted by, the smallest first */
    int depth;         /* in the tree */
    uint32_t branches; /* bit N: more rows follow at depth N + 1 */
};

struct process_rows {
    VEC_OF(struct process_row);
    int node_width; /* 0 for a job with one node */
    bool gpus;
};

/* Replaces ROWS, which the caller frees with VEC_FREE. */
void process_rows_list(struct process_rows *rows, const struct live_snapshot *live,
                       const struct process_choice *choice);
void process_rows_titles(struct page *page, const struct process_rows *rows,
                         const struct process_choice *choice);
void process_rows_draw(struct page *page, const struct live_snapshot *live, const struct process_rows *rows,
                       size_t index);
const char *process_sort_title(enum process_sort sort);

#endif
