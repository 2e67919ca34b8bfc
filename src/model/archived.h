/* What the archive knows of one submission, which an array's tasks and a job's runs have in common. Jobs
 * share it, so one that is shared is never changed. Its texts are interned, and NULL where unknown. */
#ifndef SJTOP_MODEL_ARCHIVED_H
#define SJTOP_MODEL_ARCHIVED_H

#include "util/vec.h"

/* Each is stored under its name. To keep one more fact, add it here and set it. */
#define ARCHIVED_TEXTS(X) \
    X(script_name) /* of the archive's file */ \
    X(script_path) \
    X(directory) /* where sbatch ran */ \
    X(std_out) \
    X(std_err) \
    X(dependency) /* as submitted, or as first seen */ \
    X(partition) \
    X(tres) \
    X(limit_s) \
    X(retry_of) /* the id of the job that it was submitted in place of */

struct archived {
#define X(member) const char *member;
    ARCHIVED_TEXTS(X)
#undef X
    const char *script;       /* as submitted */
    const char *script_now;   /* the file at script_path, where that was asked for */
    struct strings words;     /* sbatch's exact argv, where sjtop submitted the job */
    struct strings variables; /* with them, the SBATCH_* that were set, as NAME=VALUE */
    unsigned sharers;         /* beside the first */
};

/* Frees what it holds, and leaves it zeroed. */
void archived_clear(struct archived *archived);
/* These take NULL. */
struct archived *archived_share(struct archived *archived);
void archived_free(struct archived *archived);

#endif
