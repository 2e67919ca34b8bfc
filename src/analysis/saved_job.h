/* A job file, opened as a source: its jobs are judged again, by the thresholds that they were saved under. */
#ifndef SJTOP_ANALYSIS_SAVED_JOB_H
#define SJTOP_ANALYSIS_SAVED_JOB_H

#include "source/saved/job_file.h"
#include "source/source.h"
#include "wire/snapshot.h"

struct saved_job {
    struct source *source;
    struct job_store store;
    struct job_file file;
    struct site site;
    struct config thresholds;
    struct config config; /* the reader's, with those */
    struct snapshot live; /* its job is NULL if there is none */
};

/* TEXT is cut up. Returns NULL, or a sentence on what is wrong with the file. Close SAVED either way. */
const char *saved_job_open(struct saved_job *saved, struct buf *text, const struct config *config);
void saved_job_close(struct saved_job *saved);

#endif
