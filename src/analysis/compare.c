#include "analysis/compare.h"

void compare_prepare(struct analysis *analysis)
{
    site_watch_start(&analysis->site, analysis->source, SITE_FOR_FINDINGS, NULL);
}

bool compare_add(struct comparison *comparison, const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->asked_len; i++) {
        if (!analysis->set.members[i].chosen)
            continue;
        struct job_facts facts;
        job_set_facts(&analysis->set, i, &facts);
        if (facts.job->ran_again)
            continue;
        if (comparison->runs.len >= MAX_COMPARED_RUNS)
            return false;
        comparison_add(comparison, &facts, analysis->source->site);
    }
    return true;
}

void compare_finish(struct comparison *comparison, const char *ids)
{
    struct strings wanted = {0};
    size_t placed = 0;
    if (ids)
        job_id_list_split(ids, &wanted);
    VEC_EACH (id, &wanted) {
        for (size_t i = placed; i < comparison->runs.len; i++) {
            struct compared_run run = comparison->runs.at[i];
            if (!job_answers_to(run.job, *id))
                continue;
            memmove(&comparison->runs.at[placed + 1], &comparison->runs.at[placed],
                    (i - placed) * sizeof run);
            comparison->runs.at[placed++] = run;
        }
    }
    strings_free(&wanted);
    comparison_judge(comparison);
}
