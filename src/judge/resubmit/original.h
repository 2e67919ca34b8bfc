/* How a job was first submitted: sbatch's exact words, its directory and the script. Slurm keeps the words
 * joined by spaces, so they count as known only where the record, the disk or the script rules out every
 * other reading. Pure but for what it asks of DISK. An original owns all that it holds; its sentences are
 * translated. */
#ifndef SJTOP_JUDGE_RESUBMIT_ORIGINAL_H
#define SJTOP_JUDGE_RESUBMIT_ORIGINAL_H

#include "judge/resubmit/record_check.h"

/* Both take absolute paths. */
struct disk {
    bool (*exists)(const char *path);
    char *(*read_script)(const char *path); /* NULL unless it is a batch script; the caller frees it */
};

struct original {
    char *refusal; /* why there is nothing to submit; the rest is then of no use */
    char *doubt;   /* why the rest is only the likeliest reading, or NULL */
    struct strings words;
    char *directory;            /* where sbatch ran */
    char *script_path, *script; /* as it is now; NULL with --wrap */
    bool script_changed;        /* for the caller to set */
};

/* Works it out from Slurm's record. */
void original_recover(const struct job_record *record, const struct disk *disk, struct original *out);
/* For WORDS and a DIRECTORY that are known exactly: only the script is looked for. */
void original_of_words(const struct strings *words, const char *directory, const struct disk *disk,
                       struct original *out);
void original_free(struct original *original);

/* Keeps the first DOUBT that is raised, and takes it either way. */
void doubt_raise(char **first, char *doubt);

#endif
