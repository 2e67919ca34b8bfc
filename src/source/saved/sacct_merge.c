#include "source/saved/sacct_merge.h"

#include <math.h>
#include <stdlib.h>

#include "model/run.h"
#include "source/slurm/sacct_cell.h"
#include "util/alloc.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

enum { BUCKETS = 1 << 18, FEW_STEPS = 16, MAX_RUNS_SEARCHED = 64 };

struct indexed_job {
    uint32_t hash, table;
    uint32_t before; /* as in the buckets */
};

#define FILL_COUNT(member) (into->member = into->member == UNKNOWN ? from->member : into->member)
#define FILL_NUMBER(member) (into->member = isnan(into->member) ? from->member : into->member)
#define FILL_TEXT(member) fill_text(&into->member, from->member)

static void fill_text(const char **into, const char *from)
{
    if (!*into)
        *into = intern_share(from);
}

static bool differ(int64_t one, int64_t other)
{
    return one != UNKNOWN && other != UNKNOWN && one != other;
}

/* sacct marks what it cut with a +. */
static bool texts_differ(const char *one, const char *other)
{
    return one && other && one != other && !str_ends(one, "+") && !str_ends(other, "+");
}

/* A spreadsheet turns step 10 into a second step 1, so the id alone does not do. */
static bool is_same_step(const struct step *one, const struct step *other)
{
    bool runs = one->state == STATE_RUNNING || other->state == STATE_RUNNING;
    return !str_ends(one->id, "+") && !differ(one->start, other->start) &&
           !texts_differ(one->name, other->name) &&
           (runs || (!differ(one->elapsed_s, other->elapsed_s) &&
                     !(fabs(one->total_cpu_s - other->total_cpu_s) > 1)));
}

static void fill_step(struct step *into, const struct step *from)
{
    FILL_TEXT(name);
    FILL_TEXT(nodes);
    FILL_TEXT(min_cpu_node);
    FILL_TEXT(max_rss_node);
    FILL_COUNT(mem_alloc_bytes);
    into->state = into->state == STATE_UNKNOWN ? from->state : into->state;
    into->exit_signal = (int16_t)(into->exit_code == UNKNOWN ? from->exit_signal : into->exit_signal);
    into->exit_code = (int16_t)(into->exit_code == UNKNOWN ? from->exit_code : into->exit_code);
    FILL_COUNT(tasks);
    FILL_COUNT(node_count);
    FILL_COUNT(cpus);
    FILL_COUNT(start);
    FILL_COUNT(end);
    FILL_COUNT(elapsed_s);
    FILL_COUNT(max_rss_bytes);
    FILL_COUNT(ave_rss_bytes);
    FILL_COUNT(max_vm_bytes);
    FILL_COUNT(mem_total_bytes);
    FILL_COUNT(read_bytes);
    FILL_COUNT(write_bytes);
    FILL_COUNT(gpu_mem_bytes);
    FILL_NUMBER(total_cpu_s);
    FILL_NUMBER(tres_cpu_s);
    FILL_NUMBER(ave_cpu_s);
    FILL_NUMBER(min_cpu_s);
    FILL_NUMBER(max_cpu_s);
    FILL_NUMBER(gpu_util);
}

/* Ids are interned, and nearly every job has a few different ones. */
static bool may_repeat_a_step(const struct steps *steps)
{
    for (size_t i = 0; steps->len <= FEW_STEPS && i < steps->len; i++)
        for (size_t j = 0; j < i; j++)
            if (steps->at[i].id == steps->at[j].id)
                return true;
    return steps->len > FEW_STEPS;
}

void merge_steps(struct job *job)
{
    if (!may_repeat_a_step(&job->steps))
        return;
    struct map by_id = {0};
    struct steps repeats = {0};
    size_t kept = 0;
    VEC_EACH (step, &job->steps) {
        struct step *earlier = map_get(&by_id, step->id);
        if (earlier && is_same_step(earlier, step)) {
            fill_step(earlier, step);
            VEC_PUSH(&repeats, *step);
            continue;
        }
        job->steps.at[kept] = *step;
        if (!earlier)
            map_put(&by_id, step->id, &job->steps.at[kept]);
        kept++;
    }
    job->steps.len = kept;
    map_free(&by_id);
    steps_free(&repeats);
}

