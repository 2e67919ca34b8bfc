/* Joins the jobs of each run of Snakemake, Nextflow or Cromwell, and the job that drives it. */
#include "judge/work/graph.h"

#include "util/map.h"
#include "util/str.h"

/* A manager submits as soon as a job has ended, so after such a silence the jobs are another run's. */
enum { MAX_SILENCE_S = 10 * MINUTE, MAX_DRIVERS = 1000 };

struct manager_run {
    struct submitted_job *first, *driver;
    char *directory, *mark; /* either may be NULL */
    int64_t busy_until;
    struct map last_by_task;
};

struct driver {
    struct submitted_job *job;
    const char *directory;
    int64_t start;
    unsigned engines;
};

struct finder {
    struct work_graph *graph;
    VEC(struct driver) drivers;
    VEC(struct manager_run *) runs;
    struct map by_mark, by_directory;
    struct manager_run *latest[ENGINE_CROMWELL + 1];
    struct strings keys; /* of the maps */
};

static const char *directory_of(const struct job *job)
{
    return str_or(job->work_dir, job->detail ? job->detail->work_dir : NULL);
}

static char *folder_of(const struct job *job)
{
    const struct job_detail *detail = job->detail;
    const char *const paths[] = {detail ? detail->command : NULL, detail ? detail->std_out : NULL,
                                 detail ? detail->submit_line : NULL};
    char *folder = job->workflow_folder ? xstrdup(job->workflow_folder) : NULL;
    for (size_t i = 0; i < COUNT_OF(paths) && !folder; i++)
        folder = work_folder_in(paths[i]);
    return folder;
}

/* From Snakemake 8 all jobs of a run have its id for a name. */
static bool is_named_by_run(const struct job *job)
{
    return job_name_engine(job->name) == ENGINE_SNAKEMAKE && *job->name != 's';
}

char *work_rule_of(const struct job *job)
{
    char stem[STEM_SIZE];
    enum engine engine = job_name_stem(job->name, stem);
    if (!is_named_by_run(job))
        return engine
                   ? xstrdup(engine == ENGINE_CROMWELL ? stem
                                                       : stem + MIN_OF(strcspn(stem, ".-") + 1, strlen(stem)))
                   : NULL;
    char *folder = folder_of(job);
    const char *rule = strstr(str_or(folder, str_or(job->detail ? job->detail->comment : NULL, "")), "rule_");
    char *name = rule ? xstrndup(rule + strlen("rule_"), strcspn(rule + strlen("rule_"), "/")) : NULL;
    if (name && strstr(name, "_wildcards_"))
        *strstr(name, "_wildcards_") = '\0';
    free(folder);
    return name;
}

/* What only the jobs of its run have, or NULL. */
static char *mark_of(const struct job *job, enum engine engine)
{
    if (engine == ENGINE_CROMWELL || is_named_by_run(job))
        return xstrndup(job->name,
                        engine == ENGINE_CROMWELL ? strlen("cromwell_12345678") : strlen(job->name));
    char *folder = engine == ENGINE_SNAKEMAKE ? folder_of(job) : NULL;
    if (strstr(str_or(folder, ""), "/tmp."))
        return folder;
    free(folder);
    return NULL;
}

/* Nextflow gives each job a folder of its own, two below the run's. */
static char *run_directory_of(const struct job *job, enum engine engine)
{
    char *directory = directory_of(job) ? xstrdup(directory_of(job)) : NULL;
    char *task = directory && engine == ENGINE_NEXTFLOW ? strrchr(directory, '/') : NULL;
    if (task && task - directory >= 3 && task[-3] == '/')
        task[-3] = '\0';
    return directory;
}

/* What all tries of its task have in common, or NULL. */
static const char *task_of(struct finder *finder, const struct job *job, enum engine engine)
{
    if (engine != ENGINE_CROMWELL && !is_named_by_run(job))
        return job->name;
    const char *call = engine == ENGINE_CROMWELL ? strstr(str_or(directory_of(job), ""), "/call-") : NULL;
    char *task = call ? xstrdup(call) : engine == ENGINE_CROMWELL ? NULL : folder_of(job);
    if (!task)
        return NULL;
    if (call && strstr(task, "/attempt-"))
        *strstr(task, "/attempt-") = '\0';
    VEC_PUSH(&finder->keys, task);
    return task;
}

static void add_driver(struct finder *finder, struct submitted_job *submitted)
{
    static const char *const programs[] = {NULL, "nextflow", "snakemake", "cromwell"};
    const struct job *job = graph_job(finder->graph, submitted);
    struct driver driver = {submitted, directory_of(job), job->start,
                            1U << job_name_driven_engine(job->name)};
    for (enum engine engine = ENGINE_NEXTFLOW; engine <= ENGINE_CROMWELL; engine++)
        if (strcasestr(str_or(job_script_as_run(job), ""), programs[engine]) ||
            strcasestr(str_or(job->detail ? job->detail->submit_line : NULL, ""), programs[engine]))
            driver.engines |= 1U << engine;
    if (driver.engines > 1 && finder->drivers.len < MAX_DRIVERS)
        VEC_PUSH(&finder->drivers, driver);
}

