/* The limits on space and files in the directories that the user writes to. A storage owns its strings. */
#ifndef SJTOP_MODEL_STORAGE_H
#define SJTOP_MODEL_STORAGE_H

#include "model/job.h"

enum quota_scope { QUOTA_USER, QUOTA_GROUP, QUOTA_PROJECT, QUOTA_FILESYSTEM, QUOTA_SCOPE_COUNT };
enum quota_level { QUOTA_HAS_ROOM, QUOTA_IN_GRACE, QUOTA_FULL };

/* A limit of 0 is none. The soft one may be exceeded until its grace ends. */
struct quota_amount {
    int64_t used, soft, hard;
    bool grace_ended;
};

struct quota {
    enum quota_scope scope;
    uint64_t owner; /* tells two of one scope and device apart */
    struct quota_amount bytes, files;
};

struct quotas {
    VEC_OF(struct quota);
};

struct storage_directory {
    char *path;
    enum fact_state state; /* absent if there is no such directory; failed if it gave no answer */
    uint64_t device;
    struct quotas quotas;
    int64_t read_at;
    bool is_due; /* to be read, for the first time or again */
};

struct storage {
    const char *user; /* whose quotas they are; borrowed */
    char *home;       /* may be NULL */
    VEC(struct storage_directory) directories;
};

/* One quota, under the first directory that has it. */
struct storage_row {
    const struct storage_directory *directory;
    const struct quota *quota;
};

struct storage_rows {
    VEC_OF(struct storage_row);
};

/* As in JSON: never translated. */
const char *quota_scope_name(enum quota_scope scope);
/* The lower limit, or UNKNOWN if there is none. */
int64_t quota_limit(const struct quota_amount *amount);
enum quota_level quota_bytes_level(const struct quota *quota);
enum quota_level quota_files_level(const struct quota *quota);
enum quota_level quota_level(const struct quota *quota);

struct storage_directory *storage_find(const struct storage *storage, const char *path);
/* Whether any quota is full or in its grace. Takes NULL. */
bool storage_is_short(const struct storage *storage);
/* The fullest quota on those PATHS, the first among equals; its members are NULL if all have room. */
struct storage_row storage_worst(const struct storage *storage, const struct strings *paths);
/* Each quota once. A filesystem is listed where it is full, or the only limit. Free ROWS with VEC_FREE. */
void storage_list(const struct storage *storage, struct storage_rows *rows);
/* Adds the directories whose limits bear on JOB: none unless it is the user's, and either has yet to end or
 * has just failed, for lack of space or for no known cause. */
void storage_paths_of_job(const struct storage *storage, const struct job *job, int64_t now,
                          struct strings *paths);
/* Adds the part of the absolute FILE before its last slash, and before any pattern of sbatch's. */
void storage_add_directory_of(struct strings *paths, const char *file);

#endif
