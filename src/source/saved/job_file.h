/* All that is known of a job or an array, in one file: docs/job-file.md has the format. A zeroed job file is
 * empty, and it owns all that it holds. */
#ifndef SJTOP_SOURCE_SAVED_JOB_FILE_H
#define SJTOP_SOURCE_SAVED_JOB_FILE_H

#include "model/queue_info.h"
#include "model/saved_files.h"
#include "model/site.h"
#include "util/units.h"

#define JOB_FILE_HEADING "sjtop job file "
#define JOB_FILE_LARGEST (512 * MIB)
enum { JOB_FILE_VERSION = 2 };

struct job_file {
    int64_t saved_at;
    char *ids;         /* that were asked for */
    char *user;        /* whose limits the site has */
    int64_t asked_len; /* of the jobs; the rest are other runs, which bound the advice */
    bool runs_missing;
    struct jobs jobs;                 /* each has a detail, and that its saved files */
    struct buf site[SITE_PART_COUNT]; /* as Slurm's commands printed it */
    unsigned site_known;
    struct queue_info queue_info; /* for a job that waits */
    struct buf thresholds;        /* as in a config file */
    struct buf live;              /* a snapshot, for a job that runs */
};

/* Takes JOB over, and returns its files, which are empty. */
struct saved_files *job_file_add(struct job_file *file, struct job *job);
void job_file_free(struct job_file *file);

/* Returns how many secrets it masked. */
size_t job_file_write(struct buf *out, const struct job_file *file);
/* Whether TEXT starts as a job file does. */
bool job_file_is(const char *text);
/* TEXT, which is cut up, is untrusted. Returns NULL, or a sentence on what is wrong; free FILE either way. */
const char *job_file_read(struct job_file *file, struct buf *text);

#endif
