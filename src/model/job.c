#include "model/job.h"

#include "model/tres.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

struct job *job_new(const char *id)
{
    struct job_id key;
    const char *rest = job_id_parse(id, &key);
    return rest && !*rest ? job_new_as(id, &key) : NULL;
}

struct job *job_new_as(const char *id, const struct job_id *key)
{
    struct job *job = xmalloc(sizeof *job);
    *job = (struct job){.id = intern(id), .key = *key, .total_cpu_s = NAN};
    job->raw_id = key->kind == ID_PLAIN ? key->base : 0;
    job->exit_code = job->exit_signal = UNKNOWN;
    job->req_cpus = job->cpus = job->node_count = job->tasks = job->gpus = UNKNOWN;
    job->priority = job->submit = job->eligible = job->start = job->end = UNKNOWN;
    job->elapsed_s = job->limit_s = job->mem_alloc_bytes = job->sampled_at = UNKNOWN;
    return job;
}

struct job *job_copy(const struct job *job)
{
    struct job *copy = xmalloc(sizeof *copy);
    *copy = *job;
    copy->id = NULL; /* a job store's views have one that is not interned */
#define X(member) intern_share(copy->member);
    JOB_STRINGS(X)
#undef X
    copy->id = intern(job->id);
    copy->steps = (struct steps){0};
    steps_copy(&copy->steps, &job->steps);
    copy->observed = observed_copy(job->observed);
    copy->log = log_verdict_share(job->log);
    log_verdict_share(copy->work.rule_log);
    copy->detail = job_detail_share(job->detail);
    copy->archived = archived_share(job->archived);
    return copy;
}

void job_free(struct job *job)
{
    if (!job)
        return;
#define X(member) intern_release(job->member);
    JOB_STRINGS(X)
#undef X
    steps_free(&job->steps);
    observed_free(job->observed);
    log_verdict_free(job->log);
    log_verdict_free(job->work.rule_log);
    job_detail_free(job->detail);
    archived_free(job->archived);
    free(job);
}

void jobs_add(void *jobs, struct job *job)
{
    struct jobs *list = jobs;
    VEC_PUSH(list, job);
}

void jobs_free(struct jobs *jobs)
{
    VEC_EACH (job, jobs)
        job_free(*job);
    VEC_FREE(jobs);
}

enum job_phase job_phase(const struct job *job)
{
    return state_phase(job->state);
}

bool job_is_stub(const struct job *job)
{
    return str_eq(job->name, "allocation") && job->limit_s == UNKNOWN;
}

static void set_if_known(int32_t *field, int64_t count)
{
    if (count >= 0 && count <= INT32_MAX)
        *field = (int32_t)count;
}

void job_set_tres(struct job *job, const char *tres)
{
    intern_set(&job->tres, tres);
    char values[3][TRES_VALUE_SIZE] = {0};
    const struct tres_wanted wanted[] = {TRES_WANTED("cpu", values[0]), TRES_WANTED("node", values[1]),
                                         TRES_WANTED("mem", values[2])};
    tres_pick(tres, wanted, COUNT_OF(wanted));
    set_if_known(&job->cpus, parse_size(values[0], 1));
    set_if_known(&job->node_count, parse_size(values[1], 1));
    set_if_known(&job->gpus, tres_gpus(tres));
    int64_t memory = parse_size(values[2], MIB);
    /* Where memory is not handed out, a node often has the RealMemory of 1 that it was left with. */
    if (memory > MAX_OF(job->node_count, 1) * MIB)
        job->mem_alloc_bytes = memory;
}

static int worth(const struct job_detail *detail)
{
    return !detail ? 0 : detail->from_accounting ? 1 : detail->brief ? 2 : 3;
}

void job_take_detail(struct job *job, struct job_detail *detail)
{
    struct job_detail *old = job->detail;
    bool newer = worth(detail) >= worth(old);
    struct job_detail *best = newer ? detail : old;
    const struct job_detail *other = newer ? old : detail;
    if (best && other && other->accounting_read && !best->accounting_read) {
        job->detail = job_detail_copy(best);
        job->detail->submit_line = other->submit_line ? xstrdup(other->submit_line) : NULL;
        job->detail->accounting_read = true;
    } else {
        job->detail = job_detail_share(best);
    }
    job_detail_free(old);
}

bool job_answers_to(const struct job *job, const char *id)
{
    return job_id_selects(id, job->id) || str_eq(id, job->id) ||
           (job->raw_id && parse_count(id) == job->raw_id);
}

void job_merge_resized(const struct job *earlier, struct job *later)
{
    double before_s = (double)MAX_OF(earlier->elapsed_s, 0);
    if (later->start > earlier->start && later->elapsed_s >= 0) /* releases differ in where it counts from */
        later->elapsed_s += (int64_t)before_s;
    later->resized = true;
    later->submit = earlier->submit;
    later->start = earlier->start;
    later->total_cpu_s += earlier->total_cpu_s;
    later->extra_cpu_s = earlier->extra_cpu_s + (float)(((double)earlier->cpus - later->cpus) * before_s);
    later->extra_byte_s =
        earlier->extra_byte_s +
        (float)(((double)earlier->mem_alloc_bytes - (double)later->mem_alloc_bytes) * before_s);
    struct steps steps = {0};
    VEC_EACH (step, &earlier->steps)
        if (!steps_find(&later->steps, step->id))
            steps_copy(&steps, &(struct steps){step, 1, 1});
    VEC_EACH (step, &steps) /* accounting never learns how these ended */
        step->state = step->state == STATE_RESIZING ? STATE_UNKNOWN : step->state;
    steps_copy(&steps, &later->steps);
    steps_free(&later->steps);
    later->steps = steps;
}

