/* sacct can neither count nor stop after so many, and is silent until it has all. So if it is slow to answer,
 * the runs are counted beside it, without their steps and in growing slices from the newest. */
#include "source/slurm/few_runs.h"

#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

enum {
    COUNT_AFTER_MS = 300,
    FIRST_SLICE_S = 4 * HOUR,
    MAX_GROWTH = 10,
    REMEMBER_MS = 60000,
    MAX_SHARED_AGE_S = 30
};

/* One query, which several requests may share. */
struct name_search {
    struct slurm *slurm;
    struct query *load, *count;
    struct timer timer;
    struct jobs runs;
    struct job_filter slice;
    int64_t since, until, began_at;
    int64_t counted;
    bool has_qos;
    struct outcome outcome;
    VEC(struct request *) requests;
    int holds;
};

struct request {
    struct name_search *search;
    struct query *whole;
    struct timer answer;
    int64_t since, until;
    job_sink *on_job;
    query_done *on_done;
    void *context;
};

static char *name_key(const struct job_filter *filter)
{
    return xasprintf("%s %s", str_or(filter->user, ""), str_or(filter->name, ""));
}

static void answer(void *context)
{
    struct request *request = context;
    const struct name_search *search = request->search;
    VEC_EACH (run, &search->runs)
        if ((*run)->submit <= request->until && ((*run)->end <= 0 || (*run)->end >= request->since))
            request->on_job(request->context, job_copy(*run));
    request->on_done(request->context,
                     &(struct query_result){search->outcome.status, search->outcome.message, "", ""});
    query_cancel(request->whole);
}

static void stop(struct name_search *search)
{
    query_cancel(search->load);
    query_cancel(search->count);
    search->load = search->count = NULL;
    timer_stop(&search->timer);
}

static void finish(struct name_search *search, const struct query_result *result)
{
    bool too_many = MAX_OF((int64_t)search->runs.len, search->counted) > MAX_FEW_RUNS;
    if (too_many) {
        free(search->slurm->common_name);
        search->slurm->common_name = name_key(&search->slice);
        search->slurm->common_name_ms = clock_ms();
        jobs_free(&search->runs);
    }
    outcome_set(&search->outcome, too_many ? &(struct query_result){.status = QUERY_TOO_MANY} : result);
    stop(search);
    VEC_EACH (request, &search->requests)
        timer_start(&(*request)->answer, 0, answer, *request);
}

static void take_run(void *context, struct job *run)
{
    struct name_search *search = context;
    if (search->runs.len <= MAX_FEW_RUNS)
        jobs_add(&search->runs, run);
    else
        job_free(run);
}

static void load_done(void *context, const struct query_result *result)
{
    ((struct name_search *)context)->load = NULL;
    finish(context, result);
}

/* A run that is in several slices counts in that of its submission. */
static void count_run(void *context, struct job *run)
{
    struct name_search *search = context;
    search->counted += run->submit > search->slice.since;
    job_free(run);
}

static void count_slice(void *context);

static void slice_counted(void *context, const struct query_result *result)
{
    struct name_search *search = context;
    search->count = NULL;
    search->slice.until = search->slice.since;
    if (search->counted > MAX_FEW_RUNS)
        finish(search, result);
    else if (result->status == QUERY_OK && search->slice.since > search->since)
        count_slice(search);
}

/* Goes back far enough to pass the limit with some room, at the rate seen so far. */
static void count_slice(void *context)
{
    struct name_search *search = context;
    double growth = fmin(MAX_GROWTH, 1.5 * MAX_FEW_RUNS / (double)MAX_OF(search->counted, 1));
    double back_s = fmax(FIRST_SLICE_S, growth * (double)(search->began_at - search->slice.since));
    search->slice.since = MAX_OF(search->began_at - (int64_t)back_s, search->since);
    search->count =
        runs_load(search->slurm, RUNS_ACCOUNTED, &search->slice, count_run, slice_counted, search);
}

struct name_search *few_runs_hold(struct slurm *slurm)
{
    if (slurm->name_search)
        slurm->name_search->holds++;
    return slurm->name_search;
}

void few_runs_release(struct name_search *search)
{
    if (!search || --search->holds)
        return;
    if (search->slurm->name_search == search)
        search->slurm->name_search = NULL;
    stop(search);
    jobs_free(&search->runs);
    VEC_FREE(&search->requests);
    intern_release(search->slice.user);
    intern_release(search->slice.name);
    free(search->outcome.message);
    free(search);
}

static void release(void *context)
{
    struct request *request = context;
    struct name_search *search = request->search;
    for (size_t i = search->requests.len; i-- > 0;)
        if (search->requests.at[i] == request)
            VEC_REMOVE(&search->requests, i);
    timer_stop(&request->answer);
    few_runs_release(search);
    free(request);
}

/* A window that reaches into the future moves with the clock. */
static bool covers(const struct name_search *search, const struct job_filter *filter)
{
    int64_t age_s = clock_now() - search->began_at;
    return str_eq(search->slice.user, filter->user) && str_eq(search->slice.name, filter->name) &&
           (search->has_qos || filter->without_qos) && age_s < MAX_SHARED_AGE_S &&
           search->since <= filter->since + MAX_SHARED_AGE_S &&
           (!search->until || (filter->until && filter->until <= search->until + age_s));
}

static struct name_search *start_search(struct slurm *slurm, const struct job_filter *filter)
{
    int64_t now = clock_now();
    struct name_search *search = xmalloc(sizeof *search);
    *search = (struct name_search){.slurm = slurm,
                                   .slice = {.user = intern(filter->user),
                                             .name = intern(filter->name),
                                             .without_steps = true,
                                             .without_qos = true,
                                             .since = now},
                                   .since = filter->since,
                                   .until = filter->until,
                                   .began_at = now,
                                   .has_qos = !filter->without_qos};
    char *key = name_key(filter);
    if (str_eq(key, slurm->common_name) && clock_ms() - slurm->common_name_ms < REMEMBER_MS) {
        search->outcome = (struct outcome){true, QUERY_TOO_MANY, NULL};
    } else {
        search->load = runs_load(slurm, RUNS_ACCOUNTED, filter, take_run, load_done, search);
        timer_start(&search->timer, COUNT_AFTER_MS, count_slice, search);
    }
    free(key);
    return search;
}

struct query *few_runs_load(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                            query_done *on_done, void *context)
{
    if (!slurm->name_search || !covers(slurm->name_search, filter))
        slurm->name_search = start_search(slurm, filter);
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.search = few_runs_hold(slurm),
                                .since = filter->since,
                                .until = filter->until ? filter->until : INT64_MAX,
                                .on_job = on_job,
                                .on_done = on_done,
                                .context = context};
    VEC_PUSH(&request->search->requests, request);
    if (request->search->outcome.done)
        timer_start(&request->answer, 0, answer, request);
    return request->whole = query_of_parts(release, request);
}
