/* A job that sjtop itself has just handed to sbatch, on its way into the archive. */
#ifndef SJTOP_SOURCE_ARCHIVE_SUBMITTED_H
#define SJTOP_SOURCE_ARCHIVE_SUBMITTED_H

#include "source/archive/archive.h"

/* All of it is borrowed. */
struct submitted {
    const char *cluster; /* or NULL */
    uint32_t id;
    int64_t began; /* when sbatch was started */
    const struct strings *words;
    char *const *environment; /* of which only SBATCH_* is kept */
    const char *directory;
    const char *script_path, *script, *retry_of; /* or NULL */
};

/* The new id in sbatch's OUTPUT, or NULL; and in *CLUSTER the cluster that it names, or NULL. The caller
 * frees both. */
char *sbatch_output_id(const char *output, char **cluster);
void archive_submitted(struct archive *archive, const struct submitted *job);

#endif
