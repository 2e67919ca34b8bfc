#include "source/slurm/submit_lines.h"

#include "source/slurm/stored.h"
#include "util/loop.h"

/* The controller sends its new jobs to accounting every 5 s. */
enum { BATCH = 500, ACCOUNTING_LAG_S = 10, RETRY_MS = 400 };

struct request {
    struct slurm *slurm;
    struct jobs jobs; /* borrowed, by id */
    size_t next;
    int64_t began;
    struct query *whole, *part;
    struct timer timer;
    query_done *on_done;
    void *context;
};

static bool has_line(const struct job *job)
{
    return job->detail && job->detail->submit_line;
}

/* The line of FROM, for a task of the same array. */
static void share_line(const struct job *from, struct job *to)
{
    if (from->key.base != to->key.base || !has_line(from) || has_line(to))
        return;
    struct job_detail *detail = job_detail_copy(to->detail ? to->detail : from->detail);
    free(detail->submit_line);
    detail->submit_line = xstrdup(from->detail->submit_line);
    detail->accounting_read = true;
    job_detail_free(to->detail);
    to->detail = detail;
}

static bool is_awaited(const struct request *request, const struct job *job)
{
    return !has_line(job) && clock_now() < MIN_OF(job->submit, request->began) + ACCOUNTING_LAG_S;
}

static void finish(struct request *request, const struct query_result *result)
{
    request->on_done(request->context, result);
    query_cancel(request->whole);
}

static void ask_batch(void *context);

static void batch_done(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->part = NULL;
    if (result->message)
        finish(request, result);
    else
        ask_batch(request);
}

static void ask_batch(void *context)
{
    struct request *request = context;
    struct job *const *jobs = request->jobs.at;
    struct jobs batch = {0};
    for (; request->next < request->jobs.len && batch.len < BATCH; request->next++)
        if (!has_line(jobs[request->next]) &&
            (!request->next || jobs[request->next - 1]->key.base != jobs[request->next]->key.base))
            jobs_add(&batch, jobs[request->next]);
    if (batch.len) {
        request->part = stored_detail(request->slurm, batch.at, batch.len, batch_done, request);
        VEC_FREE(&batch);
        return;
    }
    bool awaited = false;
    for (size_t i = 0; i < request->jobs.len; i++) {
        if (i)
            share_line(jobs[i - 1], jobs[i]);
        awaited |= is_awaited(request, jobs[i]);
    }
    request->next = 0;
    if (awaited)
        timer_start(&request->timer, RETRY_MS, ask_batch, request);
    else
        finish(request, &(struct query_result){.errors = "", .output = ""});
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->part);
    timer_stop(&request->timer);
    VEC_FREE(&request->jobs);
    free(request);
}

static int by_id(const void *a, const void *b)
{
    return job_id_compare(&(*(struct job *const *)a)->key, &(*(struct job *const *)b)->key);
}

struct query *submit_lines_fetch(struct slurm *slurm, const struct jobs *jobs, query_done *on_done,
                                 void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm, .began = clock_now(), .on_done = on_done, .context = context};
    VEC_EACH (job, jobs)
        jobs_add(&request->jobs, *job);
    VEC_SORT(&request->jobs, by_id);
    timer_start(&request->timer, 0, ask_batch, request);
    return request->whole = query_of_parts(release, request);
}
