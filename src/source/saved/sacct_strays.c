#include "source/saved/sacct_strays.h"

#include "source/saved/sacct_merge.h"
#include "util/units.h"

struct stray {
    struct job *job;
    size_t position;
    size_t home; /* the job in the job store, or SIZE_MAX */
};

void strays_add(struct strays *strays, struct job *job, size_t position)
{
    VEC_PUSH(strays, ((struct stray){job, position, SIZE_MAX}));
}

static int by_id(const void *a, const void *b)
{
    const struct stray *one = a;
    const struct stray *other = b;
    int order = strcmp(one->job->id, other->job->id);
    return order ? order : COMPARE(one->position, other->position);
}

/* Of several runs of a job, a step belongs to the last that came before it. */
static void find_homes(struct strays *strays, struct job_store *store)
{
    struct map first_by_id = {0};
    for (size_t i = strays->len; i-- > 0;)
        map_put(&first_by_id, strays->at[i].job->id, &strays->at[i]);
    for (size_t i = 0; i < store->len; i++) {
        const struct job *job = job_store_get(store, i);
        struct stray *stray = map_get(&first_by_id, job->id);
        for (; stray && stray < strays->at + strays->len && stray->job->id == job->id; stray++)
            if ((!stray->job->cluster || stray->job->cluster == job->cluster) &&
                (stray->home == SIZE_MAX || i < stray->position))
                stray->home = i;
    }
    map_free(&first_by_id);
}

static void take_steps(struct job *job, const struct job *from)
{
    steps_copy(&job->steps, &from->steps);
    job->tasks = MAX_OF(job->tasks, from->tasks);
    job->damaged |= from->damaged;
}

/* The batch step lasts as long as its job, and tells a little of it. */
static void make_up(struct job *job)
{
    const struct step *batch = steps_find(&job->steps, "batch");
    job->accounted = job->damaged = true;
    if (batch)
        job->elapsed_s = batch->elapsed_s;
}

size_t strays_attach(struct strays *strays, struct job_store *store)
{
    if (!strays->len)
        return 0;
    VEC_SORT(strays, by_id);
    find_homes(strays, store);
    size_t homeless = 0;
    for (size_t i = 0; i < strays->len;) {
        struct stray first = strays->at[i];
        struct job *job =
            first.home == SIZE_MAX ? strays->at[i++].job : job_copy(job_store_get(store, first.home));
        for (; i < strays->len && strays->at[i].home == first.home && strays->at[i].job->id == job->id; i++) {
            take_steps(job, strays->at[i].job);
            job_free(strays->at[i].job);
        }
        merge_steps(job);
        if (first.home != SIZE_MAX) {
            job_store_replace(store, first.home, job);
            continue;
        }
        make_up(job);
        job_store_add(store, job);
        homeless++;
    }
    VEC_FREE(strays);
    return homeless;
}
