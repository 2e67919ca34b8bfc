#include "judge/resubmit/dependencies.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <stdlib.h>

static void rewrite_condition(char *condition, rewriter *each, void *context, struct buf *out)
{
    condition[strcspn(condition, "(")] = '\0'; /* squeue adds (failed) or (unfulfilled) */
    bool bare = *condition >= '0' && *condition <= '9';
    const char *type = bare ? "afterany" : strsep(&condition, ":");
    struct buf jobs = {0};
    if (!condition)
        buf_puts(out, type);
    while (condition) {
        char *rest;
        uint32_t id = (uint32_t)strtoul(strsep(&condition, ":"), &rest, 10);
        each(context, type, id, str_starts(rest, "_*") ? rest + 2 : rest, &jobs);
    }
    if (jobs.len)
        buf_printf(out, "%s%s", type, jobs.data);
    buf_free(&jobs);
}

char *dependencies_rewrite(const char *list, rewriter *each, void *context)
{
    struct strings conditions = {0};
    struct buf out = {0};
    strings_split(&conditions, str_or(list, ""), ",?");
    VEC_EACH (condition, &conditions) {
        struct buf one = {0};
        rewrite_condition(*condition, each, context, &one);
        if (one.len)
            buf_join(&out, strchr(list, '?') ? "?" : ",", one.data);
        buf_free(&one);
    }
    strings_free(&conditions);
    return buf_take(&out);
}

struct keeping {
    const struct jobs *known;
    struct strings *dropped;
};

static bool is_among(const struct jobs *jobs, uint32_t id)
{
    VEC_EACH (job, jobs)
        if ((*job)->key.base == id || (*job)->raw_id == id)
            return true;
    return false;
}

static void keep_if_known(void *context, const char *type, uint32_t id, const char *rest, struct buf *out)
{
    (void)type;
    const struct keeping *keeping = context;
    if (is_among(keeping->known, id))
        buf_printf(out, ":%u%s", id, rest);
    else
        strings_add(keeping->dropped, format_count(id).text);
}

char *dependencies_keep_known(const char *list, const struct jobs *known, struct strings *dropped)
{
    return dependencies_rewrite(list, keep_if_known, &(struct keeping){known, dropped});
}

void dependencies_ids(const char *list, struct strings *ids)
{
    free(dependencies_keep_known(list, &(struct jobs){0}, ids));
}

struct pointing {
    const struct task_table *tasks;
    const struct jobs *queue;
    const char *fresh;
    bool names_forgotten; /* a job that the controller no longer has, and that may have failed */
    bool found, has_several, impossible;
};

/* For a condition on the whole array: the tasks that the new job leaves out must still succeed. */
static void add_other_tasks(struct pointing *pointing, struct buf *out)
{
    enum { MAX_NAMED = 2000 }; /* one argument of a program holds 128 KiB */
    const struct task_table *tasks = pointing->tasks;
    size_t named = 0;
    for (size_t i = 0; i < tasks->len && !pointing->impossible; i++) {
        const struct task *task = &tasks->at[i];
        const struct job *run = task->copy ? task->copy : task->run;
        if (!task->run || task->reruns || task->run->state == STATE_COMPLETED ||
            run->state == STATE_COMPLETED)
            continue;
        pointing->impossible |= (!task->copy && !task->remembered) || ++named > MAX_NAMED;
        pointing->has_several = true;
        buf_printf(out, ":%u_%zu", run->key.base, i);
    }
}

/* The task that ID and REST name, by its index or by its own number; NULL for none. */
static const struct task *find_task(const struct task_table *tasks, uint32_t id, const char *rest)
{
    size_t index = *rest == '_' ? strtoul(rest + 1, NULL, 10) : SIZE_MAX;
    if (id == tasks->base)
        return index < tasks->len ? &tasks->at[index] : NULL;
    VEC_EACH (task, tasks)
        if (task->run && task->run->key.kind == ID_TASK && task->run->raw_id == id)
            return task;
    return NULL;
}

/* Whether job ID is a copy whose every task has succeeded. */
static bool is_finished_copy(const struct task_table *tasks, uint32_t id)
{
    bool found = false;
    VEC_EACH (task, tasks) {
        if (!task->last_copy || task->last_copy->key.base != id)
            continue;
        if (task->last_copy->state != STATE_COMPLETED)
            return false;
        found = true;
    }
    return found;
}

static void keep(struct pointing *pointing, const char *type, uint32_t id, const char *rest, struct buf *out)
{
    const struct task *task = find_task(pointing->tasks, id, rest);
    bool known = is_among(pointing->queue, id) && (!task || task->remembered);
    if (!known && str_eq(type, "afterok") && is_finished_copy(pointing->tasks, id))
        return;
    pointing->names_forgotten |= !known && str_listed("afterok afternotok aftercorr", type);
    buf_printf(out, ":%u%s", id, rest);
}

static void point(void *context, const char *type, uint32_t id, const char *rest, struct buf *out)
{
    struct pointing *pointing = context;
    const struct task_table *tasks = pointing->tasks;
    const struct task *task = str_eq(type, "afterok") ? find_task(tasks, id, rest) : NULL;
    if (task && task->reruns) {
        buf_printf(out, ":%s_%zu", pointing->fresh, (size_t)(task - tasks->at));
    } else if (str_eq(type, "afterok") && id == tasks->base && *rest != '_') {
        buf_printf(out, ":%s%s", pointing->fresh, rest);
        add_other_tasks(pointing, out);
    } else {
        keep(pointing, type, id, rest, out);
        return;
    }
    pointing->found = true;
}

enum repointing dependencies_repoint(const char *list, const struct task_table *tasks,
                                     const struct jobs *queue, const char *fresh, char **out)
{
    struct pointing pointing = {.tasks = tasks, .queue = queue, .fresh = fresh};
    *out = dependencies_rewrite(list, point, &pointing);
    if (!pointing.found)
        return REPOINT_NEEDLESS;
    /* A list is all "and" or all "or". Given anew, it may have Slurm take a forgotten job for a success. */
    bool impossible =
        pointing.impossible || (pointing.has_several && strchr(list, '?')) || pointing.names_forgotten;
    return impossible ? REPOINT_IMPOSSIBLE : REPOINT_POSSIBLE;
}
