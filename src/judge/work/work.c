#include "judge/work/graph.h"

#include "util/str.h"

enum {
    MAX_RUNS = 400000,  /* the older ones stand alone */
    MAX_TASK = 4000001, /* Slurm's own bound on an array's indexes */
};

const struct job *graph_job(const struct work_graph *graph, const struct submitted_job *job)
{
    return graph->get(graph->context, job->latest);
}

struct submitted_job *graph_root(struct submitted_job *job)
{
    for (; job->parent; job = job->parent)
        if (job->parent->parent)
            job->parent = job->parent->parent;
    return job;
}

void graph_join(struct submitted_job *a, struct submitted_job *b, enum work_kind kind)
{
    struct submitted_job *one = graph_root(a);
    struct submitted_job *other = graph_root(b);
    struct submitted_job *first = one < other ? one : other;
    first->kind = MAX_OF((uint8_t)kind, MAX_OF(one->kind, other->kind));
    if (one != other)
        (one < other ? other : one)->parent = first;
}

void graph_join_tries(struct submitted_job *earlier, struct submitted_job *later)
{
    earlier->next_try = later;
    later->is_retry = true;
    graph_join(earlier, later, WORK_RETRY);
}

/* The strings are interned. */
#define COMPARE_OWNERS(a, b) \
    ((a)->user != (b)->user ? COMPARE((uintptr_t)(a)->user, (uintptr_t)(b)->user) \
                            : COMPARE((uintptr_t)(a)->cluster, (uintptr_t)(b)->cluster))

int graph_compare_owners(const struct submitted_job *a, const struct submitted_job *b)
{
    return COMPARE(a->owner, b->owner);
}

int graph_by_submission(const void *a, const void *b)
{
    const struct submitted_job *one = *(struct submitted_job *const *)a;
    const struct submitted_job *other = *(struct submitted_job *const *)b;
    int order = graph_compare_owners(one, other);
    return order                          ? order
           : one->submit != other->submit ? COMPARE(one->submit, other->submit)
                                          : COMPARE(one, other);
}

struct graph_run {
    const char *user, *cluster;
    int64_t submit;
    uint32_t base, index;
};

static int by_number(const void *a, const void *b)
{
    const struct graph_run *one = a;
    const struct graph_run *other = b;
    int order = COMPARE_OWNERS(one, other);
    order = order ? order : COMPARE(one->base, other->base);
    order = order ? order : COMPARE(one->submit, other->submit);
    return order ? order : COMPARE(one->index, other->index);
}

/* A record of accounting's alone, as most of a large report's are, shows nothing to go by. */
static bool may_belong(const struct job *job)
{
    return (job->detail || job->archived || job->from_controller || job->dependency ||
            job_name_engine(job->name) || job_name_driven_engine(job->name)) &&
           job->submit > 0 && !str_eq(job->name, MAIL_JOB_NAME);
}

enum ending work_ending_of(const struct job *job)
{
    struct job_facts facts = {.job = job};
    facts.figures.out_of_memory = facts_step_in(&facts, STATE_OUT_OF_MEMORY);
    return ending_of(&facts);
}

/* Slurm uses its numbers again. */
static bool is_run_of(const struct submitted_job *known, const struct job *job, uint32_t owner)
{
    return known->owner == owner && known->base == job->key.base &&
           (job->key.kind == ID_PLAIN ? job->ran_before : job->submit - known->submit < 30 * DAY);
}

struct owner {
    const char *user, *cluster;
    uint32_t number;
};

