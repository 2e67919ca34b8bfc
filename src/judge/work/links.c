/* Joins jobs by their dependencies, and the runs of one script that follow each other. */
#include "judge/work/graph.h"

#include "judge/resubmit/dependencies.h"
#include "script/directives.h"
#include "script/same_script.h"
#include "util/map.h"
#include "util/str.h"

/* A weekend, between a failure and the next try. */
enum { MAX_PAUSE_S = 3 * DAY };

static char *given_dependency(const struct job *job)
{
    const char *text = job->detail ? job->detail->submit_line : NULL;
    const char *script = job_script_as_run(job);
    struct submit_line line = {0};
    struct directives directives = {0};
    if (text && (strstr(text, " -d") || strstr(text, " --dep")))
        submit_line_read(&line, text);
    if (script && strstr(script, "singleton"))
        directives_read(&directives, script, UNKNOWN);
    const struct directive *given = directives_find(&line.options, "dependency");
    const char *list = given ? given->value : directives_value(&directives, "dependency");
    char *copy = str_empty(list) ? NULL : xstrdup(list);
    submit_line_free(&line);
    directives_free(&directives);
    return copy;
}

char *work_dependency_of(const struct job *job)
{
    char *given = given_dependency(job);
    const char *seen = str_or(job->archived ? job->archived->dependency : NULL, job->dependency);
    return given || !seen ? given : xstrdup(seen);
}

/* Its script, directory and arguments, or NULL where they do not show. */
static const char *submitted_key(const struct work_graph *graph, struct submitted_job *job)
{
    if (!job->has_key)
        job->key = same_script_key(graph_job(graph, job));
    job->has_key = true;
    return job->key;
}

static bool is_in_workflow(struct submitted_job *job)
{
    return job->engine || graph_root(job)->kind == WORK_WORKFLOW;
}

/* The job with that number that JOB can have meant, or NULL. */
static struct submitted_job *find_named(const struct work_graph *graph, const struct submitted_job *job,
                                        int64_t base)
{
    size_t low = 0;
    for (size_t high = graph->jobs.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = graph_compare_owners(&graph->jobs.at[middle], job);
        if (order < 0 || (!order && graph->jobs.at[middle].base < base))
            low = middle + 1;
        else
            high = middle;
    }
    struct submitted_job *found = NULL;
    for (struct submitted_job *each = graph->jobs.at + low;
         each < graph->jobs.at + graph->jobs.len && each->base == base && !graph_compare_owners(each, job);
         each++)
        if (each != job && each->submit <= job->end && each->end >= job->submit - 10 * MAX_PAUSE_S)
            found = each;
    return found && !is_in_workflow(found) ? found : NULL;
}

static bool submits_itself(const struct job *job)
{
    const char *script = job_script_as_run(job);
    const char *own = str_base_name(str_or(job->script_path, "$0"));
    for (const char *at = script; at && (at = strstr(at, "sbatch ")); at++) {
        const char *start = at;
        while (start > script && start[-1] != '\n' && start[-1] != '#')
            start--;
        char *call = xstrndup(at, strcspn(at, "\n"));
        bool found =
            (start == script || start[-1] != '#') &&
            (strstr(call, own) || strstr(call, "$0") || strstr(call, "${0") || strstr(call, "BASH_SOURCE"));
        free(call);
        if (found)
            return true;
    }
    return false;
}

static bool was_submitted_by(const struct work_graph *graph, const struct submitted_job *later,
                             const struct submitted_job *earlier)
{
    const struct job *job = graph_job(graph, earlier);
    return earlier->started && later->submit >= job->start && later->submit <= earlier->end &&
           submits_itself(job);
}

/* Whether LATER, which waits for EARLIER, runs the same. Until its submit line is in, its name must tell. */
static bool runs_the_same(const struct work_graph *graph, struct submitted_job *earlier,
                          struct submitted_job *later)
{
    if (earlier->name != later->name || earlier->is_array || later->is_array)
        return false;
    if (was_submitted_by(graph, later, earlier))
        return earlier->submits_itself = later->submits_itself = true;
    if (submitted_key(graph, earlier) && submitted_key(graph, later))
        return str_eq(earlier->key, later->key);
    const char *script = job_script_as_run(graph_job(graph, earlier));
    const struct job *job = graph_job(graph, later);
    if (script && job_script_as_run(job))
        return str_eq(script, job_script_as_run(job));
    return job_has_own_name(job);
}

/* Links only ever point to later jobs, so that no chain is a ring. */
static bool link_up(struct submitted_job *earlier, struct submitted_job *later)
{
    if (earlier->next_link || later->resumes || earlier >= later)
        return earlier->next_link == later;
    earlier->next_link = later;
    later->resumes = true;
    graph_join(earlier, later, WORK_CHAIN);
    return true;
}

static void join_awaited(const struct work_graph *graph, struct submitted_job *job, const char *list)
{
    struct strings ids = {0};
    dependencies_ids(list, &ids);
    job->is_singleton |= strstr(list, "singleton") != NULL;
    job->needs_success |= strstr(list, "afterok") != NULL;
    VEC_EACH (id, &ids) {
        struct submitted_job *awaited = find_named(graph, job, parse_count(*id));
        job->waits_for_unseen |= !awaited;
        if (awaited &&
            (strstr(list, "after:") || !runs_the_same(graph, awaited, job) || !link_up(awaited, job)))
            graph_join(awaited, job, WORK_PIPELINE);
    }
    strings_free(&ids);
}

