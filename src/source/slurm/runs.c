#include "source/slurm/runs.h"

#include "model/run.h"
#include "source/slurm/named_runs.h"
#include "source/slurm/queue.h"
#include "source/slurm/sacct.h"
#include "source/slurm/stored.h"
#include "source/slurm/usage.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"

enum {
    MAX_SSTATS = 5, /* with the queue and the site, within the opening burst of 25 RPCs */
    LAG_TIMEOUT_MS = 12000,
    LAG_INTERVAL_MS = 500,
    OPTIONAL_TIMEOUT_MS = 2000, /* for an answer that the jobs can do without */
    REUSED_AFTER_S = 30 * DAY,  /* sooner than any site gets through its numbers */
};

enum need { NEED_NONE, NEED_TO_BE_SURE, NEED_FACTS };

struct load {
    struct slurm *slurm;
    enum runs_wanted wanted;
    char *ids;
    struct query *whole, *part;
    struct timer timer;
    struct run_table accounted;
    struct jobs queued, merged;
    struct outcome accounting, controller;
    enum need need; /* of the controller */
    int64_t lag_until_ms;
    int sstats;
    /* The submit line and the logs' names take a query of their own. For one job it runs beside the first. */
    struct job *detail_holder;
    struct query *detail;

    job_sink *on_job;
    query_done *on_done;
    void *context;
};

static bool has_just_ended(const struct job *job)
{
    return job->end > 0 && clock_now() - job->end < 2 * MINUTE;
}

static enum need need_of_controller(const struct load *load)
{
    char *absent = named_runs_first_absent(&load->accounted.jobs, load->ids);
    enum need need = absent ? NEED_FACTS : NEED_NONE;
    free(absent);
    VEC_EACH (each, &load->accounted.jobs) {
        const struct job *job = *each;
        /* A stub belongs to no array or heterogeneous job, so one final part may be all that accounting
         * shows.
         */
        if (!run_is_final(job) || (job->key.kind != ID_PLAIN && has_just_ended(job)))
            return NEED_FACTS;
        /* Slurm uses its numbers again, and accounting may not have the new job yet. */
        if (!str_eq(job->user, load->slurm->user) || clock_now() - job->end > REUSED_AFTER_S)
            need = MAX_OF(need, NEED_TO_BE_SURE);
    }
    return need;
}

static bool accounting_is_behind(const struct load *load)
{
    VEC_EACH (job, &load->queued) {
        const struct job *record = run_table_find(&load->accounted, *job);
        bool ended = job_phase(*job) == PHASE_ENDED || (*job)->state == STATE_COMPLETING;
        bool has_end = record && (run_is_final(record) || record->state == STATE_REQUEUED);
        if (ended && (*job)->nodes && !has_end)
            return true;
    }
    return false;
}

/* Returns what is missing or may be behind, or NULL. */
static char *explain_gaps(const struct load *load, enum query_status *status)
{
    const char *accounting = load->accounting.message;
    const char *controller = load->controller.message;
    char *absent = named_runs_first_absent(&load->merged, load->ids);
    bool unrecorded = false;
    bool goes_on = false;
    VEC_EACH (job, &load->merged) {
        unrecorded |= job_phase(*job) == PHASE_ENDED && !(*job)->accounted && load->wanted != RUNS_LATEST;
        goes_on |= job_phase(*job) != PHASE_ENDED;
    }
    bool lacks_state = controller && goes_on && load->wanted == RUNS_LATEST;
    *status = absent || unrecorded || lacks_state ? QUERY_FAILED : QUERY_OK;
    if (absent && !controller && (!accounting || load->accounting.status == QUERY_NO_ACCOUNTING))
        *status = QUERY_NO_JOB;
    char *message = NULL;
    if (lacks_state || (absent && (controller || load->accounting.status == QUERY_NO_SLURM)))
        message = xstrdup(str_or(controller, accounting));
    else if (absent && accounting)
        message = xasprintf(_("Job %s is not in the queue. %s"), absent, accounting);
    else if (absent)
        message = xasprintf(_("Slurm knows no job %s; check the id with sjtop list --since 7d."), absent);
    else if (unrecorded)
        message = xstrdup(str_or(
            accounting, _("Accounting has not recorded the end of the job yet; try again in a moment.")));
    else if (controller && load->wanted != RUNS_LATEST)
        message = xasprintf(_("This is accounting's record, which may be behind. %s"), controller);
    free(absent);
    return message;
}