/* The one job that can have submitted JOB, or NULL. Nextflow and Cromwell often work far from their driver.
 */
static struct submitted_job *driver_of(const struct finder *finder, const struct submitted_job *job,
                                       const char *directory)
{
    struct submitted_job *found[2] = {NULL, NULL};
    size_t counts[2] = {0, 0};
    VEC_EACH (driver, &finder->drivers) {
        if (graph_compare_owners(driver->job, job) || !(driver->engines & 1U << job->engine) ||
            job->submit < driver->start || job->submit > driver->job->end)
            continue;
        bool is_near = !directory || !driver->directory || str_starts(directory, driver->directory);
        found[is_near] = driver->job;
        counts[is_near]++;
    }
    if (counts[true])
        return counts[true] == 1 ? found[true] : NULL;
    return counts[false] == 1 && job->engine != ENGINE_SNAKEMAKE ? found[false] : NULL;
}

/* For a job that does not name its run. A task that comes again after it has succeeded is another run's. */
static bool may_join(const struct manager_run *run, const struct submitted_job *job,
                     const struct submitted_job *driver, const char *task)
{
    if (run->first->engine != job->engine || graph_compare_owners(run->first, job) || run->driver != driver)
        return false;
    const struct submitted_job *last = task ? map_get(&run->last_by_task, task) : NULL;
    return driver || (job->submit - MAX_SILENCE_S <= run->busy_until &&
                      !(last && last->completed && job->engine == ENGINE_SNAKEMAKE));
}

static struct manager_run *run_for(struct finder *finder, struct submitted_job *submitted, const char *task)
{
    const struct job *job = graph_job(finder->graph, submitted);
    char *mark = mark_of(job, submitted->engine);
    char *directory = run_directory_of(job, submitted->engine);
    struct manager_run *run = mark ? map_get(&finder->by_mark, mark) : NULL;
    run = run && !graph_compare_owners(run->first, submitted) ? run : NULL;
    struct submitted_job *driver = run ? NULL : driver_of(finder, submitted, directory);
    if (!run) {
        run = directory ? map_get(&finder->by_directory, directory) : finder->latest[submitted->engine];
        run = run && may_join(run, submitted, driver, task) && !(mark && run->mark) ? run : NULL;
    }
    if (!run) {
        run = xmalloc(sizeof *run);
        *run = (struct manager_run){.first = submitted, .driver = driver};
        VEC_PUSH(&finder->runs, run);
    }
    if (mark && !run->mark)
        map_put(&finder->by_mark, run->mark = xstrdup(mark), run);
    if (directory && !run->directory)
        map_put(&finder->by_directory, run->directory = xstrdup(directory), run);
    free(mark);
    free(directory);
    return finder->latest[submitted->engine] = run;
}

static void add_job(struct finder *finder, struct submitted_job *job)
{
    const char *task = task_of(finder, graph_job(finder->graph, job), job->engine);
    struct manager_run *run = run_for(finder, job, task);
    struct submitted_job *last = task ? map_get(&run->last_by_task, task) : NULL;
    run->busy_until = MAX_OF(run->busy_until, MAX_OF(job->end, job->submit));
    if (run->driver)
        run->driver->is_driver = true;
    if (run->driver || run->first != job)
        graph_join(run->driver ? run->driver : run->first, job, WORK_WORKFLOW);
    /* Cromwell's script ends well whatever its task did, so only the next try shows that one failed. */
    bool hides_failure = job->engine == ENGINE_CROMWELL;
    if (last && (last->failed || hides_failure) && last->end <= job->submit && last < job)
        graph_join_tries(last, job);
    /* Nextflow's tasks may share a name, so one that has failed keeps its claim to the next. */
    if (task && (last ? !last->failed || last->next_try : job->failed || job->engine != ENGINE_NEXTFLOW))
        map_put(&run->last_by_task, task, job);
}

void join_workflows(struct work_graph *graph)
{
    struct finder finder = {.graph = graph};
    struct submitted_jobs jobs = {0};
    VEC_EACH (job, &graph->jobs)
        if (job->engine)
            VEC_PUSH(&jobs, job);
    for (size_t i = jobs.len ? graph->jobs.len : 0; i-- > 0;)
        if (graph->jobs.at[i].may_drive && graph->jobs.at[i].started && !graph->jobs.at[i].engine)
            add_driver(&finder, &graph->jobs.at[i]);
    VEC_SORT(&jobs, graph_by_submission);
    VEC_EACH (job, &jobs)
        add_job(&finder, *job);
    VEC_EACH (run, &finder.runs) {
        map_free(&(*run)->last_by_task);
        free((*run)->directory);
        free((*run)->mark);
        free(*run);
    }
    map_free(&finder.by_mark);
    map_free(&finder.by_directory);
    strings_free(&finder.keys);
    VEC_FREE(&finder.runs);
    VEC_FREE(&finder.drivers);
    VEC_FREE(&jobs);
}