/* "sbatch $0" submits slurmd's copy of the script, whose folder has the number of the job that ran it. */
static int64_t spooled_by(const struct job *job)
{
    const char *line = job->detail ? job->detail->submit_line : NULL;
    const char *end = line ? strstr(line, "/slurm_script") : NULL;
    const char *folder = end ? memrchr(line, '/', (size_t)(end - line)) : NULL;
    return folder && str_starts(folder, "/job") ? strtoll(folder + strlen("/job"), NULL, 10) : 0;
}

static void join_named(const struct work_graph *graph, struct submitted_job *job)
{
    const struct job *record = graph_job(graph, job);
    char *given = work_dependency_of(record);
    const char *current = record->dependency;
    int64_t retried =
        record->archived && record->archived->retry_of ? parse_count(record->archived->retry_of) : 0;
    int64_t spooler = spooled_by(record);
    struct submitted_job *earlier = spooler > 0 ? find_named(graph, job, spooler) : NULL;
    if (earlier && link_up(earlier, job))
        earlier->submits_itself = job->submits_itself = true;
    if (given)
        join_awaited(graph, job, given);
    if (current)
        join_awaited(graph, job, current);
    free(given);
    earlier = retried > 0 ? find_named(graph, job, retried) : NULL;
    while (earlier && earlier->next_try)
        earlier = earlier->next_try;
    bool is_redone = earlier && (earlier->failed || !earlier->completed || given);
    if (is_redone && earlier < job && (earlier->end <= job->submit || earlier->is_array))
        graph_join_tries(earlier, job);
    if (job->requeues)
        graph_join(job, job, WORK_CHAIN);
}

/* Runs of one script that are in the queue together may differ in what no record shows, their environment. */
static void join_same_script(const struct work_graph *graph, struct submitted_job *const *jobs, size_t count)
{
    struct map last_by_key = {0};
    struct submitted_job **before = xcalloc(count, sizeof(void *));
    struct map busiest_by_key = {0};
    for (size_t i = 0; i < count; i++) {
        struct submitted_job *job = jobs[i];
        if (!submitted_key(graph, job))
            continue;
        struct submitted_job *last = before[i] = map_get(&last_by_key, job->key);
        struct submitted_job *busiest = map_get(&busiest_by_key, job->key);
        map_put(&last_by_key, job->key, job);
        if (!busiest || job->end > busiest->end)
            map_put(&busiest_by_key, job->key, job);
        if (busiest && busiest->end > job->submit)
            busiest->is_crowded = job->is_crowded = true;
        if (!last || last->end < job->submit || job->is_array)
            continue;
        if (was_submitted_by(graph, job, last) && link_up(last, job))
            last->submits_itself = job->submits_itself = true;
        else if (job->is_singleton)
            link_up(last, job);
    }
    for (size_t i = 0; i < count; i++) {
        struct submitted_job *last = before[i];
        if (last && (last->failed || (last->is_retry && !last->completed)) && !last->next_try &&
            !last->next_link && !jobs[i]->is_retry && !last->is_crowded && !jobs[i]->is_crowded &&
            last < jobs[i] && jobs[i]->submit - last->end <= MAX_PAUSE_S)
            graph_join_tries(last, jobs[i]);
    }
    free((void *)before);
    map_free(&last_by_key);
    map_free(&busiest_by_key);
}

static int by_name(const void *a, const void *b)
{
    const struct submitted_job *one = *(struct submitted_job *const *)a;
    const struct submitted_job *other = *(struct submitted_job *const *)b;
    return one->name != other->name ? COMPARE((uintptr_t)one->name, (uintptr_t)other->name)
                                    : graph_by_submission(a, b);
}

/* Reading submit lines is the dear part, and most names have no need of it. */
static bool may_follow_each_other(const struct work_graph *graph, struct submitted_job *const *jobs,
                                  size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (jobs[i]->is_singleton || (jobs[i]->failed && jobs[i]->end <= jobs[count - 1]->submit) ||
            (i && jobs[i]->submit > jobs[i - 1]->submit && was_submitted_by(graph, jobs[i], jobs[i - 1])))
            return true;
    return count > 1 && submits_itself(graph_job(graph, jobs[0]));
}

void join_links(struct work_graph *graph)
{
    struct submitted_jobs jobs = {0};
    VEC_EACH (job, &graph->jobs) {
        if (is_in_workflow(job))
            continue;
        join_named(graph, job);
        VEC_PUSH(&jobs, job);
    }
    VEC_SORT(&jobs, by_name);
    for (size_t first = 0, end = 0; first < jobs.len; first = end) {
        while (end < jobs.len && jobs.at[end]->name == jobs.at[first]->name &&
               !graph_compare_owners(jobs.at[end], jobs.at[first]))
            end++;
        if (end - first > 1 && may_follow_each_other(graph, jobs.at + first, end - first))
            join_same_script(graph, jobs.at + first, end - first);
    }
    VEC_FREE(&jobs);
}