/* OWNER is that of the run before. */
static void add_run(struct work_graph *graph, uint32_t at, struct owner *owner)
{
    uint32_t index = graph->runs[at];
    const struct job *job = graph->get(graph->context, index);
    *owner = (struct owner){job->user, job->cluster, owner->number + (COMPARE_OWNERS(owner, job) != 0)};
    if (!graph->jobs.len || !is_run_of(&graph->jobs.at[graph->jobs.len - 1], job, owner->number))
        VEC_PUSH(&graph->jobs, ((struct submitted_job){.owner = owner->number,
                                                       .name = job->name,
                                                       .submit = job->submit,
                                                       .base = job->key.base,
                                                       .first_run = at,
                                                       .latest = index,
                                                       .engine = (uint8_t)job_name_engine(job->name),
                                                       .is_array = job->key.kind != ID_PLAIN,
                                                       .completed = true}));
    struct submitted_job *known = &graph->jobs.at[graph->jobs.len - 1];
    enum ending ending = work_ending_of(job);
    known->run_count++;
    known->started |= job->nodes != NULL;
    if (job->ran_again)
        return;
    if (!known->is_array || (job->detail && job->detail->submit_line))
        known->latest = index;
    known->running |= job_phase(job) == PHASE_RUNNING;
    known->waiting |= job_phase(job) == PHASE_WAITING;
    known->end = known->running || known->waiting ? INT64_MAX : MAX_OF(known->end, job->end);
    known->failed |= ending == ENDING_FAILED;
    known->completed &= ending == ENDING_DONE;
    known->timed_out |= job->state == STATE_TIMEOUT || job->got_own_signal;
    known->blocked |= known->waiting && str_eq(job->reason, "DependencyNeverSatisfied");
    known->requeues |= job->checkpoints && job->ran_before && !known->is_array;
    known->may_drive |= job->idles_on_purpose || job_name_driven_engine(job->name);
}

static const struct job *run_of(const struct work_graph *graph, const struct submitted_job *job, uint32_t nth)
{
    return graph->get(graph->context, graph->runs[job->first_run + nth]);
}

static struct work_place *place_of(const struct work_graph *graph, const struct submitted_job *job,
                                   uint32_t nth)
{
    return &graph->places[graph->runs[job->first_run + nth]];
}

/* Of an array, a later try may run only some tasks. */
static void mark_tasks(const struct work_graph *graph, const struct submitted_job *array, bool *has_task)
{
    for (uint32_t i = 0; i < array->run_count; i++) {
        struct strings ids = {0};
        const struct job *run = run_of(graph, array, i);
        has_task[run->key.index % MAX_TASK] = true;
        if (run->key.kind == ID_RANGE)
            job_id_tasks(run->id, &ids);
        VEC_EACH (id, &ids) {
            struct job_id key;
            if (job_id_parse(*id, &key))
                has_task[key.index % MAX_TASK] = true;
        }
        strings_free(&ids);
    }
}

static void supersede(const struct work_graph *graph, struct submitted_job *job)
{
    const struct submitted_job *later = job->next_try;
    bool *has_task = job->is_array && later->is_array ? xcalloc(MAX_TASK, sizeof *has_task) : NULL;
    if (has_task)
        mark_tasks(graph, later, has_task);
    job->failed = false;
    for (uint32_t i = 0; i < job->run_count; i++) {
        const struct job *run = run_of(graph, job, i);
        enum ending ending = work_ending_of(run);
        bool is_taken_over = has_task ? ending_needs_redoing(ending) && has_task[run->key.index % MAX_TASK]
                                      : job_phase(run) == PHASE_ENDED;
        place_of(graph, job, i)->superseded_by = is_taken_over ? later->base : 0;
        job->failed |= !is_taken_over && ending == ENDING_FAILED;
    }
    free(has_task);
}

/* Of two with the same, the earlier leads, unless the second half says otherwise. */
static int64_t claim_to_lead(const struct work_graph *graph, const struct submitted_job *job,
                             enum work_kind kind)
{
    const int64_t tier = INT64_C(1) << 32;
    bool is_past = graph->places[job->latest].superseded_by || job->next_try;
    if (kind == WORK_RETRY)
        return job->position;
    if (kind == WORK_CHAIN)
        return job->started && !is_past ? 2 * tier + job->position : !is_past;
    if (is_past)
        return 0;
    if (job->failed)
        return job->is_driver ? 5 * tier : 6 * tier;
    if (job->is_driver)
        return 5 * tier;
    return job->blocked      ? 4 * tier
           : job->running    ? 3 * tier
           : job->waiting    ? 2 * tier
           : !job->completed ? tier
                             : job->position;
}

struct tally {
    int32_t count;
    bool is_partial;
    int64_t best_claim;
    const struct submitted_job *lead, *driver;
};

