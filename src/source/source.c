#include "source/source.h"

#include "source/site_watch.h"
#include "util/str.h"

void source_open(struct source *source, const struct config *config, struct slurm *slurm,
                 struct job_store *saved)
{
    *source = (struct source){.config = config, .slurm = slurm, .saved = saved, .feeds = feeds_new()};
    if (slurm)
        site_shared_await();
}

void source_close(struct source *source)
{
    feeds_free(source->feeds);
}

bool source_owns(const struct source *source, const struct job *job)
{
    return source->slurm && str_eq(job->user, source->slurm->user);
}
