/* Keeps what Slurm forgets about the caller's jobs on one cluster. Children do all the reading and writing,
 * and a failure is silent: the archive is a help and never a need. All but archive_see and archive_note_hang
 * take NULL for an archive that is turned off. */
#ifndef SJTOP_SOURCE_ARCHIVE_ARCHIVE_H
#define SJTOP_SOURCE_ARCHIVE_ARCHIVE_H

#include "source/archive/archive_files.h"
#include "source/feed.h"

struct archive;

/* It borrows both. */
struct archive *archive_new(struct slurm *slurm, struct feeds *feeds);
/* Flushes it first. */
void archive_free(struct archive *archive);

/* Whether a controller's record of the caller's JOB is new to this process. */
bool archive_wants(const struct archive *archive, const struct job *job);
/* Keeps such a record, which has a detail, and then its script. */
void archive_see(struct archive *archive, const struct job *job);
/* Keeps FACTS, which it clears, of a job that sjtop has just submitted. */
void archive_add(struct archive *archive, const struct archive_key *key, struct archived *facts);
/* Starts on what waits to be written. True while that, or the fetching of a script, is under way. */
bool archive_write_now(struct archive *archive);
/* For text commands: serves the loop until all is written, or for a second. */
void archive_flush(struct archive *archive);

/* False for a while after the home directory has hung. A child that has other work must ask first. */
bool archive_is_usable(const struct archive *archive);
void archive_note_hang(struct archive *archive);

#endif
