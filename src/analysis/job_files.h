/* Loads what only files tell of a batch of jobs: their scripts, recordings and logs. It costs the controller
 * nothing: one sacct for the submit lines, then one child for all the reading. A loader lives in its owner,
 * zeroed at first. */
#ifndef SJTOP_ANALYSIS_JOB_FILES_H
#define SJTOP_ANALYSIS_JOB_FILES_H

#include "source/source.h"
#include "util/child.h"
#include "util/loop.h"

enum {
    FILES_BATCH = 500,
    FILES_MAX_JOBS = 20000, /* of one list; the older ones are judged by their records alone */
    MAX_LOGS = 2000,        /* of the ended jobs of one list, and as many again of those that failed */
    MAX_ARRAY_LOGS = 200,   /* likewise, of one array */
};

/* How many logs of ended jobs one list has had read: of those that completed, and of the others. Zeroed at
 * first. */
struct log_quota {
    size_t all[2], of_array[2];
    uint32_t array; /* the last one seen */
};

enum file_depth { FILES_RECORDING, FILES_SCRIPT, FILES_LOG };

/* FILES_LOG, which it counts, or FILES_SCRIPT once the quota is spent. An array's tasks come in a row. */
enum file_depth log_quota_take(struct log_quota *quota, const struct job *job);

struct file_loader {
    struct source *source;
    struct jobs jobs;            /* copies, which get what is found */
    VEC(enum file_depth) depths; /* beside jobs */
    size_t read;                 /* so many have been tried */
    size_t *written;             /* shared with the child: of so many it has written all */
    size_t retried;              /* one more than the index of the last job whose reader was started again */
    int hangs, deaths;
    struct usual_loader *usual;
    struct query *query;
    struct child *child;
    struct timer timeout;
    loop_callback *on_done;
    void *context;
};

void file_loader_add(struct file_loader *loader, const struct job *job, enum file_depth depth);
/* Whether more than the recording could change what is said of JOB. */
bool files_matter(const struct source *source, const struct job *job);
/* ON_DONE, never called before this returns, passes each job to file_loader_give and then clears the loader.
 */
void file_loader_start(struct file_loader *loader, struct source *source, loop_callback *on_done,
                       void *context);
/* Puts what was found for the job that was added at INDEX into JOB, a later record of the same run. */
void file_loader_give(const struct file_loader *loader, size_t index, struct job *job);
/* Lays a recording that was loaded earlier, which may be NULL, under what a live probe has just seen of JOB.
 */
void job_restore_recording(struct job *job, const struct observed *recorded);
/* Stops it too. */
void file_loader_clear(struct file_loader *loader);

#endif
