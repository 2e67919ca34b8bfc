/* The pieces of work among a job set's jobs. */
#include "judge/groups/job_set.h"

#include "judge/work/work.h"

/* The job store's job is its own scratch copy, and a relative is its owner's to keep up to date. */
static const struct job *with_place(const struct job_set *set, size_t index, const struct job *job)
{
    struct work_place *work = &((struct job *)job)->work;
    if (set->places && index < set->store->len)
        *work = set->places[index];
    else if (set->places)
        work_place_set(work, &set->places[index]);
    return job;
}

const struct job *job_set_view(const struct job_set *set, size_t index)
{
    size_t stored = set->store->len;
    return with_place(
        set, index, index < stored ? job_store_view(set->store, index) : set->relatives->at[index - stored]);
}

static const struct job *get_run(void *set, size_t index)
{
    return job_set_view(set, index);
}

void job_set_find_work(struct job_set *set, const struct job_choice *choice)
{
    set->relatives = choice->relatives;
    set->place_count = set->store->len + (choice->relatives ? choice->relatives->len : 0);
    set->places = choice->knows_work ? NULL : work_find(get_run, set, set->place_count);
}
