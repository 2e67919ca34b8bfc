/* The recordings' directory: DIR/CLUSTER/JOB/START-HOST-PID-N.sjr, one file for each writer. One that
 * nobody asked for ends in .watched.sjr.
 * All but store_directory and store_file_init may block on the filesystem. */
#ifndef SJTOP_SOURCE_RECORDING_STORE_H
#define SJTOP_SOURCE_RECORDING_STORE_H

#include "model/job.h"
#include "source/recording/format.h"
#include "util/config.h"

#define RECORDING_SUFFIX ".sjr"

/* To be freed; NULL without a home. */
char *store_directory(const struct config *config);
/* Appends the paths of the recordings of this run of JOB, the largest first. */
void store_find(const struct config *config, const struct job *job, struct strings *paths);
/* For reading. NULL, with errno, for anything but a regular file. */
FILE *store_open(const char *path);

/* A new recording, created by the first append. It owns its members. */
struct store_file {
    char *path;
    int fd;
    bool abandoned;
    struct buf unwritten;
};

enum store_origin { STORE_ASKED, STORE_WATCHED };

void store_file_init(struct store_file *file, const struct config *config, const struct run_key *run,
                     enum store_origin origin);
/* Returns 0 or an errno value. What a full disk refuses is kept, up to a limit, and tried again first. */
int store_file_append(struct store_file *file, const void *bytes, size_t len);
void store_file_close(struct store_file *file);

/* What only one process may do for a job. */
enum store_role { ROLE_RECORD, ROLE_MAIL, ROLE_COUNT };

/* Takes that role for as long as this process lives; a fork does not inherit it. False if another process,
 * on any node, has it. Where the filesystem has no locks, all get it. */
bool store_take_role(const struct config *config, const struct job *job, enum store_role role);
bool store_role_is_taken(const struct config *config, const struct job *job, enum store_role role);

struct store_usage {
    int64_t files, bytes;
};

struct store_usage store_measure(const struct config *config);
/* Deletes what is past [history] max_age or max_size, oldest first, and says how much that was. */
struct store_usage store_prune(const struct config *config, int64_t now);
/* The same, unless anyone has within the hour: every task of an array comes here. */
void store_prune_if_due(const struct config *config, int64_t now);

enum {
    STORE_WATCHED_MAX_BYTES = 100000000,
    STORE_WATCHED_MAX_FILES = 2000,
    STORE_WATCHED_ROOM_BYTES = 1000000
};

/* Deletes the oldest recordings that nobody asked for, until one more file and STORE_WATCHED_ROOM_BYTES fit
 * under those limits. */
void store_make_room_for_watched(const struct config *config);

#endif
