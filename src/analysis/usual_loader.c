#include "analysis/usual_loader.h"

#include "judge/compare/usual_runs.h"
#include "model/run.h"
#include "source/slurm/few_runs.h"
#include "util/buf.h"
#include "util/str.h"

enum { MAX_NAMES = 50, TIMEOUT_MS = 3000 };

struct usual_loader {
    struct file_loader *owner;
    struct jobs jobs; /* the owner's that need it */
    struct jobs named;
    struct query *query;
    struct timer timeout;
    struct file_loader files;
    bool owner_is_done;
};

static void files_done(void *context)
{
    struct usual_loader *loader = context;
    VEC_EACH (job, &loader->jobs) {
        struct jobs chosen = {0};
        usual_runs_choose(*job, &loader->files.jobs, &chosen);
        usual_runs_judge(*job, &chosen);
        (*job)->usual.looked_for = true;
        VEC_FREE(&chosen);
    }
    loader->owner->on_done(loader->owner->context);
}

static void load_files(struct usual_loader *loader)
{
    struct run_table wanted = {0};
    VEC_EACH (job, &loader->jobs) {
        struct jobs chosen = {0};
        usual_runs_choose(*job, &loader->named, &chosen);
        VEC_EACH (run, &chosen)
            if (wanted.jobs.len < FILES_BATCH && !run_table_find(&wanted, *run))
                run_table_add(&wanted, job_copy(*run));
        VEC_FREE(&chosen);
    }
    VEC_EACH (run, &loader->named)
        if (run_table_find(&wanted, *run))
            file_loader_add(&loader->files, *run, FILES_SCRIPT);
    run_table_free(&wanted);
    if (loader->files.jobs.len)
        file_loader_start(&loader->files, loader->owner->source, files_done, loader);
    else
        files_done(loader);
}

static void take_run(void *loader, struct job *run)
{
    jobs_add(&((struct usual_loader *)loader)->named, run);
}

static void runs_done(void *context, const struct query_result *result)
{
    struct usual_loader *loader = context;
    loader->query = NULL;
    timer_stop(&loader->timeout);
    if (result->status != QUERY_OK) /* some of them say nothing of what is usual */
        jobs_free(&loader->named);
    if (loader->owner_is_done)
        load_files(loader);
}

static void give_up(void *loader)
{
    query_cancel(((struct usual_loader *)loader)->query);
    runs_done(loader, &(struct query_result){.status = QUERY_TOO_SLOW});
}

struct usual_loader *usual_loader_start(struct file_loader *owner)
{
    const struct source *source = owner->source;
    struct jobs jobs = {0};
    struct buf names = {0};
    size_t count = 0;
    for (size_t i = 0; i < owner->jobs.len && !source->lacks_accounting; i++) {
        struct job *job = owner->jobs.at[i];
        if (owner->depths.at[i] != FILES_LOG || !source_owns(source, job) ||
            !usual_runs_matter(job, source->config) || !runs_can_filter_by(job->name))
            continue;
        bool is_new = !str_listed(buf_str(&names), job->name);
        if (is_new && count++ >= MAX_NAMES)
            continue;
        if (is_new)
            buf_join(&names, ",", job->name);
        jobs_add(&jobs, job);
    }
    if (!jobs.len)
        return NULL;
    struct usual_loader *loader = xmalloc(sizeof *loader);
    *loader = (struct usual_loader){.owner = owner, .jobs = jobs};
    struct job_filter filter = {.user = source->slurm->user,
                                .name = names.data,
                                .since = MAX_OF(clock_now() - (int64_t)source->config->advice_recent, 1),
                                .until = clock_now() + HOUR,
                                .without_qos = true};
    loader->query = few_runs_load(source->slurm, &filter, take_run, runs_done, loader);
    timer_start(&loader->timeout, TIMEOUT_MS, give_up, loader);
    buf_free(&names);
    return loader;
}

void usual_loader_finish(struct usual_loader *loader)
{
    loader->owner_is_done = true;
    if (!loader->query)
        load_files(loader);
}

void usual_loader_free(struct usual_loader *loader)
{
    if (!loader)
        return;
    query_cancel(loader->query);
    timer_stop(&loader->timeout);
    file_loader_clear(&loader->files);
    jobs_free(&loader->named);
    VEC_FREE(&loader->jobs);
    free(loader);
}
