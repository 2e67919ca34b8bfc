/* sacct can neither count nor stop after so many, and is silent until it has all. So if it is slow to answer,
 * the runs are counted beside it, without their steps and in growing slices from the newest. */
#include "source/slurm/few_runs.h"

#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

enum { COUNT_AFTER_MS = 300, FIRST_SLICE_S = 4 * HOUR, MAX_GROWTH = 10, REMEMBER_MS = 60000 };

struct request {
    struct slurm *slurm;
    struct query *whole, *load, *count;
    struct timer timer;
    struct jobs runs;
    struct job_filter slice;
    int64_t since, began_at;
    int64_t counted;
    bool was_known; /* to be too many, a moment ago */
    job_sink *on_job;
    query_done *on_done;
    void *context;
};

static char *name_key(const struct job_filter *filter)
{
    return xasprintf("%s %s", str_or(filter->user, ""), str_or(filter->name, ""));
}

static void finish(struct request *request, const struct query_result *result)
{
    bool too_many = request->was_known || MAX_OF((int64_t)request->runs.len, request->counted) > MAX_FEW_RUNS;
    if (too_many && !request->was_known) {
        free(request->slurm->common_name);
        request->slurm->common_name = name_key(&request->slice);
        request->slurm->common_name_ms = clock_ms();
    }
    if (!too_many) {
        VEC_EACH (run, &request->runs)
            request->on_job(request->context, *run);
        VEC_FREE(&request->runs);
    }
    request->on_done(request->context,
                     too_many ? &(struct query_result){QUERY_TOO_MANY, NULL, "", ""} : result);
    query_cancel(request->whole);
}

static void take_run(void *context, struct job *run)
{
    struct request *request = context;
    if (request->runs.len <= MAX_FEW_RUNS)
        jobs_add(&request->runs, run);
    else
        job_free(run);
}

static void load_done(void *context, const struct query_result *result)
{
    ((struct request *)context)->load = NULL;
    finish(context, result);
}

/* A run that is in several slices counts in that of its submission. */
static void count_run(void *context, struct job *run)
{
    struct request *request = context;
    request->counted += run->submit > request->slice.since;
    job_free(run);
}

static void count_slice(void *context);

static void slice_counted(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->count = NULL;
    request->slice.until = request->slice.since;
    if (request->counted > MAX_FEW_RUNS)
        finish(request, result);
    else if (result->status == QUERY_OK && request->slice.since > request->since)
        count_slice(request);
}

/* Goes back far enough to pass the limit with some room, at the rate seen so far. */
static void count_slice(void *context)
{
    struct request *request = context;
    double growth = fmin(MAX_GROWTH, 1.5 * MAX_FEW_RUNS / (double)MAX_OF(request->counted, 1));
    double back_s = fmax(FIRST_SLICE_S, growth * (double)(request->began_at - request->slice.since));
    request->slice.since = MAX_OF(request->began_at - (int64_t)back_s, request->since);
    request->count =
        runs_load(request->slurm, RUNS_ACCOUNTED, &request->slice, count_run, slice_counted, request);
}

static void refuse(void *request)
{
    finish(request, &(struct query_result){QUERY_TOO_MANY, NULL, "", ""});
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->load);
    query_cancel(request->count);
    timer_stop(&request->timer);
    jobs_free(&request->runs);
    intern_release(request->slice.user);
    intern_release(request->slice.name);
    free(request);
}

struct query *few_runs_load(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                            query_done *on_done, void *context)
{
    int64_t now = clock_now();
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm,
                                .slice = {.user = intern(filter->user),
                                          .name = intern(filter->name),
                                          .without_steps = true,
                                          .without_qos = true,
                                          .since = now},
                                .since = filter->since,
                                .began_at = now,
                                .on_job = on_job,
                                .on_done = on_done,
                                .context = context};
    char *key = name_key(filter);
    request->was_known = str_eq(key, slurm->common_name) && clock_ms() - slurm->common_name_ms < REMEMBER_MS;
    free(key);
    if (request->was_known) {
        timer_start(&request->timer, 0, refuse, request);
    } else {
        request->load = runs_load(slurm, RUNS_ACCOUNTED, filter, take_run, load_done, request);
        timer_start(&request->timer, COUNT_AFTER_MS, count_slice, request);
    }
    return request->whole = query_of_parts(release, request);
}
