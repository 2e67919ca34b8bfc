#include "judge/groups/array_summary.h"

#include "model/task_list.h"
#include "util/buf.h"
#include "util/str.h"

#include <inttypes.h>

struct reading {
    double value;
    uint32_t job;
};

struct readings {
    VEC_OF(struct reading);
};

static int by_value(const void *a, const void *b)
{
    const struct reading *one = a;
    const struct reading *other = b;
    return one->value != other->value ? COMPARE(one->value, other->value) : COMPARE(one->job, other->job);
}

/* Far from the median by the tasks' own spread, and by enough to matter. */
static void find_outliers(const struct readings *sorted, enum task_figure measure, struct array_summary *out)
{
    static const double least_gap[] = {20, 100.0 * MIB, 30};
    size_t count = sorted->len;
    if (count < 4)
        return;
    double median = out->spreads[measure].median;
    double quartiles = sorted->at[(count - 1) * 3 / 4].value - sorted->at[(count + 2) / 4].value;
    double gap = fmax(fmax(3 * quartiles, median / 2), least_gap[measure]);
    for (size_t i = 0; i < MAX_OUTLIERS; i++) {
        /* A task that left its CPUs idle is the odd one; for memory and time it is the one that took most. */
        struct reading reading = sorted->at[measure == TASK_CPU ? i : count - 1 - i];
        if (fabs(reading.value - median) > gap && (reading.value < median) == (measure == TASK_CPU))
            VEC_PUSH(&out->outliers, ((struct outlier){measure, reading.job, reading.value}));
    }
}

static void spread_out(struct readings *readings, enum task_figure measure, struct array_summary *out)
{
    struct histogram *spread = &out->spreads[measure];
    if (!readings->len)
        return;
    VEC_SORT(readings, by_value);
    spread->count = readings->len;
    spread->least = readings->at[0].value;
    spread->median =
        (readings->at[(readings->len - 1) / 2].value + readings->at[readings->len / 2].value) / 2;
    spread->most = readings->at[readings->len - 1].value;
    spread->top = measure == TASK_CPU ? 100 : fmax(spread->most, SPREAD_BINS);
    VEC_EACH (reading, readings)
        spread->bins[(size_t)fmin(reading->value * SPREAD_BINS / spread->top, SPREAD_BINS - 1)]++;
    find_outliers(readings, measure, out);
}

static char *tasks_of(const struct job_set *set, const struct numbers *jobs)
{
    struct strings ids = {0};
    VEC_EACH (index, jobs)
        strings_add(&ids, job_store_view(set->store, *index)->id);
    char *text = task_list_of(&ids);
    strings_free(&ids);
    return text;
}

static char *cause_words(const struct job_facts *facts)
{
    struct finding finding = {0};
    if (facts->figures.out_of_memory)
        return xstrdup(_("out of memory"));
    if (facts->job->state == STATE_TIMEOUT)
        return xstrdup(_("hit time limit"));
    if (!judge_failed(facts))
        return xstrdup(facts->job->state == STATE_CANCELLED ? _("cancelled") : state_name(facts->job->state));
    explain_failed(facts, &finding);
    free(finding.message);
    return finding.brief;
}

static void add_failure(struct array_summary *out, const struct job_facts *facts, uint32_t index)
{
    const struct job *job = facts->job;
    enum job_state state = facts->figures.out_of_memory ? STATE_OUT_OF_MEMORY : job->state;
    bool by_code = state == STATE_FAILED;
    struct failure_group *cause = NULL;
    struct cause *found = cause_is_last_lines(facts_logged_cause(facts)) ? NULL : assess_cause(facts);
    VEC_EACH (known, &out->causes) {
        bool same_exit =
            known->state == state &&
            (!by_code || (known->exit_code == job->exit_code && known->exit_signal == job->exit_signal));
        if (found || known->known ? found && known->known && cause_same_group(found, known->known)
                                  : same_exit)
            cause = known;
    }
    if (cause)
        cause_free(found);
    if (!cause) {
        cause = VEC_ADD(&out->causes);
        *cause = (struct failure_group){
            .words = found ? xstrdup(found->group) : cause_words(facts), .known = found, .state = state};
        cause->exit_code = by_code ? job->exit_code : UNKNOWN;
        cause->exit_signal = by_code ? job->exit_signal : UNKNOWN;
    }
    VEC_PUSH(&cause->jobs, index);
    if (job->nodes)
        VEC_PUSH(&cause->nodes, ((struct node_failures){job->nodes, 1}));
}

static int by_count_then_node(const void *a, const void *b)
{
    const struct node_failures *one = a;
    const struct node_failures *other = b;
    return one->count != other->count ? COMPARE(other->count, one->count) : strcmp(one->node, other->node);
}

