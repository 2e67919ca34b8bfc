/* A job's files as a job file holds them. For a job that has these, nothing is read from the disk. */
#ifndef SJTOP_MODEL_SAVED_FILES_H
#define SJTOP_MODEL_SAVED_FILES_H

#include "model/log_excerpt.h"

struct saved_files {
    struct log_excerpt logs; /* only out and err */
    struct strings recording_names;
    VEC(struct buf) recordings;  /* beside their names */
    struct buf submitted_script; /* as Slurm kept it; may be empty */
};

/* Takes NULL. */
void saved_files_free(struct saved_files *files);

#endif
