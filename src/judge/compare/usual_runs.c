#include "judge/compare/usual_runs.h"

#include "judge/compare/same_input.h"
#include "judge/compare/scaling.h"
#include "judge/findings/rules.h"
#include "judge/groups/job_name.h"
#include "model/hostlist.h"
#include "script/same_script.h"
#include "util/intern.h"
#include "util/str.h"

enum { MIN_RUNS = 3, MAX_RUNS = 10, MIN_SIZES = 3, MAX_SERIES_RUNS = 20 };

bool usual_runs_matter(const struct job *job, const struct config *config)
{
    char stem[STEM_SIZE];
    if (job->usual.looked_for || job->key.kind != ID_PLAIN || job->ran_before ||
        (job->state != STATE_COMPLETED && job->state != STATE_RUNNING) ||
        (double)job->elapsed_s < config->findings_min_runtime || config->advice_recent <= 0 ||
        job_name_stem(job->name, stem))
        return false;
    return job_has_own_name(job);
}

static bool is_whole_run(const struct job *run, const struct job *job)
{
    return run->name == job->name && run->state == STATE_COMPLETED && run->key.kind == ID_PLAIN &&
           !run->ran_before && run->elapsed_s > 0 && run->id != job->id;
}

static bool is_earlier_alike(const struct job *run, const struct job *job)
{
    return run->end <= job->start && run->cpus == job->cpus && MAX_OF(run->gpus, 0) == MAX_OF(job->gpus, 0) &&
           run->node_count == job->node_count;
}

void usual_runs_choose(const struct job *job, const struct jobs *named, struct jobs *chosen)
{
    struct jobs alike = {0};
    struct jobs others = {0};
    int64_t quickest_s = INT64_MAX;
    for (size_t i = named->len; i-- > 0;) {
        struct job *run = named->at[i];
        if (!is_whole_run(run, job))
            continue;
        if (is_earlier_alike(run, job) && alike.len < MAX_RUNS) {
            jobs_add(&alike, run);
            quickest_s = MIN_OF(quickest_s, run->elapsed_s);
        } else if ((run->cpus != job->cpus || run->gpus != job->gpus) && others.len < MAX_SERIES_RUNS) {
            jobs_add(&others, run);
        }
    }
    bool may_be_slow =
        job->state == STATE_RUNNING || (double)job->elapsed_s > SLOWER_FACTOR * (double)quickest_s;
    for (size_t i = 0; may_be_slow && alike.len >= MIN_RUNS && i < alike.len; i++)
        jobs_add(chosen, alike.at[i]);
    for (size_t i = 0; job->state == STATE_COMPLETED && others.len + 1 >= MIN_SIZES && i < others.len; i++)
        jobs_add(chosen, others.at[i]);
    VEC_FREE(&alike);
    VEC_FREE(&others);
}

static void judge_time(struct job *job, struct jobs *earlier)
{
    const double max_spread = 1.3;
    if (earlier->len < MIN_RUNS)
        return;
    const struct job *latest = earlier->at[0];
    double median_s = median_run_s(earlier);
    int64_t max_s = earlier->at[earlier->len - 1]->elapsed_s;
    if ((double)max_s > max_spread * (double)earlier->at[0]->elapsed_s || max_s > INT32_MAX)
        return;
    struct efficiency figures;
    struct strings names = {0};
    struct buf nodes = {0};
    efficiency_of(earlier->at[earlier->len / 2], &(struct context){0}, &figures);
    VEC_EACH (run, earlier)
        hostlist_expand(str_or((*run)->nodes, ""), &names);
    hostlist_fold(&names, &nodes);
    intern_set(&job->usual_nodes, nodes.data);
    job->usual.runs = (int16_t)earlier->len;
    job->usual.median_s = (int32_t)llround(median_s);
    job->usual.max_s = (int32_t)max_s;
    job->usual.cpu_pct = (int16_t)(figures.cpu_doubt ? 0 : fmin(figures.cpu_pct, 100));
    /* A file that changed after that run was submitted, and not after this one, changed between them. */
    job->usual.script_differs =
        run_script(job) && (run_script(latest) ? !str_eq(run_script(job), run_script(latest))
                                               : latest->script_changed && !job->script_changed);
    strings_free(&names);
    buf_free(&nodes);
}

static void judge_size(struct job *job, struct jobs *series)
{
    struct scaling scaling;
    struct buf ids = {0};
    jobs_add(series, job);
    scaling_of(series, &scaling);
    if (scaling.sizes.len >= MIN_SIZES) {
        job->usual.best_size = scaling.sizes.at[scaling.best].size;
        job->usual.by_gpus = scaling.by_gpus;
        VEC_EACH (size, &scaling.sizes)
            buf_join(&ids, " ", size->job->id);
        intern_set(&job->series_ids, ids.data);
    }
    buf_free(&ids);
    VEC_FREE(&scaling.sizes);
}

void usual_runs_judge(struct job *job, const struct jobs *chosen)
{
    struct jobs earlier = {0};
    struct jobs series = {0};
    char *arguments = run_arguments(job);
    char *key = same_script_key(job);
    VEC_EACH (run, chosen) {
        char *own = run_arguments(*run);
        char *own_key = same_script_key(*run);
        if (is_earlier_alike(*run, job) && key && str_eq(key, own_key))
            jobs_add(&earlier, *run);
        else if (!is_earlier_alike(*run, job) && arguments && own && run_script(*run) &&
                 same_input(*run, job))
            jobs_add(&series, *run);
        free(own);
        free(own_key);
    }
    judge_time(job, &earlier);
    if (series.len && run_script(job))
        judge_size(job, &series);
    free(arguments);
    free(key);
    VEC_FREE(&earlier);
    VEC_FREE(&series);
}
