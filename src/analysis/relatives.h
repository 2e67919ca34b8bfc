/* Fetches the other jobs of one job's work, for a command that was asked about that job alone. It asks only
 * accounting. It lives in its owner, zeroed at first. */
#ifndef SJTOP_ANALYSIS_RELATIVES_H
#define SJTOP_ANALYSIS_RELATIVES_H

#include "analysis/job_files.h"
#include "model/run.h"

struct relatives {
    struct jobs jobs; /* once it is done */
    bool busy;

    struct source *source;
    struct job *subject;
    bool lacks_files; /* the subject does, so far */
    struct run_table found;
    struct relatives_query {
        struct relatives *relatives;
        struct query *query;
        size_t room;
        struct timer stop;
    } queries[2];
    struct query *query;
    struct file_loader loader;
    loop_callback *on_done;
    void *context;
};

/* JOB, which is copied, has its files. ON_DONE, which may be NULL, is never called before this returns. */
void relatives_fetch(struct relatives *relatives, struct source *source, const struct job *job,
                     loop_callback *on_done, void *context);
/* The same in two steps, so that accounting is asked while JOB's files are read. */
void relatives_begin(struct relatives *relatives, struct source *source, const struct job *job);
void relatives_go_on(struct relatives *relatives, const struct job *with_files);
void relatives_clear(struct relatives *relatives);

#endif
