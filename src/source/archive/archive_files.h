/* The archive on disk, as docs/archive.md describes it. All of this blocks, so it is for children. No writer
 * takes a lock or changes what another wrote. */
#ifndef SJTOP_SOURCE_ARCHIVE_ARCHIVE_FILES_H
#define SJTOP_SOURCE_ARCHIVE_ARCHIVE_FILES_H

#include "model/job.h"
#include "util/buf.h"
#include "wire/fields.h"

enum { ARCHIVE_IDS_PER_FILE = 1024 };

/* Which submission. Slurm uses its numbers again, so the time counts too. */
struct archive_key {
    const char *cluster; /* NULL matches any */
    uint32_t id;
    int64_t submit;
    int64_t until; /* for a job that sjtop submitted: sbatch ran from SUBMIT to this; else 0 */
    bool requeued; /* which has moved SUBMIT */
};

/* Zeroed at first. It keeps the lines of the last file that it read, so ask in the order of the ids. */
struct archive_files {
    char *directory;
    struct strings names;
    bool has_lines;
    uint32_t first_id;
    struct buf text;
    VEC(struct checked_line) lines[ARCHIVE_IDS_PER_FILE];
    const char *script_name, *script; /* the last that was read or written; interned */
    size_t added_files, added_bytes;  /* since the oldest were last dropped */
};

/* It borrows from JOB. */
struct archive_key archive_key_of(const struct job *job);

/* Fills in OUT, which is zeroed, all but its script. Returns whether the archive has the job. */
bool archive_files_read(struct archive_files *files, const struct archive_key *key, struct archived *out);
/* The script of that NAME, borrowed until the next call; NULL if it is gone or damaged. */
const char *archive_files_script(struct archive_files *files, const char *name);
/* Adds what FACTS has to what is known, and returns whether that worked. */
bool archive_files_add(struct archive_files *files, const struct archive_key *key,
                       const struct archived *facts);

/* A note is a short text on one run, under a NAME of letters and dashes. The latest counts. Each is kept
 * until its job is dropped, so write one only when it changes. The caller frees what is read, which may be
 * NULL. */
char *archive_note_read(struct archive_files *files, const struct job *run, const char *name);
bool archive_note_write(struct archive_files *files, const struct job *run, const char *name,
                        const char *text);

/* Drops the oldest files if any was written to and there are too many. */
void archive_files_close(struct archive_files *files);

#endif
