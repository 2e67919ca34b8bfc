/* A job's dependencies, as given to sbatch or shown by squeue, rewritten for a job that is submitted again.
 * Every result is the caller's to free. */
#ifndef SJTOP_JUDGE_RESUBMIT_DEPENDENCIES_H
#define SJTOP_JUDGE_RESUBMIT_DEPENDENCIES_H

#include "judge/resubmit/task_table.h"
#include "util/buf.h"

/* Appends what a condition's job should become, or nothing to drop it. REST follows its number: _4, +60. */
typedef void rewriter(void *context, const char *type, uint32_t id, const char *rest, struct buf *out);
char *dependencies_rewrite(const char *list, rewriter *each, void *context);

/* Adds the numbers of the jobs that LIST names. */
void dependencies_ids(const char *list, struct strings *ids);
/* LIST without the jobs that are not among KNOWN, whose numbers go to DROPPED. */
char *dependencies_keep_known(const char *list, const struct jobs *known, struct strings *dropped);

enum repointing { REPOINT_NEEDLESS, REPOINT_POSSIBLE, REPOINT_IMPOSSIBLE };

/* Where LIST waits for the job of TASKS to succeed, *OUT waits for the same work: the job FRESH for the tasks
 * that it runs again, and each of the others as before. QUEUE holds the jobs that the controller has. */
enum repointing dependencies_repoint(const char *list, const struct task_table *tasks,
                                     const struct jobs *queue, const char *fresh, char **out);

#endif
