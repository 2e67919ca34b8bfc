/* Reads sacct's output as users save and paste it, in any of its layouts, as it streams in. */
#ifndef SJTOP_SOURCE_SAVED_SACCT_SAVED_H
#define SJTOP_SOURCE_SAVED_SACCT_SAVED_H

#include "model/job_store.h"
#include "source/slurm/sacct_row.h"

enum { SAVED_MAX_LINE = 1 << 20, SAVED_MAX_PROBLEMS = 10 };

/* What reading found besides the jobs. It owns its strings, which are translated sentences. */
struct saved_outcome {
    char *refusal;           /* why nothing of the input can be used, or NULL */
    struct strings problems; /* the first few rows or cells that were lost, each with its line */
    size_t problem_count;
    struct strings remarks; /* on lines that were no rows, and on times in an odd form */
    struct strings missing; /* the titles of the absent columns that figures need */
};

struct saved_reader;

/* The jobs go to STORE, which must be empty. */
struct saved_reader *saved_reader_new(struct job_store *store);
/* False once the input is refused. */
bool saved_reader_feed(struct saved_reader *reader, const char *bytes, size_t len);
/* Frees READER. The caller frees OUT. */
void saved_reader_end(struct saved_reader *reader, struct saved_outcome *out);
void saved_outcome_free(struct saved_outcome *outcome);

/* The sacct command that gives all that sjtop uses of STORE's jobs. The caller frees it. */
char *saved_full_command(struct job_store *store);

#endif