static void count_nodes(struct failure_group *cause)
{
    size_t kept = 0;
    VEC_SORT(&cause->nodes, by_count_then_node);
    VEC_EACH (failure, &cause->nodes) {
        if (kept && cause->nodes.at[kept - 1].node == failure->node)
            cause->nodes.at[kept - 1].count++;
        else
            cause->nodes.at[kept++] = *failure;
    }
    cause->nodes.len = kept;
    VEC_SORT(&cause->nodes, by_count_then_node);
}

static int commonest_first(const void *a, const void *b)
{
    const struct failure_group *one = a;
    const struct failure_group *other = b;
    return one->jobs.len != other->jobs.len ? COMPARE(other->jobs.len, one->jobs.len)
                                            : COMPARE(one->jobs.at[0], other->jobs.at[0]);
}

struct place {
    const char *nodes;
    bool failed;
};

struct places {
    VEC_OF(struct place);
};

static int by_nodes(const void *a, const void *b)
{
    return strcmp(((const struct place *)a)->nodes, ((const struct place *)b)->nodes);
}

/* A node that ran most of the jobs is bound to have most of the failures, so it must be far worse than the
 * rest. */
static void find_failing_node(struct places *places, struct array_summary *out)
{
    VEC_EACH (place, places)
        out->failed += place->failed;
    if (out->failed >= 3)
        VEC_SORT(places, by_nodes);
    for (size_t first = 0, end = 0; out->failed >= 3 && first < places->len; first = end) {
        size_t failed = 0;
        for (; end < places->len && places->at[end].nodes == places->at[first].nodes; end++)
            failed += places->at[end].failed;
        double here = (double)(end - first);
        /* The chance that so many of the failures would fall there if the node played no part. */
        double chance = pow(here / (double)places->len, (double)failed) *
                        pow((double)out->failed, (double)(out->failed - failed));
        if (failed * 5 >= out->failed * 4 && (double)failed >= here / 2 && chance < 0.07) {
            out->failing_node = places->at[first].nodes;
            out->failed_there = failed;
        }
    }
}

void array_summary_of(const struct job_set *set, const struct group *group, struct array_summary *out)
{
    *out = (struct array_summary){0};
    struct readings readings[TASK_COUNT] = {0};
    struct numbers redo = {0};
    struct places places = {0};
    for (uint32_t i = group->first; i != NO_JOB; i = set->members[i].next[group->kind]) {
        struct job_facts facts;
        job_set_facts(set, i, &facts);
        const struct efficiency *figures = &facts.figures;
        out->logs_unread += facts.job->files == FACT_SKIPPED;
        if (facts.job->nodes && (facts.ending == ENDING_FAILED || facts.ending == ENDING_DONE))
            VEC_PUSH(&places, ((struct place){facts.job->nodes, facts.ending == ENDING_FAILED}));
        if (ending_needs_redoing(facts.ending)) {
            add_failure(out, &facts, i);
            VEC_PUSH(&redo, i);
        }
        if ((figures->basis != BASIS_FINAL && figures->basis != BASIS_CUT_SHORT) || figures->stale)
            continue;
        const double values[] = {facts.verdicts[RULE_unreliable] && figures->cpu_doubt ? NAN
                                                                                       : figures->cpu_pct,
                                 (double)figures->mem_used_bytes, (double)facts.job->elapsed_s};
        for (size_t measure = 0; measure < TASK_COUNT; measure++)
            if (values[measure] >= 0)
                VEC_PUSH(&readings[measure], ((struct reading){values[measure], i}));
    }
    for (enum task_figure measure = 0; measure < TASK_COUNT; measure++) {
        spread_out(&readings[measure], measure, out);
        VEC_FREE(&readings[measure]);
    }
    VEC_EACH (cause, &out->causes) {
        cause->tasks = group->kind == GROUP_ARRAY ? tasks_of(set, &cause->jobs) : NULL;
        count_nodes(cause);
    }
    VEC_SORT(&out->causes, commonest_first);
    out->redo = group->kind == GROUP_ARRAY ? tasks_of(set, &redo) : NULL;
    VEC_FREE(&redo);
    find_failing_node(&places, out);
    VEC_FREE(&places);
}

void array_summary_free(struct array_summary *summary)
{
    VEC_EACH (cause, &summary->causes) {
        free(cause->words);
        cause_free(cause->known);
        free(cause->tasks);
        VEC_FREE(&cause->jobs);
        VEC_FREE(&cause->nodes);
    }
    VEC_FREE(&summary->causes);
    VEC_FREE(&summary->outliers);
    free(summary->redo);
    summary->redo = NULL;
}
