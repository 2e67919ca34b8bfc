#include "analysis/array_results.h"

#include "judge/compare/same_input.h"
#include "script/secrets/secrets.h"
#include "script/task_values.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

enum { MAX_PARAMETERS = 6, MAX_COMPARED = 64 };

static const struct metrics *metrics_of(const struct job *job)
{
    return job->log && !job->ran_again && job->key.kind == ID_TASK ? job->log->metrics : NULL;
}

static int by_order(const void *a, const void *b)
{
    const struct task_result *one = a;
    const struct task_result *other = b;
    int order = COMPARE(!!isnan(one->order), !!isnan(other->order));
    order = order ? order : COMPARE(one->order, other->order);
    order = order ? order : COMPARE(other->diverged, one->diverged);
    return order ? order : COMPARE(one->job->key.index, other->job->key.index);
}

void array_results_of(const struct jobs *tasks, const char *name, struct array_results *out)
{
    *out = (struct array_results){0};
    VEC_EACH (job, tasks) {
        const struct metrics *metrics = metrics_of(*job);
        if (metrics && metrics->shown && metric_is_notable(metrics->at) &&
            (!out->names || metrics->at->rank > out->names->at->rank))
            out->names = metrics;
        out->is_open |= job_phase(*job) != PHASE_ENDED;
    }
    if (!out->names)
        return;
    const struct metric *kind = metrics_find(out->names, name);
    kind = kind ? kind : out->names->at;
    out->name = kind->name;
    size_t found = 0;
    for (size_t i = 0; i < tasks->len; i++) {
        const struct job *job = tasks->at[i];
        if (job_phase(job) == PHASE_WAITING || job->ran_again)
            continue;
        struct task_result task = {job, i, metrics_find(metrics_of(job), kind->name), NAN,
                                   metrics_diverged(metrics_of(job))};
        if (task.metric && isfinite(task.metric->last.value) && !task.diverged)
            task.order = kind->direction > 0 ? -task.metric->last.value : task.metric->last.value;
        found += task.metric != NULL;
        VEC_PUSH(out, task);
    }
    if (found < 2 && kind == out->names->at)
        VEC_FREE(out);
    VEC_SORT(out, by_order);
    out->best = out->len && kind->direction && !isnan(out->at->order) ? out->at : NULL;
}

/* Whether another task's log gives ITEM's name another value. */
static bool differs(const struct array_results *results, const char *item)
{
    char *name = xasprintf(" %.*s=", (int)strcspn(item, "="), item);
    size_t len = strlen(item);
    bool found = false;
    for (size_t i = 0; i < results->len && !found; i += 1 + results->len / MAX_COMPARED) {
        const struct metrics *metrics = metrics_of(results->at[i].job);
        const char *other = metrics && metrics->parameters ? strstr(metrics->parameters, name) : NULL;
        found = other && (strncmp(other + 1, item, len) != 0 || !strchr(" ", other[1 + len]));
    }
    free(name);
    return found;
}

char *array_results_parameters(const struct array_results *results, const struct task_result *task)
{
    const struct metrics *metrics = metrics_of(task->job);
    struct strings items = {0};
    struct buf out = {0};
    size_t count = 0;
    strings_split(&items, str_or(metrics ? metrics->parameters : NULL, ""), " ");
    VEC_EACH (item, &items)
        if (count < MAX_PARAMETERS && differs(results, *item) && ++count)
            buf_join(&out, " ", *item);
    strings_free(&items);
    /* A script that was edited since tells nothing of this run. */
    const struct job *job = task->job;
    const char *script = run_script(job);
    if (!count && script) {
        char *values = script_task_values(script, job->key.index);
        buf_puts(&out, str_trim(values));
        free(values);
        secrets_mask(secrets_shared(), out.data);
    }
    return buf_take(&out);
}

void array_results_free(struct array_results *results)
{
    VEC_FREE(results);
}