static bool detail_fits(const struct load *load)
{
    if (load->merged.len != 1)
        return false;
    const struct job *job = load->merged.at[0];
    return load->detail_holder && job->id == load->detail_holder->id &&
           job->user == load->detail_holder->user && steps_find(&job->steps, "batch");
}

static void finish(void *context)
{
    struct load *load = context;
    struct query_result result = {.errors = "", .output = ""};
    char *message = explain_gaps(load, &result.status);
    result.message = message;
    if (detail_fits(load))
        job_take_detail(load->merged.at[0], load->detail_holder->detail);
    VEC_EACH (job, &load->merged) {
        if ((*job)->key.kind == ID_RANGE && strchr(load->ids, '[') && load->wanted != RUNS_LATEST)
            named_runs_narrow_range(*job, load->ids);
        load->on_job(load->context, *job);
    }
    load->merged.len = 0;
    load->on_done(load->context, &result);
    free(message);
    query_cancel(load->whole);
}

static void detail_done(void *context, const struct query_result *result)
{
    (void)result;
    struct load *load = context;
    load->detail = NULL;
    if (load->timer.due_ms && load->timer.fire == finish)
        finish(load);
}

static void sampling_done(void *context, const struct query_result *result)
{
    (void)result;
    struct load *load = context;
    load->part = NULL;
    timer_start(&load->timer, load->detail && detail_fits(load) ? OPTIONAL_TIMEOUT_MS : 0, finish, load);
}

static bool may_sstat(void *load, size_t index)
{
    (void)index;
    return ((struct load *)load)->sstats++ < MAX_SSTATS;
}

static void sample_running(struct load *load)
{
    struct jobs running = {0};
    int64_t messages = 0;
    bool may_sample = load->wanted == RUNS_SAMPLED && !load->controller.message && !load->slurm->cluster;
    VEC_EACH (job, &load->merged) {
        if (may_sample && messages < USAGE_MESSAGES_A_COMMAND && (*job)->state == STATE_RUNNING &&
            (*job)->raw_id && str_eq((*job)->user, load->slurm->user)) {
            messages += usage_messages(*job);
            jobs_add(&running, *job);
        }
    }
    load->part = usage_sample(load->slurm, &(struct usage_spec){.jobs = running.at,
                                                                .count = running.len,
                                                                .may_sstat = may_sstat,
                                                                .on_done = sampling_done,
                                                                .context = load});
    VEC_FREE(&running);
}

static void merge(struct load *load)
{
    VEC_EACH (job, &load->queued)
        run_table_add(&load->accounted, *job);
    load->merged = run_table_take(&load->accounted);
    /* Accounting learns late which tasks have left an array's waiting range. */
    for (size_t i = load->merged.len; load->queued.len && i-- > 0;) {
        struct job *job = load->merged.at[i];
        if (job->key.kind == ID_RANGE && !job->from_controller && job_phase(job) == PHASE_WAITING) {
            job_free(job);
            VEC_REMOVE(&load->merged, i);
        }
    }
    load->queued.len = 0;
    named_runs_drop_reused(&load->merged, load->ids);
    if (load->wanted == RUNS_LATEST)
        named_runs_keep_latest(&load->merged);
    sample_running(load);
}

static void take_accounted(void *load, struct job *job)
{
    run_table_add(&((struct load *)load)->accounted, job);
}

static void take_queued(void *load, struct job *job)
{
    jobs_add(&((struct load *)load)->queued, job);
}

static void advance(struct load *load);

static void accounting_done(void *context, const struct query_result *result)
{
    struct load *load = context;
    outcome_set(&load->accounting, result);
    advance(load);
}

static void ask_accounting(void *context)
{
    struct load *load = context;
    run_table_free(&load->accounted);
    load->part = sacct_jobs(load->slurm, &(struct job_filter){.ids = load->ids}, take_accounted,
                            accounting_done, load);
}

