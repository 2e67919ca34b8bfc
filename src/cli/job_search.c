#include "cli/job_search.h"

#include "source/slurm/job_records.h"
#include "source/slurm/queue.h"
#include "source/slurm/sacct.h"
#include "util/i18n.h"

static void keep_latest_run(void *context, struct job *job)
{
    struct jobs *found = &((struct job_search *)context)->jobs;
    if (found->len && found->at[found->len - 1]->id == job->id)
        job_free(found->at[--found->len]);
    jobs_add(found, job);
}

static int running_first(const void *a, const void *b)
{
    static const int order[] = {
        [PHASE_RUNNING] = 0, [PHASE_WAITING] = 1, [PHASE_ENDED] = 2, [PHASE_UNKNOWN] = 3};
    const struct job *one = *(struct job *const *)a;
    const struct job *other = *(struct job *const *)b;
    int by_phase = order[job_phase(one)] - order[job_phase(other)];
    return by_phase ? by_phase : job_id_compare(&one->key, &other->key);
}

static void finish(struct job_search *search)
{
    search->query = NULL;
    search->done = true;
    if (search->on_done)
        search->on_done(search->context);
}

static void accounting_done(void *context, const struct query_result *result)
{
    struct job_search *search = context;
    job_records_drop_reused(&search->jobs, search->id);
    VEC_SORT(&search->jobs, running_first);
    /* A job that has ended needs no controller. */
    if (search->jobs.len && job_phase(search->jobs.at[0]) == PHASE_ENDED) {
        free(search->error);
        search->error = NULL;
    } else if (!search->jobs.len && !search->error && result->message) {
        search->error = xasprintf(_("Job %s is not in the queue. %s"), search->id, result->message);
    } else if (!search->jobs.len && !search->error) {
        search->error =
            xasprintf(_("Slurm knows no job %s; check the id with sjtop list --since 7d."), search->id);
    }
    finish(search);
}

static void queue_done(void *context, const struct query_result *result)
{
    struct job_search *search = context;
    search->error = result->message ? xstrdup(result->message) : NULL;
    VEC_SORT(&search->jobs, running_first);
    if (search->jobs.len || result->status == QUERY_NO_SLURM)
        finish(search);
    else
        search->query = sacct_jobs(search->slurm, &(struct job_filter){.ids = search->id}, keep_latest_run,
                                   accounting_done, search);
}

void job_search_start(struct job_search *search, struct slurm *slurm, char *id)
{
    *search = (struct job_search){.slurm = slurm};
    search->id = id;
    search->query = queue_jobs(slurm, &(struct job_filter){.ids = id}, keep_latest_run, queue_done, search);
}

void job_search_clear(struct job_search *search)
{
    query_cancel(search->query);
    jobs_free(&search->jobs);
    free(search->error);
    free(search->id);
}