int job_script_line(const struct job *job)
{
    return job->log && job->log->cause ? job->log->cause->script_line : 0;
}

void job_take_usual(struct job *job, const struct job *old)
{
    job->usual = old->usual;
    job->usual.looked_for &= job->state == old->state; /* sizes are judged only at its end */
    intern_set(&job->usual_nodes, old->usual_nodes);
    intern_set(&job->series_ids, old->series_ids);
}

void job_take_files(struct job *job, const struct job *old)
{
    job_take_usual(job, old);
    intern_set(&job->script, old->script);
    intern_set(&job->script_path, old->script_path);
    log_verdict_free(job->log);
    job->log = log_verdict_share(old->log);
    if (!job->archived)
        job->archived = archived_share(old->archived);
    job->files = old->files;
    job->mem_alloc_bytes = job->mem_alloc_bytes > 0 ? job->mem_alloc_bytes : old->mem_alloc_bytes;
    job->gpus = job->gpus > 0 ? job->gpus : MAX_OF(job->gpus, old->gpus); /* which the site may not count */
#define X(flag) job->flag |= old->flag
    X(script_changed), X(ran_before), X(checkpoints), X(resized), X(exclusive);
    X(idles_on_purpose), X(stops_near_limit), X(ends_by_cancel), X(leaves_background_work), X(starts_ranks),
        X(got_own_signal);
#undef X
}

/* Accounting tells only the first node's memory, with the batch step. */
int64_t job_node_memory(const struct job *job, const char *node)
{
    int64_t all = job->mem_alloc_bytes;
    int64_t nodes = MAX_OF(job->node_count, 1);
    const struct step *batch = nodes > 1 ? steps_find(&job->steps, "batch") : NULL;
    int64_t first = batch ? batch->mem_alloc_bytes : UNKNOWN;
    if (all <= 0 || first <= 0 || first >= all || first == all / nodes)
        return all > 0 ? all / nodes : UNKNOWN;
    /* So it goes by the CPU, and each of the others has at least one. */
    int64_t other = MAX_OF(all - first - (nodes - 2) * (all / MAX_OF(job->cpus, nodes)), 1);
    if (!node || !batch->nodes)
        return MAX_OF(first, other);
    return str_eq(node, batch->nodes) ? first : other;
}

bool job_has_word(const struct job *job, const char *word)
{
    const struct job_detail *detail = job->detail ? job->detail : &(struct job_detail){0};
    const struct cause *cause = job->log ? job->log->cause : NULL;
    const char *const texts[] = {job->name,
                                 job->work_dir,
                                 detail->work_dir,
                                 detail->submit_line,
                                 detail->comment,
                                 cause ? cause_code_name(cause->code) : NULL,
                                 cause ? cause->brief : NULL,
                                 cause ? cause->message : NULL};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i] && strcasestr(texts[i], word))
            return true;
    for (size_t i = 0; job->archived && i < job->archived->words.len; i++)
        if (strcasestr(job->archived->words.at[i], word))
            return true;
    return false;
}

bool job_has_words(const struct job *job, const char *words)
{
    struct strings each = {0};
    bool has_all = true;
    if (words)
        strings_split(&each, words, " ");
    VEC_EACH (word, &each)
        has_all = has_all && job_has_word(job, *word);
    strings_free(&each);
    return has_all;
}

bool job_log_ends_in_error(const struct job *job)
{
    return job->log && job->log->cause && job->log->cause->ends_log;
}

bool job_hides_failure(const struct job *job)
{
    return job->state == STATE_COMPLETED && job_log_ends_in_error(job);
}

bool job_ends_by_cancel(const struct job *job)
{
    return job->ends_by_cancel || str_starts(job->name, "dask-worker") ||
           str_starts(job->name, "dask_worker");
}

const struct job_progress *job_progress(const struct job *job)
{
    bool known =
        job->state == STATE_RUNNING && job->log && job->log->progress && *job->log->progress->latest.line;
    return known ? &job->log->progress->latest : NULL;
}

int64_t job_expected_end(const struct job *job)
{
    const struct job_progress *progress = job_progress(job);
    return progress && progress->remaining_s >= 0 ? job->log->read_at + progress->remaining_s : UNKNOWN;
}

bool job_expects_overrun(const struct job *job)
{
    return job->limit_s > 0 && job_expected_run_s(job) > job->limit_s;
}

int64_t job_expected_run_s(const struct job *job)
{
    if (!job->log || !job->log->progress || job->log->progress->latest.remaining_s < 0 || job->start <= 0)
        return UNKNOWN;
    int64_t so_far = job_phase(job) == PHASE_ENDED ? job->elapsed_s : job->log->read_at - job->start;
    return so_far + job->log->progress->latest.remaining_s;
}

bool job_has_gpus_by_task(const struct job *job)
{
    const struct job_detail *detail = job->detail;
    if (!detail || detail->brief || detail->from_accounting || job->gpus <= 0)
        return false;
    /* --ntasks-per-gpu has no column, and leaves all three empty. */
    return strstr(str_or(detail->tres_per_task, ""), "gpu") ||
           (!strstr(str_or(detail->tres_per_node, ""), "gpu") &&
            !strstr(str_or(detail->tres_per_job, ""), "gpu"));
}

const char *job_script_archived(const struct job *job)
{
    return job->archived ? job->archived->script : NULL;
}

const char *job_script_as_run(const struct job *job)
{
    return str_or(job_script_archived(job), job->script);
}

const struct saved_files *job_saved_files(const struct job *job)
{
    return job->detail ? job->detail->saved : NULL;
}
