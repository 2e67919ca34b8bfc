#include "model/run.h"

#include "util/intern.h"
#include "util/loop.h"
#include "util/str.h"

#define SWAP(a, b) \
    do { \
        __typeof__(a) swapped = (a); \
        (a) = (b); \
        (b) = swapped; \
    } while (0)

static bool texts_differ(const char *a, const char *b)
{
    return a && b && a != b;
}

static bool numbers_differ(int64_t a, int64_t b)
{
    return a != UNKNOWN && b != UNKNOWN && a != b;
}

static bool has_started(const struct job *job)
{
    return job->start > 0 && job_phase(job) != PHASE_WAITING;
}

/* The id of an array's waiting tasks changes as they start, and the last one takes their record over. A stub
 * stands under its raw id, as if it were a job of its own. */
static bool has_passing_id(const struct job *job)
{
    return job->key.kind == ID_RANGE || job_is_stub(job);
}

bool run_outcomes_differ(const struct job *a, const struct job *b)
{
    return (a->state != b->state && a->state != STATE_UNKNOWN && b->state != STATE_UNKNOWN) ||
           numbers_differ(a->end, b->end) || numbers_differ(a->elapsed_s, b->elapsed_s);
}

enum run_order run_compare(const struct job *a, const struct job *b)
{
    bool same_id = str_eq(a->id, b->id) ||
                   (a->raw_id && a->raw_id == b->raw_id && (has_passing_id(a) || has_passing_id(b)));
    if (!same_id || texts_differ(a->cluster, b->cluster) || texts_differ(a->user, b->user))
        return RUN_OTHER_JOB;
    bool started = has_started(a) && has_started(b);
    bool ended = job_phase(a) == PHASE_ENDED && job_phase(b) == PHASE_ENDED;
    bool submitted = a->submit > 0 && b->submit > 0;
    /* A resize moves the time of submission too, and leaves a record of the earlier size. */
    if (started && a->start == b->start && a->state != STATE_RESIZING && b->state != STATE_RESIZING)
        return RUN_SAME;
    if (submitted && a->submit != b->submit)
        return a->submit < b->submit ? RUN_EARLIER : RUN_LATER;
    /* The start of a run moves while its nodes boot, and one that was cancelled as it waited has none. */
    if (started && a->start != b->start && (!submitted || (ended && a->nodes && b->nodes)))
        return a->start < b->start ? RUN_EARLIER : RUN_LATER;
    if (submitted)
        return RUN_SAME;
    if (texts_differ(a->name, b->name))
        return RUN_OTHER_JOB;
    return job_phase(a) == PHASE_ENDED && run_outcomes_differ(a, b) ? RUN_EARLIER : RUN_SAME;
}

/* A job's end can reach slurmdbd before its start, and before its steps' ends. */
bool run_is_final(const struct job *record)
{
    enum { STEPS_LAG_S = 30, START_LAG_S = 2 * MINUTE };
    int64_t lag_s = 0;
    VEC_EACH (step, &record->steps)
        if (state_phase(step->state) == PHASE_RUNNING && !step_is_probe(step))
            lag_s = STEPS_LAG_S;
    if (job_is_stub(record) || record->state == STATE_REQUEUED)
        lag_s = START_LAG_S;
    return job_phase(record) == PHASE_ENDED && (!lag_s || clock_now() - record->end > lag_s);
}

/* The controller knows better how a job stands, until it is over and accounting has all of it. */
static bool accounting_knows_better(const struct job *record, const struct job *queued)
{
    bool is_over = state_is_over(queued->state) || queued->state == STATE_COMPLETING;
    return is_over && run_is_final(record);
}

/* A step that still runs has no figures in accounting, so it keeps its last sample. */
static void keep_samples(struct steps *steps, struct steps *sampled)
{
    VEC_EACH (step, steps) {
        struct step *known = steps_find(sampled, step->id);
        if (known && known->sampled && state_phase(step->state) != PHASE_ENDED) {
            SWAP(*step, *known);
            SWAP(step->name, known->name);
        }
    }
}

/* What the controller does not keep. */
static void take_usage(struct job *job, struct job *other)
{
    job->req_cpus = other->req_cpus;
    if (job_phase(job) == PHASE_WAITING || job_phase(other) == PHASE_WAITING)
        return;
    keep_samples(&other->steps, &job->steps);
    SWAP(job->steps, other->steps);
    SWAP(job->req_mem, other->req_mem);
    job->extra_cpu_s = other->extra_cpu_s;
    job->extra_byte_s = other->extra_byte_s;
    job->sampled_at = MAX_OF(job->sampled_at, other->sampled_at);
}