static void count_in(const struct work_graph *graph, struct submitted_job *job, struct tally *tally)
{
    enum work_kind kind = graph_root(job)->kind;
    job->position = job->position ? job->position : ++tally->count;
    if (job->next_try && kind != WORK_RETRY && !job->next_try->position)
        job->next_try->position = job->position;
    tally->is_partial |= job->waits_for_unseen && !job->resumes;
    tally->driver = job->is_driver ? job : tally->driver;
    int64_t claim = claim_to_lead(graph, job, kind);
    if (!tally->lead || claim > tally->best_claim) {
        tally->lead = job;
        tally->best_claim = claim;
    }
}

static void fill_places(const struct work_graph *graph, struct submitted_job *job, const struct tally *tally)
{
    const struct submitted_job *root = graph_root(job);
    for (uint32_t i = 0; i < job->run_count; i++) {
        struct work_place *place = place_of(graph, job, i);
        place->kind = root->kind;
        place->id = root->base;
        place->position = job->position;
        place->count = tally->count;
        place->is_partial = tally->is_partial;
        place->is_driver = job->is_driver;
        place->may_be_retried = job->failed && !job->is_driver && tally->driver && tally->driver->running;
        place->leads = job == tally->lead && (job->is_array || i + 1 == job->run_count);
    }
    if (job->is_driver && job->failed && !job->timed_out && tally->lead != job) {
        struct log_verdict *log = graph_job(graph, tally->lead)->log;
        graph->places[job->latest].rule_log = log && log->cause ? log_verdict_share(log) : NULL;
    }
}

static void read_places(struct work_graph *graph)
{
    uint32_t works = 0;
    VEC_EACH (job, &graph->jobs) {
        if (job->next_try)
            supersede(graph, job);
        if ((job->next_link || job->requeues) && !job->resumes)
            judge_chain(graph, job);
    }
    VEC_EACH (job, &graph->jobs)
        job->tally = job->kind && !job->parent ? ++works : 0;
    struct tally *tallies = xcalloc(works + 1, sizeof *tallies);
    VEC_EACH (job, &graph->jobs)
        if (graph_root(job)->kind)
            count_in(graph, job, &tallies[graph_root(job)->tally]);
    VEC_EACH (job, &graph->jobs)
        if (graph_root(job)->kind)
            fill_places(graph, job, &tallies[graph_root(job)->tally]);
    free(tallies);
}

/* Returns how many of the COUNT runs may belong to some work. */
static size_t order_runs(struct work_graph *graph, size_t count)
{
    VEC(struct graph_run) runs = {0};
    for (size_t i = count - MIN_OF(count, (size_t)MAX_RUNS); i < count; i++) {
        const struct job *job = graph->get(graph->context, i);
        if (may_belong(job))
            VEC_PUSH(&runs,
                     ((struct graph_run){job->user, job->cluster, job->submit, job->key.base, (uint32_t)i}));
    }
    VEC_SORT(&runs, by_number);
    size_t found = runs.len;
    graph->runs = xcalloc(found + 1, sizeof *graph->runs);
    for (size_t i = 0; i < found; i++)
        graph->runs[i] = runs.at[i].index;
    VEC_FREE(&runs);
    return found;
}

struct work_place *work_find(run_getter *get, void *context, size_t count)
{
    struct work_graph graph = {.get = get, .context = context};
    size_t run_count = order_runs(&graph, count);
    graph.places = xcalloc(count + 1, sizeof *graph.places);
    VEC_RESERVE(&graph.jobs, run_count + 1);
    struct owner owner = {0};
    for (uint32_t i = 0; i < run_count; i++)
        add_run(&graph, i, &owner);
    join_workflows(&graph);
    join_links(&graph);
    read_places(&graph);
    VEC_EACH (job, &graph.jobs)
        free(job->key);
    VEC_FREE(&graph.jobs);
    free(graph.runs);
    return graph.places;
}

static const struct job *get_listed(void *jobs, size_t index)
{
    return ((const struct jobs *)jobs)->at[index];
}

struct work_place *work_find_among(const struct jobs *jobs)
{
    return work_find(get_listed, (void *)jobs, jobs->len);
}

void work_places_free(struct work_place *places, size_t count)
{
    for (size_t i = count - MIN_OF(count, (size_t)MAX_RUNS); places && i < count; i++)
        log_verdict_free(places[i].rule_log);
    free(places);
}
