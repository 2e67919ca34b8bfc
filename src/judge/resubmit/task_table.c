#include "judge/resubmit/task_table.h"

#include "model/task_list.h"
#include "util/i18n.h"
#include "util/str.h"

enum { MAX_INDEX = 4000000 }; /* Slurm's own */

struct indexes {
    VEC_OF(uint32_t);
};

static bool in_array(const struct job *job)
{
    return job->key.kind == ID_TASK || job->key.kind == ID_RANGE;
}

static void list_range(const char *id, struct indexes *indexes)
{
    struct strings ids = {0};
    struct job_id key;
    if (job_id_count(id) <= MAX_INDEX + 1)
        job_id_tasks(id, &ids);
    VEC_EACH (each, &ids)
        if (job_id_parse(*each, &key) && key.index <= MAX_INDEX)
            VEC_PUSH(indexes, key.index);
    strings_free(&ids);
}

static struct indexes indexes_of(const struct job *job)
{
    struct indexes indexes = {0};
    if (job->key.kind == ID_RANGE)
        list_range(job->id, &indexes);
    else if (job->key.index <= MAX_INDEX)
        VEC_PUSH(&indexes, job->key.kind == ID_TASK ? job->key.index : 0);
    return indexes;
}

static struct task *task_at(struct task_table *table, uint32_t index)
{
    while (table->len <= index)
        VEC_ADD(table);
    return &table->at[index];
}

void task_table_add_run(struct task_table *table, const struct job *run, bool remembered)
{
    struct indexes indexes = indexes_of(run);
    table->is_array |= in_array(run);
    table->base = run->key.base;
    VEC_EACH (index, &indexes) {
        struct task *task = task_at(table, *index);
        /* A heterogeneous job has succeeded only if every component has. */
        if (run->key.kind != ID_HET || !run->key.index || run->state != STATE_COMPLETED)
            task->run = run;
        task->remembered = remembered;
    }
    VEC_FREE(&indexes);
}

void task_table_add_copy(struct task_table *table, const struct job *copy)
{
    bool over = state_is_over(copy->state) || copy->ran_again || copy->state == STATE_REQUEUED;
    if (in_array(copy) != table->is_array)
        return;
    struct indexes indexes = indexes_of(copy);
    VEC_EACH (index, &indexes) {
        struct task *task = task_at(table, *index);
        bool later = !task->run || copy->submit > task->run->submit || copy->key.base > table->base;
        if (!over || (copy->state == STATE_COMPLETED && later))
            task->copy = copy;
        if (copy->nodes && (!task->last_copy || copy->start > task->last_copy->start))
            task->last_copy = copy;
    }
    VEC_FREE(&indexes);
}

void task_table_mark_hidden_failure(struct task_table *table, const struct job *run)
{
    task_at(table, run->key.kind == ID_TASK ? MIN_OF(run->key.index, MAX_INDEX) : 0)->hides_failure = true;
}

void task_table_mark_reruns(struct task_table *table, const char *list)
{
    struct indexes indexes = {0};
    char *id = xasprintf("1_[%s]", table->is_array && list ? list : "0");
    list_range(id, &indexes);
    VEC_EACH (index, &indexes)
        task_at(table, *index)->reruns = true;
    VEC_FREE(&indexes);
    free(id);
}

char *task_table_list(const struct task_table *table)
{
    struct strings ids = {0};
    for (size_t i = 0; i < table->len; i++)
        if (table->at[i].run)
            strings_addf(&ids, "%u_%zu", table->base, i);
    char *list = task_list_of(&ids);
    strings_free(&ids);
    return list;
}

char *task_table_refusal(const struct task_table *table, bool allows_completed, bool allows_copies)
{
    VEC_EACH (task, table) {
        const struct job *run = task->reruns ? task->run : NULL;
        const struct job *copy = task->reruns && !allows_copies ? task->copy : NULL;
        if (run && job_phase(run) != PHASE_ENDED && !allows_copies)
            return xasprintf(_("Job %s has not ended, so there is nothing to submit again."), run->id);
        if (run && run->state == STATE_COMPLETED && !task->hides_failure && !allows_completed)
            return xasprintf(_("Job %s has completed. To run it once more, use sjtop resubmit with --again."),
                             run->id);
        if (copy)
            return xasprintf(
                copy->state == STATE_COMPLETED
                    ? _("Job %s has since completed the same work. To run it once more, use sjtop "
                        "resubmit with --again.")
                    : _("Job %s, which does the same work, is already in the queue. For one more "
                        "copy, use sjtop resubmit with --again."),
                copy->id);
    }
    return NULL;
}