static bool is_unfinished(const struct job *job)
{
    return job_phase(job) == PHASE_WAITING || job_phase(job) == PHASE_RUNNING;
}

/* Within one table, rows that differ are kept apart. A later table may show the same run further on. */
static bool repeats(const struct job *earlier, const struct job *later, bool in_later_table)
{
    return run_compare(earlier, later) == RUN_SAME && !texts_differ(earlier->name, later->name) &&
           ((in_later_table && is_unfinished(earlier)) || !run_outcomes_differ(earlier, later));
}

static void fill_job(struct job *into, const struct job *from)
{
#define X(member) FILL_TEXT(member);
    JOB_STRINGS(X)
#undef X
    into->raw_id = into->raw_id ? into->raw_id : from->raw_id;
    into->state = into->state == STATE_UNKNOWN ? from->state : into->state;
    into->exit_signal = (int16_t)(into->exit_code == UNKNOWN ? from->exit_signal : into->exit_signal);
    into->exit_code = (int16_t)(into->exit_code == UNKNOWN ? from->exit_code : into->exit_code);
    FILL_COUNT(cpus);
    FILL_COUNT(node_count);
    FILL_COUNT(gpus);
    FILL_COUNT(req_cpus);
    FILL_COUNT(submit);
    FILL_COUNT(eligible);
    FILL_COUNT(start);
    FILL_COUNT(end);
    FILL_COUNT(elapsed_s);
    FILL_COUNT(limit_s);
    FILL_COUNT(mem_alloc_bytes);
    FILL_NUMBER(total_cpu_s);
    into->tasks = MAX_OF(into->tasks, from->tasks);
    into->damaged |= from->damaged;
    into->ran_before |= from->ran_before;
    into->ran_again |= from->ran_again;
    into->checkpoints |= from->checkpoints;
    job_take_detail(into, from->detail);
    steps_copy(&into->steps, &from->steps);
    merge_steps(into);

    /* One table may have had the CPUs or nodes by which another's "4Gc" or "4Gn" is multiplied, or the list
     * that overrules it. */
    if (str_ends(into->req_mem, "c") || str_ends(into->req_mem, "n")) {
        const char *at[SACCT_COLUMN_COUNT] = {[SACCT_REQ_MEM] = into->req_mem};
        int64_t bytes =
            cell_req_mem(&(struct sacct_cells){at, SACCT_NO_COLUMN}, into->cpus, into->node_count);
        into->mem_alloc_bytes = bytes > 0 ? bytes : into->mem_alloc_bytes;
    }
    if (into->tres)
        job_set_tres(into, into->tres);
}

void merge_job(struct job_index *index, struct job_store *store, struct job *job, size_t table)
{
    if (!index->buckets)
        index->buckets = xcalloc(BUCKETS, sizeof *index->buckets);
    uint32_t hash = job->key.base + job->key.index * 40503U;
    uint32_t *bucket = &index->buckets[hash % BUCKETS];
    merge_steps(job);
    int left = str_ends(job->id, "+") ? 0 : MAX_RUNS_SEARCHED; /* ids that were cut alike are other jobs */
    for (uint32_t at = *bucket; at && left-- > 0; at = index->jobs.at[at - 1].before) {
        const struct indexed_job *entry = &index->jobs.at[at - 1];
        const struct job *earlier = entry->hash == hash ? job_store_get(store, at - 1) : NULL;
        if (!earlier || !repeats(earlier, job, entry->table != table))
            continue;
        /* The figures of a run that has gone on since are out of date. */
        if (!is_unfinished(earlier) || job->state == STATE_UNKNOWN || job->state == earlier->state)
            fill_job(job, earlier);
        job_store_replace(store, at - 1, job);
        return;
    }
    VEC_PUSH(&index->jobs, ((struct indexed_job){hash, (uint32_t)table, *bucket}));
    *bucket = (uint32_t)index->jobs.len;
    job_store_add(store, job);
}

void job_index_free(struct job_index *index)
{
    free(index->buckets);
    VEC_FREE(&index->jobs);
}
