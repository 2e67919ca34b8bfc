#include "analysis/work_set.h"

#include "judge/work/work.h"

const struct job *job_set_get(const struct job_set *set, size_t index)
{
    struct work_place place = job_set_view(set, index)->work;
    if (index >= set->store->len)
        return job_set_view(set, index);
    struct job *job = (struct job *)job_store_get(set->store, index);
    job->work = place;
    return job;
}

static struct work_place place_of(const struct job_set *set, size_t index)
{
    return set->places ? set->places[index] : job_set_view(set, index)->work;
}

void job_set_work_members(const struct job_set *set, size_t index, struct numbers *out)
{
    uint32_t id = place_of(set, index).id;
    const char *user = job_set_view(set, index)->user;
    for (uint32_t i = 0; id && i < set->place_count; i++)
        if (place_of(set, i).id == id && job_set_view(set, i)->user == user)
            VEC_PUSH(out, i);
}

void job_set_work_jobs(const struct job_set *set, size_t index, struct jobs *out)
{
    struct numbers members = {0};
    job_set_work_members(set, index, &members);
    VEC_EACH (member, &members)
        jobs_add(out, job_copy(job_set_get(set, *member)));
    VEC_FREE(&members);
}

void job_set_fold_work(const struct job_set *set, struct job_set_rows *rows)
{
    struct map seen = {0};
    struct strings keys = {0};
    size_t kept = 0;
    VEC_EACH (row, rows) {
        uint32_t id = place_of(set, *row).id;
        if (id && map_get(&seen, format_count(id).text))
            continue;
        if (id) {
            strings_add(&keys, format_count(id).text);
            map_put(&seen, keys.at[keys.len - 1], rows);
        }
        rows->at[kept++] = *row;
    }
    rows->len = kept;
    map_free(&seen);
    strings_free(&keys);
}

void work_regroup_jobs(const struct jobs *jobs, work_placer *place, void *context)
{
    struct work_place *places = work_find_among(jobs);
    for (size_t i = 0; i < jobs->len; i++)
        place(context, i, &places[i]);
    work_places_free(places, jobs->len);
}