void run_merge(struct job *known, struct job *fresh)
{
    bool fresh_wins = known->from_controller == fresh->from_controller ||
                      (fresh->from_controller ? !accounting_knows_better(known, fresh)
                                              : accounting_knows_better(fresh, known));
    struct job *other = fresh;
    if (fresh_wins) {
        SWAP(*known, *other);
        SWAP(known->detail, other->detail);
        SWAP(known->work, other->work);
        if (!known->archived)
            SWAP(known->archived, other->archived);
        if (job_phase(known) != PHASE_WAITING) {
            SWAP(known->observed, other->observed);
            job_take_files(known, other);
        }
    }
    job_take_detail(known, other->detail);
    known->raw_id = known->raw_id ? known->raw_id : other->raw_id;
    known->resized |= other->resized;
    if (!known->workflow_folder)
        SWAP(known->workflow_folder, other->workflow_folder);
    if (known->from_controller) {
        take_usage(known, other);
    } else if (other->from_controller) {
        /* A database in Latin-1 turns other scripts into question marks, and spells a range in its own way.
         */
        intern_set(&known->name, str_or(other->name, known->name));
        if (known->key.kind == ID_RANGE && other->key.kind == ID_RANGE) {
            SWAP(known->id, other->id);
            known->key = other->key;
        }
    }
    job_free(other);
}

void run_link(struct job *earlier, struct job *later)
{
    if (earlier->name != later->name || run_compare(earlier, later) != RUN_EARLIER)
        return;
    earlier->ran_again = later->ran_before = true;
    earlier->checkpoints |= earlier->state == STATE_TIMEOUT ||
                            (earlier->state == STATE_REQUEUED &&
                             percent_of((double)earlier->elapsed_s, (double)earlier->limit_s) > 75);
    later->checkpoints |= earlier->checkpoints;
}

/* The places in the table of the runs that have one raw id. */
struct places {
    VEC_OF(size_t);
    struct label raw_id;
};

/* The place of the same run as JOB. With OR_OUTDATED, that of an earlier one that never learnt its end. */
static struct job **place_of(const struct run_table *table, const struct job *job, bool or_outdated)
{
    const struct places *places = map_get(&table->by_raw_id, format_count(job->raw_id).text);
    for (size_t i = places ? places->len : 0; i-- > 0;) {
        struct job **known = &table->jobs.at[places->at[i]];
        enum run_order order = *known ? run_compare(*known, job) : RUN_OTHER_JOB;
        if (order == RUN_SAME || (or_outdated && order == RUN_EARLIER && job_phase(*known) != PHASE_ENDED))
            return known;
    }
    return NULL;
}

struct job *run_table_find(const struct run_table *table, const struct job *job)
{
    struct job **known = place_of(table, job, false);
    return known ? *known : NULL;
}

void run_table_remove(struct run_table *table, const struct job *job)
{
    struct job **known = place_of(table, job, false);
    if (known) {
        job_free(*known);
        *known = NULL;
    }
}

void run_table_add(void *context, struct job *job)
{
    struct run_table *table = context;
    struct job **known = place_of(table, job, job->from_controller);
    if (known && run_compare(*known, job) == RUN_SAME) {
        run_merge(*known, job);
    } else if (known) { /* accounting has yet to hear of the requeue */
        job_free(*known);
        *known = job;
    } else {
        struct places *places = map_get(&table->by_raw_id, format_count(job->raw_id).text);
        if (!places) {
            places = xmalloc(sizeof *places);
            *places = (struct places){.raw_id = format_count(job->raw_id)};
            map_put(&table->by_raw_id, places->raw_id.text, places);
        }
        VEC_PUSH(places, table->jobs.len);
        jobs_add(&table->jobs, job);
    }
}

struct jobs run_table_take(struct run_table *table)
{
    struct jobs jobs = table->jobs;
    jobs.len = 0;
    VEC_EACH (job, &table->jobs)
        if (*job)
            jobs.at[jobs.len++] = *job;
    for (size_t i = 0; i < table->by_raw_id.cap; i++) {
        struct places *places = table->by_raw_id.slots[i].key ? table->by_raw_id.slots[i].value : NULL;
        if (places)
            VEC_FREE(places);
        free(places);
    }
    map_free(&table->by_raw_id);
    *table = (struct run_table){0};
    return jobs;
}

void run_table_free(struct run_table *table)
{
    struct jobs jobs = run_table_take(table);
    jobs_free(&jobs);
}
