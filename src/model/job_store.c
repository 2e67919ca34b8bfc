#include "model/job_store.h"

#include "model/run.h"
#include "util/intern.h"
#include "util/units.h"

/* A record is words: a head, the id's text, the job, and its steps. The job and each step are kept as a mask
 * and the words in which they differ from a blank one, since most of their members are unknown. The record
 * keeps the job's shares of interned strings, its detail and what was observed. */
struct head {
    uint32_t steps;
    uint16_t id_words;
    bool ran_again, checkpoints; /* these two become known only with a later run */
};

enum {
    WORD = sizeof(uint64_t),
    JOB_WORDS = sizeof(struct job) / WORD,
    STEP_WORDS = sizeof(struct step) / WORD,
    BLOCK_WORDS = 1 << 15,
    MAX_ID = 1 << 16,
};

_Static_assert(sizeof(struct head) == WORD && JOB_WORDS <= 64 && STEP_WORDS <= 64, "a mask is one word");
_Static_assert(sizeof(struct job) % WORD == 0 && sizeof(struct step) % WORD == 0, "whole words");

static struct {
    bool made;
    uint64_t job[JOB_WORDS], step[STEP_WORDS];
} blank;

static void make_blanks(void)
{
    struct job *job = job_new_as(NULL, &(struct job_id){0});
    memcpy(blank.job, job, sizeof *job);
    memcpy(blank.step, steps_add(&job->steps, NULL), sizeof(struct step));
    job_free(job);
    blank.made = true;
}

static uint64_t *pack(uint64_t *at, const void *item, const uint64_t *plain, size_t words)
{
    uint64_t *mask_at = at++;
    uint64_t mask = 0;
    for (size_t i = 0; i < words; i++) {
        memcpy(at, (const char *)item + i * WORD, WORD);
        bool differs = *at != plain[i];
        mask |= (uint64_t)differs << i;
        at += differs;
    }
    *mask_at = mask;
    return at;
}

static const uint64_t *unpack(const uint64_t *at, void *item, const uint64_t *plain, size_t words)
{
    memcpy(item, plain, words * WORD);
    for (uint64_t mask = *at++; mask; mask &= mask - 1)
        memcpy((char *)item + (size_t)__builtin_ctzll(mask) * WORD, at++, WORD);
    return at;
}

static struct head head_of(const uint64_t *record)
{
    struct head head;
    memcpy(&head, record, sizeof head);
    return head;
}

static const char *id_of(const uint64_t *record)
{
    return (const char *)(record + 1);
}

static uint64_t *keep_record(struct job_store *store, struct job *job)
{
    if (!blank.made)
        make_blanks();
    size_t id_len = strnlen(job->id, MAX_ID);
    struct head head = {(uint32_t)job->steps.len, (uint16_t)(id_len / WORD + 1), job->ran_again,
                        job->checkpoints};
    size_t most = 2 + (size_t)head.id_words + JOB_WORDS + job->steps.len * (1 + STEP_WORDS);
    if (!store->free_at || most > (size_t)(store->free_end - store->free_at)) {
        size_t words = MAX_OF(most, (size_t)BLOCK_WORDS);
        store->free_at = xrealloc(NULL, words, WORD);
        store->free_end = store->free_at + words;
        VEC_PUSH(&store->blocks, store->free_at);
    }
    uint64_t *record = store->free_at;
    memcpy(record, &head, WORD);
    record[head.id_words] = 0;
    memcpy(record + 1, job->id, id_len);
    intern_set(&job->id, NULL); /* a million ids would each cost a slot in the pool */
    struct steps steps = job->steps;
    job->steps = (struct steps){0};
    uint64_t *at = pack(record + 1 + head.id_words, job, blank.job, JOB_WORDS);
    VEC_EACH (step, &steps)
        at = pack(at, step, blank.step, STEP_WORDS);
    store->free_at = at;
    VEC_FREE(&steps);
    free(job);
    return record;
}

/* Into JOB, whose room for steps is used again. It borrows all but that room, and has no id. */
static void load(const uint64_t *record, struct job *job)
{
    struct head head = head_of(record);
    struct steps steps = job->steps;
    const uint64_t *at = unpack(record + 1 + head.id_words, job, blank.job, JOB_WORDS);
    steps.len = head.steps;
    if (steps.len > steps.cap)
        VEC_RESERVE(&steps, steps.len);
    VEC_EACH (step, &steps)
        at = unpack(at, step, blank.step, STEP_WORDS);
    job->steps = steps;
    job->ran_again = head.ran_again;
    job->checkpoints = head.checkpoints;
}

static void discard(const uint64_t *record)
{
    struct job *job = xcalloc(1, sizeof *job);
    load(record, job);
    job_free(job);
}

static struct job *shown_of(struct job_store *store)
{
    if (!store->shown)
        store->shown = xcalloc(1, sizeof *store->shown);
    intern_set(&store->shown_id, NULL);
    return store->shown;
}

static void follow_run(struct job_store *store, uint64_t *record, struct job *job)
{
    struct job *earlier = shown_of(store);
    load(record, earlier);
    earlier->id = id_of(record);
    run_link(earlier, job);
    if (!job->ran_before)
        run_link(job, earlier);
    struct head head = head_of(record);
    head.ran_again = earlier->ran_again;
    head.checkpoints = earlier->checkpoints;
    memcpy(record, &head, WORD);
}

void job_store_add(void *context, struct job *job)
{
    struct job_store *store = context;
    uint64_t *earlier = map_get(&store->requeued, job->id);
    if (earlier)
        follow_run(store, earlier, job);
    enum job_state state = job->state;
    bool cut = job->id[strlen(job->id) - 1] == '+';
    uint64_t *record = keep_record(store, job);
    VEC_PUSH(&store->records, record);
    store->len++;
    if (!cut && (state == STATE_REQUEUED || state == STATE_NODE_FAIL || state == STATE_PREEMPTED ||
                 state == STATE_RESIZING || state == STATE_TIMEOUT || state == STATE_BOOT_FAIL))
        map_put(&store->requeued, id_of(record), record);
}

const struct job *job_store_view(struct job_store *store, size_t index)
{
    struct job *job = shown_of(store);
    if (index + 2 < store->len)
        for (size_t line = 0; line < 8; line++)
            __builtin_prefetch((const char *)store->records.at[index + 2] + 64 * line);
    load(store->records.at[index], job);
    job->id = id_of(store->records.at[index]);
    if (index < store->loading_len && store->loading[index])
        job->files = FACT_LOADING;
    return job;
}

const struct job *job_store_get(struct job_store *store, size_t index)
{
    job_store_view(store, index);
    store->shown->id = store->shown_id = intern(store->shown->id);
    return store->shown;
}

void job_store_replace(struct job_store *store, size_t index, struct job *job)
{
    if (map_get(&store->requeued, id_of(store->records.at[index])) == store->records.at[index])
        map_remove(&store->requeued, id_of(store->records.at[index]));
    discard(store->records.at[index]);
    store->records.at[index] = keep_record(store, job);
}

void job_store_free(struct job_store *store)
{
    VEC_EACH (record, &store->records)
        discard(*record);
    if (store->shown)
        VEC_FREE(&shown_of(store)->steps);
    free(store->shown);
    map_free(&store->requeued);
    VEC_EACH (block, &store->blocks)
        free(*block);
    VEC_FREE(&store->blocks);
    VEC_FREE(&store->records);
    *store = (struct job_store){0};
}
