/* A job file, opened as a source: its jobs are judged again, by the thresholds that they were saved under. */
#ifndef SJTOP_ANALYSIS_SAVED_JOB_H
#define SJTOP_ANALYSIS_SAVED_JOB_H

#include "source/saved/job_file.h"
#include "source/source.h"
#include "wire/snapshot.h"

struct saved_job {
    struct job_file file;
    struct config thresholds;
    struct config config; /* the reader's, with those */
    struct snapshot live; /* its job is NULL if there is none */
};

/* TEXT is cut up. Opens SOURCE on the file's jobs, which go into STORE, and sets the shared site. Returns
 * NULL, or a sentence on what is wrong with the file. Close SAVED either way, after STORE is freed. */
const char *saved_job_open(struct saved_job *saved, struct buf *text, const struct config *config,
                           struct source *source, struct job_store *store);
void saved_job_close(struct saved_job *saved);

#endif
