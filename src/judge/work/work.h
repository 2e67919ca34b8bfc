/* Finds the runs that belong together: retries, chains, pipelines and workflows. When in doubt, runs stay
 * apart. Pure. */
#ifndef SJTOP_JUDGE_WORK_WORK_H
#define SJTOP_JUDGE_WORK_WORK_H

#include "judge/findings/rules.h"

/* The job need only last until the next call, but its strings and shares must outlast work_find. */
typedef const struct job *run_getter(void *context, size_t index);

/* Returns a place for each of COUNT runs, for work_places_free. */
struct work_place *work_find(run_getter *get, void *context, size_t count);
struct work_place *work_find_among(const struct jobs *jobs);
void work_places_free(struct work_place *places, size_t count);

/* As ending_of, without the cost of its figures. */
enum ending work_ending_of(const struct job *job);
/* What JOB was told to wait for, or NULL. The caller frees it. */
char *work_dependency_of(const struct job *job);
/* The rule, process or call that a workflow's job runs, or NULL if it does not show. The caller frees it. */
char *work_rule_of(const struct job *job);

#endif
