#include "source/slurm/named_runs.h"

#include "model/task_list.h"
#include "util/intern.h"
#include "util/str.h"

char *named_runs_first_absent(const struct jobs *jobs, const char *ids)
{
    struct strings list = {0};
    strings_split(&list, ids, ",");
    char *absent = NULL;
    VEC_EACH (id, &list) {
        bool found = false;
        for (size_t i = 0; i < jobs->len && !found; i++)
            found = job_answers_to(jobs->at[i], *id);
        if (!found && !absent)
            absent = xstrdup(*id);
    }
    strings_free(&list);
    return absent;
}

/* Whether two records that answer to one id come from the same sbatch. A stub has neither its name nor its
 * array yet. */
static bool came_together(const struct job *job, const struct job *newest)
{
    if (job->user != newest->user || job_is_stub(job) || job_is_stub(newest))
        return job->user == newest->user;
    bool same_kind = (job->key.kind == ID_PLAIN) == (newest->key.kind == ID_PLAIN);
    return job->key.base == newest->key.base && same_kind &&
           (job->id != newest->id || job->name == newest->name);
}

static void drop_older_uses(struct jobs *jobs, const char *id)
{
    const struct job *newest = NULL;
    int64_t latest = INT64_MIN;
    VEC_EACH (job, jobs) {
        if ((*job)->submit >= latest && job_answers_to(*job, id)) {
            latest = (*job)->submit;
            newest = *job;
        }
    }
    if (!newest)
        return;
    size_t kept = 0;
    VEC_EACH (each, jobs) {
        struct job *job = *each;
        if (job->cluster == newest->cluster && job_answers_to(job, id) && !came_together(job, newest))
            job_free(job);
        else
            jobs->at[kept++] = job;
    }
    jobs->len = kept;
}

void named_runs_drop_reused(struct jobs *jobs, const char *ids)
{
    struct strings list = {0};
    job_id_list_split(ids, &list);
    VEC_EACH (id, &list)
        drop_older_uses(jobs, *id);
    strings_free(&list);
}

void named_runs_narrow_range(struct job *job, const char *ids)
{
    struct strings asked = {0};
    struct strings tasks = {0};
    struct strings kept = {0};
    job_id_list_split(ids, &asked);
    job_id_tasks(job->id, &tasks);
    VEC_EACH (task, &tasks) {
        bool wanted = false;
        VEC_EACH (id, &asked)
            wanted |= job_id_selects(*id, *task);
        if (wanted)
            strings_add(&kept, *task);
    }
    char *list = kept.len < tasks.len ? task_list_of(&kept) : NULL;
    if (list) {
        char *id = xasprintf("%u_[%s]", job->key.base, list);
        intern_set(&job->id, id);
        job_id_parse(id, &job->key);
        free(id);
    }
    free(list);
    strings_free(&asked);
    strings_free(&tasks);
    strings_free(&kept);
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

void named_runs_keep_latest(struct jobs *jobs)
{
    size_t kept = 0;
    VEC_EACH (job, jobs) {
        if (kept && jobs->at[kept - 1]->id == (*job)->id)
            job_free(jobs->at[--kept]);
        jobs->at[kept++] = *job;
    }
    jobs->len = kept;
    VEC_SORT(jobs, running_first);
}
