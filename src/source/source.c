#include "source/source.h"

#include "source/archive/archive.h"
#include "source/storage/storage_watch.h"
#include "util/str.h"

struct source *source_new(const struct config *config, struct slurm *slurm, struct job_store *saved)
{
    static const struct site unknown;
    struct source *source = xmalloc(sizeof *source);
    *source = (struct source){.config = config, .slurm = slurm, .saved = saved, .feeds = feeds_new()};
    source->site = slurm ? &slurm->site : &unknown;
    if (slurm && config->history_archive && !slurm->archive)
        source->archive = slurm->archive = archive_new(slurm, source->feeds);
    if (slurm && !slurm->site.storage)
        source->storage = storage_watch_new(slurm, config);
    return source;
}

void source_free(struct source *source)
{
    if (source && source->archive) {
        archive_free(source->archive);
        source->slurm->archive = NULL;
    }
    if (source) {
        storage_watch_free(source->storage);
        feeds_free(source->feeds);
    }
    free(source);
}

bool source_owns(const struct source *source, const struct job *job)
{
    return source->slurm && str_eq(job->user, source->slurm->user);
}