static void controller_done(void *context, const struct query_result *result)
{
    struct load *load = context;
    outcome_set(&load->controller, load->need == NEED_FACTS ? result : &(struct query_result){0});
    load->lag_until_ms = clock_awake_ms() + LAG_TIMEOUT_MS;
    advance(load);
}

/* A job that has ended can do without a controller that is down. */
static void ask_controller(struct load *load)
{
    struct slurm *slurm = load->slurm;
    int64_t timeout_ms = slurm->timeout_ms;
    slurm->timeout_ms = load->need == NEED_FACTS ? timeout_ms : MIN_OF(timeout_ms, OPTIONAL_TIMEOUT_MS);
    load->part =
        queue_jobs(slurm, &(struct job_filter){.ids = load->ids}, take_queued, controller_done, load);
    slurm->timeout_ms = timeout_ms;
}

static void advance(struct load *load)
{
    bool latest = load->wanted == RUNS_LATEST;
    bool has_slurm = load->accounting.status != QUERY_NO_SLURM && load->controller.status != QUERY_NO_SLURM;
    load->part = NULL;
    if (!load->controller.done)
        load->need = latest ? NEED_FACTS : need_of_controller(load);
    if (!load->accounting.done && (!latest || (load->controller.done && !load->queued.len && has_slurm)))
        ask_accounting(load);
    else if (!load->controller.done && load->need && has_slurm)
        ask_controller(load);
    else if (!latest && !load->accounting.message && accounting_is_behind(load) &&
             clock_awake_ms() < load->lag_until_ms)
        timer_start(&load->timer, LAG_INTERVAL_MS, ask_accounting, load);
    else
        merge(load);
}

static void release(void *context)
{
    struct load *load = context;
    query_cancel(load->part);
    query_cancel(load->detail);
    timer_stop(&load->timer);
    run_table_free(&load->accounted);
    jobs_free(&load->queued);
    jobs_free(&load->merged);
    job_free(load->detail_holder);
    free(load->accounting.message);
    free(load->controller.message);
    free(load->ids);
    free(load);
}

struct query *runs_load(struct slurm *slurm, enum runs_wanted wanted, const struct job_filter *filter,
                        job_sink *on_job, query_done *on_done, void *context)
{
    if (wanted == RUNS_QUEUED || wanted == RUNS_ACCOUNTED)
        return (wanted == RUNS_QUEUED ? queue_jobs : sacct_jobs)(slurm, filter, on_job, on_done, context);
    struct load *load = xmalloc(sizeof *load);
    *load = (struct load){.slurm = slurm,
                          .wanted = wanted,
                          .ids = xstrdup(filter->ids),
                          .on_job = on_job,
                          .on_done = on_done,
                          .context = context};
    load->detail_holder = wanted == RUNS_SAMPLED && !strchr(load->ids, '[') ? job_new(load->ids) : NULL;
    if (load->detail_holder) {
        intern_set(&load->detail_holder->user, slurm->user);
        load->detail = stored_detail(slurm, &load->detail_holder, 1, detail_done, load);
    }
    advance(load);
    return load->whole = query_of_parts(release, load);
}

static void collect(void *answer, struct job *job)
{
    jobs_add(&((struct runs_answer *)answer)->jobs, job);
}

static void collected(void *answer, const struct query_result *result)
{
    ((struct runs_answer *)answer)->query = NULL;
    outcome_set(answer, result);
}

void runs_ask(struct slurm *slurm, enum runs_wanted wanted, const struct job_filter *filter,
              struct runs_answer *answer)
{
    answer->query = runs_load(slurm, wanted, filter, collect, collected, answer);
}

bool runs_wait(struct slurm *slurm, enum runs_wanted wanted, const struct job_filter *filter,
               struct runs_answer *answer)
{
    runs_ask(slurm, wanted, filter, answer);
    return outcome_wait(&answer->outcome);
}

void runs_answer_clear(struct runs_answer *answer)
{
    query_cancel(answer->query);
    jobs_free(&answer->jobs);
    free(answer->outcome.message);
    *answer = (struct runs_answer){0};
}

bool runs_can_filter_by(const char *name)
{
    return name && !strpbrk(name, ",\"'\\ ");
}
