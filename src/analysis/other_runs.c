#include "analysis/other_runs.h"

#include "source/slurm/few_runs.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

/* With more than these, asking for all of a user's jobs is the cheaper query. */
enum { MAX_NAMES = 100, MAX_ARRAYS = 1000 };

static void take_task(void *context, struct job *job)
{
    struct analysis *analysis = context;
    if (job_set_has_group_for(&analysis->set, job, GROUP_ARRAY))
        run_table_add(&analysis->arrived, job);
    else
        job_free(job);
}

static void take_run(void *context, struct job *job)
{
    struct analysis *analysis = context;
    if (job_set_has_group_for(&analysis->set, job, GROUP_NAME))
        run_table_add(&analysis->arrived, job);
    else
        job_free(job);
}

static void note_error(struct analysis *analysis, const struct query_result *result)
{
    if (result->message && !analysis->runs_error)
        analysis->runs_error = xstrdup(result->message);
}

static void tasks_done(void *context, const struct query_result *result)
{
    ((struct analysis *)context)->tasks = NULL;
    note_error(context, result);
}

static void runs_done(void *context, const struct query_result *result)
{
    struct analysis *analysis = context;
    analysis->runs = NULL;
    if (result->status == QUERY_TOO_MANY && !analysis->runs_error)
        analysis->runs_error =
            xasprintf(_("There are over %d of that name; sjtop advise JOB reads them all."), MAX_FEW_RUNS);
    note_error(analysis, result);
}

/* An array that was asked for by its number is whole already. */
static void ask_tasks(struct analysis *analysis)
{
    const struct groups *arrays = &analysis->set.groups[GROUP_ARRAY];
    struct buf ids = {0};
    for (size_t i = 0; i < MIN_OF(arrays->len, (size_t)MAX_ARRAYS); i++) {
        struct label base = format_count(arrays->at[i]->base);
        if (arrays->at[i]->first != NO_JOB &&
            (analysis->whole_arrays || !str_listed(str_or(analysis->shown.ids, ""), base.text)))
            buf_join(&ids, ",", base.text);
    }
    if (ids.len)
        analysis->tasks = runs_load(analysis->source->slurm, RUNS_ACCOUNTED,
                                    &(struct job_filter){.ids = ids.data}, take_task, tasks_done, analysis);
    buf_free(&ids);
}

/* One query that holds the other runs of some jobs. */
struct wanted_runs {
    struct job_filter filter; /* its since is INT64_MAX while there is nothing to ask */
    int64_t recent_since;
    struct buf names;
    size_t named;
    bool any_name;
};

static void want_runs_of(const struct job *job, const struct config *config, struct wanted_runs *wanted)
{
    struct job_filter *filter = &wanted->filter;
    char stem[STEM_SIZE];
    bool in_workflow = job_name_stem(job->name, stem) && job->end > 0;
    if (!job->user || !job_has_own_name(job) || (!in_workflow && config->advice_recent <= 0))
        return;
    filter->user = filter->since == INT64_MAX || filter->user == job->user ? job->user : NULL;
    filter->since = MIN_OF(filter->since, in_workflow ? (job->end / DAY - 1) * DAY : wanted->recent_since);
    filter->until = MAX_OF(filter->until, in_workflow ? (job->end / DAY + 2) * DAY : clock_now() + HOUR);
    wanted->any_name |= in_workflow || !runs_can_filter_by(job->name) || wanted->named >= MAX_NAMES;
    if (!wanted->any_name && !str_listed(buf_str(&wanted->names), job->name)) {
        buf_join(&wanted->names, ",", job->name);
        wanted->named++;
    }
    filter->name = wanted->any_name ? NULL : wanted->names.data;
}

static void ask_runs(struct analysis *analysis, const struct numbers *advised)
{
    struct slurm *slurm = analysis->source->slurm;
    struct wanted_runs wanted = {.filter = {.since = INT64_MAX, .without_qos = !analysis->whole_arrays},
                                 .recent_since = analysis->set.runs_since};
    struct job_filter *filter = &wanted.filter;
    VEC_EACH (index, advised)
        want_runs_of(job_store_get(analysis->store, *index), analysis->source->config, &wanted);
    const struct job_filter *had = &analysis->window;
    bool covered = had->since > 0 && had->since <= filter->since + MINUTE && !had->until && !had->account &&
                   !had->partition;
    filter->user = filter->user ? filter->user : had->user;
    /* Whoever asks about many jobs, or for the advice itself, expects to wait. */
    bool is_quick =
        analysis->asked_len == 1 && analysis->depth != DEPTH_ALWAYS && filter->name && !analysis->tasks;
    if (filter->since != INT64_MAX && !covered)
        analysis->runs = is_quick ? few_runs_load(slurm, filter, take_run, runs_done, analysis)
                                  : runs_load(slurm, RUNS_ACCOUNTED, filter, take_run, runs_done, analysis);
    buf_free(&wanted.names);
}

void other_runs_ask(struct analysis *analysis, const struct numbers *advised)
{
    analysis->asked_runs = true;
    ask_tasks(analysis);
    ask_runs(analysis, advised);
}

void other_runs_enter(struct analysis *analysis)
{
    /* Accounting learns late that a task has started, so the records that were there first stay. */
    for (size_t i = 0; i < analysis->store->len; i++)
        run_table_remove(&analysis->arrived, job_store_view(analysis->store, i));
    struct jobs arrived = run_table_take(&analysis->arrived);
    VEC_EACH (job, &arrived)
        job_store_add(analysis->store, *job);
    VEC_FREE(&arrived);
}
