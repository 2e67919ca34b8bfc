/* Where facts come from: a cluster, through feeds that share one budget, or saved records. It borrows all but
 * its feeds and its archive. */
#ifndef SJTOP_SOURCE_SOURCE_H
#define SJTOP_SOURCE_SOURCE_H

#include "model/job_store.h"
#include "source/feed.h"
#include "util/config.h"

struct job_file;
struct live_snapshot;

struct source {
    const struct config *config;
    struct slurm *slurm;                  /* NULL for saved data: nothing is asked, and no file is read */
    struct job_store *saved;              /* may be NULL */
    struct analysis *of_saved;            /* of all those, for every view to share */
    const struct job_file *job_file;      /* that the saved jobs come from, or NULL */
    const struct site *site;              /* the cluster's, or a job file's; never NULL */
    const struct live_snapshot *snapshot; /* a saved live view, or NULL */
    struct feeds *feeds;
    struct archive *archive;       /* the cluster's, if this source made it */
    struct storage_watch *storage; /* fills the site's storage; may be NULL */
    bool lacks_accounting;
};

struct source *source_new(const struct config *config, struct slurm *slurm, struct job_store *saved);
/* Takes NULL. */
void source_free(struct source *source);
/* Whether the files that JOB names may be read. Another user chooses those paths, and must not have them read
 * with the caller's rights. */
bool source_owns(const struct source *source, const struct job *job);

#endif
