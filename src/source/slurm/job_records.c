#include "source/slurm/job_records.h"

#include "model/task_list.h"
#include "source/slurm/queue.h"
#include "source/slurm/sacct.h"
#include "source/slurm/stored.h"
#include "source/slurm/usage.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/loop.h"
#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

enum {
    MOST_SSTATS = 5, /* with the queue and the site, within the opening burst of 25 RPCs */

    LAG_PATIENCE_MS = 12000,
    LAG_PAUSE_MS = 500,
    SURE_PATIENCE_MS = 2000,
    REUSED_AFTER_S = 30 * DAY, /* sooner than any site gets through its numbers */
};

struct answer {
    struct outcome outcome;
    struct jobs jobs;
    struct slurm *slurm;
    const char *ids;
};

static void take_job(void *answer, struct job *job)
{
    jobs_add(&((struct answer *)answer)->jobs, job);
}

static void answer_free(struct answer *answer)
{
    jobs_free(&answer->jobs);
    free(answer->outcome.message);
    answer->outcome = (struct outcome){0};
}

static void ask_accounts(struct answer *answer)
{
    answer_free(answer);
    sacct_jobs(answer->slurm, &(struct job_filter){.ids = answer->ids}, take_job, outcome_set, answer);
    outcome_wait(&answer->outcome);
}

static bool has_just_ended(const struct job *job)
{
    return job->end > 0 && clock_now() - job->end < 2 * MINUTE;
}

/* A job's end can reach slurmdbd before its start, and before its steps' ends. */
static bool is_settled(const struct job *job)
{
    bool behind = job_is_stub(job);
    VEC_EACH (step, &job->steps)
        behind |= state_phase(step->state) == PHASE_RUNNING && !step_is_probe(step);
    return job_phase(job) == PHASE_ENDED &&
           !(has_just_ended(job) && (behind || job->state == STATE_REQUEUED));
}

/* The first id that no job answers to, or NULL. The caller frees it. */
static char *first_absent(const char *ids, const struct jobs *jobs)
{
    struct strings list = {0};
    strings_split(&list, ids, ",");
    char *absent = NULL;
    VEC_EACH (id, &list) {
        bool found = false;
        for (size_t i = 0; i < jobs->len && !found; i++)
            found = job_answers_to(jobs->at[i], *id);
        if (!found && !absent)
            absent = xstrdup(*id);
    }
    strings_free(&list);
    return absent;
}

static void index_last_runs(const struct jobs *jobs, struct map *last)
{
    VEC_EACH (job, jobs)
        map_put(last, (*job)->id, job);
}

/* A stub belongs to no array or heterogeneous job, so one settled part may be all that accounting shows. */
static bool may_lack_siblings(const struct job *job)
{
    return job->key.kind != ID_PLAIN && has_just_ended(job);
}

/* Slurm uses its numbers again, and accounting may not have the new job yet. */
static bool may_be_outdated(const struct job *job, const char *caller)
{
    return !str_eq(job->user, caller) || clock_now() - job->end > REUSED_AFTER_S;
}

enum need { NEED_NONE, NEED_TO_BE_SURE, NEED_FACTS };

static enum need need_of_controller(const char *ids, const struct jobs *accounted, const char *caller)
{
    char *absent = first_absent(ids, accounted);
    enum need need = absent ? NEED_FACTS : NEED_NONE;
    free(absent);
    struct map last = {0};
    index_last_runs(accounted, &last);
    VEC_EACH (job, accounted) {
        if (map_get(&last, (*job)->id) != job)
            continue;
        if (!is_settled(*job) || may_lack_siblings(*job))
            need = NEED_FACTS;
        else if (!need && may_be_outdated(*job, caller))
            need = NEED_TO_BE_SURE;
    }
    map_free(&last);
    return need;
}

/* A job that has ended can do without a controller that is down. */
static void ask_controller(struct answer *answer, enum need need)
{
    struct slurm *slurm = answer->slurm;
    int64_t timeout_ms = slurm->timeout_ms;
    slurm->timeout_ms = need == NEED_FACTS ? timeout_ms : MIN_OF(timeout_ms, SURE_PATIENCE_MS);
    queue_jobs(slurm, &(struct job_filter){.ids = answer->ids}, take_job, outcome_set, answer);
    bool failed = !outcome_wait(&answer->outcome);
    slurm->timeout_ms = timeout_ms;
    if (failed && need != NEED_FACTS)
        answer_free(answer);
}

static bool is_behind(const struct jobs *accounted, const struct jobs *queued)
{
    struct map last = {0};
    index_last_runs(accounted, &last);
    bool behind = false;
    VEC_EACH (each, queued) {
        const struct job *job = *each;
        struct job **record = map_get(&last, job->id);
        bool ended = job_phase(job) == PHASE_ENDED || job->state == STATE_COMPLETING;
        behind |= ended && job->nodes && !(record && is_settled(*record));
    }
    map_free(&last);
    return behind;
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static void wait_for_accounts(struct answer *accounts, const struct jobs *queued)
{
    for (int64_t until = clock_ms() + LAG_PATIENCE_MS;
         !accounts->outcome.message && is_behind(&accounts->jobs, queued) && clock_ms() < until;) {
        struct timer pause = {0};
        bool over = false;
        timer_start(&pause, LAG_PAUSE_MS, set_flag, &over);
        loop_until(&over);
        ask_accounts(accounts);
    }
}

/* The stub of an array's task, or of a component, stands under its raw id as if it were a job of its own. */
static bool is_stub_of_a_part(const struct job *record, const struct jobs *queued)
{
    if (job_is_stub(record))
        VEC_EACH (job, queued)
            if ((*job)->raw_id == record->key.base && !str_eq((*job)->id, record->id))
                return true;
    return false;
}

static bool has_range_of(const struct jobs *queued, const struct job *record)
{
    VEC_EACH (job, queued)
        if ((*job)->key.kind == ID_RANGE && (*job)->raw_id == record->raw_id)
            return true;
    return false;
}

/* Accounting also learns late which tasks have left an array's waiting range, and spells a range in its own
 * way. */
static void drop_outdated(struct jobs *accounted, const struct jobs *queued)
{
    for (size_t i = accounted->len; queued->len && i-- > 0;) {
        struct job *record = accounted->at[i];
        if ((record->key.kind == ID_RANGE &&
             (job_phase(record) == PHASE_WAITING || has_range_of(queued, record))) ||
            is_stub_of_a_part(record, queued)) {
            job_free(record);
            VEC_REMOVE(accounted, i);
        }
    }
}

/* For a job that was cancelled as it waited, the controller gives that moment as its start, and accounting
 * none. */
static bool is_same_run(const struct job *record, const struct job *job)
{
    bool never_ran =
        !record->nodes && !job->nodes && job_phase(record) == PHASE_ENDED && job_phase(job) == PHASE_ENDED;
    return record->start == job->start || (never_ran && record->user == job->user);
}

/* The controller knows better how a job stands now; accounting has its steps. */
static void merge(struct jobs *jobs, struct jobs *queued)
{
    struct map last = {0};
    struct jobs new = {0};
    drop_outdated(jobs, queued);
    index_last_runs(jobs, &last);
    VEC_EACH (each, queued) {
        struct job *job = *each;
        struct job **record = map_get(&last, job->id);
        if (record && is_settled(*record) && job_phase(job) != PHASE_WAITING &&
            ((*record)->start > job->start || is_same_run(*record, job))) {
            if (is_same_run(*record, job))
                job_take_detail(*record, job->detail);
            job_free(job);
        } else if (record && (*record)->user == job->user &&
                   (job_phase(*record) != PHASE_ENDED || is_same_run(*record, job))) {
            steps_copy(&job->steps, &(*record)->steps);
            job->req_cpus = (*record)->req_cpus;
            job->resized = (*record)->resized;
            job->extra_cpu_s = (*record)->extra_cpu_s;
            job->extra_byte_s = (*record)->extra_byte_s;
            job->accounted = job_phase(job) == PHASE_RUNNING;
            job_free(*record);
            *record = job;
        } else {
            job->accounted = job_phase(job) == PHASE_ENDED && !job->nodes; /* there is nothing to wait for */
            jobs_add(&new, job);
        }
    }
    map_free(&last);
    VEC_EACH (job, &new)
        jobs_add(jobs, *job);
    VEC_FREE(&new);
    VEC_FREE(queued);
}

struct sampling {
    struct outcome outcome;
    int sstats;
};

static bool may_sstat(void *sampling, size_t index)
{
    (void)index;
    return ((struct sampling *)sampling)->sstats++ < MOST_SSTATS;
}

static void sample_running(struct slurm *slurm, const struct jobs *jobs)
{
    struct jobs running = {0};
    int64_t messages = 0;
    VEC_EACH (job, jobs) {
        if (messages < USAGE_MESSAGES_A_COMMAND && (*job)->state == STATE_RUNNING && (*job)->raw_id &&
            !slurm->cluster && str_eq((*job)->user, slurm->user)) {
            messages += usage_messages(*job);
            jobs_add(&running, *job);
        }
    }
    struct sampling sampling = {0};
    usage_sample(slurm, &(struct usage_spec){.jobs = running.at,
                                             .count = running.len,
                                             .may_sstat = may_sstat,
                                             .on_done = outcome_set,
                                             .context = &sampling});
    outcome_wait(&sampling.outcome);
    free(sampling.outcome.message);
    VEC_FREE(&running);
}

/* A stub has neither its name nor its array yet. */
static bool is_same_submission(const struct job *job, const struct job *newest)
{
    if (job->user != newest->user || job_is_stub(job) || job_is_stub(newest))
        return job->user == newest->user;
    bool same_kind = (job->key.kind == ID_PLAIN) == (newest->key.kind == ID_PLAIN);
    return job->key.base == newest->key.base && same_kind &&
           (job->id != newest->id || job->name == newest->name);
}

static void drop_older_namesakes(struct jobs *jobs, const char *id)
{
    const struct job *newest = NULL;
    int64_t latest = INT64_MIN;
    VEC_EACH (job, jobs) {
        if ((*job)->submit >= latest && job_answers_to(*job, id)) {
            latest = (*job)->submit;
            newest = *job;
        }
    }
    if (!newest)
        return;
    size_t kept = 0;
    VEC_EACH (each, jobs) {
        struct job *job = *each;
        if (job->cluster == newest->cluster && job_answers_to(job, id) && !is_same_submission(job, newest))
            job_free(job);
        else
            jobs->at[kept++] = job;
    }
    jobs->len = kept;
}

void job_records_drop_reused(struct jobs *jobs, const char *ids)
{
    struct strings list = {0};
    job_id_list_split(ids, &list);
    VEC_EACH (id, &list)
        drop_older_namesakes(jobs, *id);
    strings_free(&list);
}

/* One record stands for all the tasks that never started, of which only some may have been asked for. */
static void narrow_range(struct job *job, const char *ids)
{
    struct strings asked = {0};
    struct strings tasks = {0};
    struct strings kept = {0};
    job_id_list_split(ids, &asked);
    job_id_tasks(job->id, &tasks);
    VEC_EACH (task, &tasks) {
        bool wanted = false;
        VEC_EACH (id, &asked)
            wanted |= job_id_selects(*id, *task);
        if (wanted)
            strings_add(&kept, *task);
    }
    char *list = kept.len < tasks.len ? task_list_of(&kept) : NULL;
    if (list) {
        char *id = xasprintf("%u_[%s]", job->key.base, list);
        intern_set(&job->id, id);
        job_id_parse(id, &job->key);
        free(id);
    }
    free(list);
    strings_free(&asked);
    strings_free(&tasks);
    strings_free(&kept);
}

static void explain_gaps(const struct answer *accounts, const struct answer *queue, struct job_records *out)
{
    const char *trouble = accounts->outcome.message;
    char *absent = first_absent(accounts->ids, &accounts->jobs);
    bool unrecorded = false;
    VEC_EACH (job, &accounts->jobs)
        unrecorded |= job_phase(*job) == PHASE_ENDED && !(*job)->accounted && (*job)->nodes;
    if (absent && accounts->outcome.status == QUERY_NO_SLURM)
        out->remark = xasprintf("%s", trouble);
    else if (absent && trouble && !queue->outcome.message)
        out->remark = xasprintf(_("Job %s is not in the queue. %s"), absent, trouble);
    else if (absent && (trouble || queue->outcome.message))
        out->remark = xasprintf("%s", trouble ? trouble : queue->outcome.message);
    else if (absent)
        out->remark = xasprintf(_("Slurm knows no job %s; check the id with sjtop list --since 7d."), absent);
    else if (unrecorded)
        out->remark = xasprintf(
            "%s", trouble ? trouble
                          : _("Accounting has not recorded the end of the job yet; try again in a moment."));
    else if (queue->outcome.message)
        out->remark =
            xasprintf(_("This is accounting's record, which may be behind. %s"), queue->outcome.message);
    out->incomplete = absent || unrecorded;
    free(absent);
}

/* The submit line and the logs' names take a query of their own. For one job it runs beside the first. */
struct early_detail {
    struct job *job;
    struct query *query;
};

static void detail_done(void *context, const struct query_result *result)
{
    (void)result;
    struct early_detail *early = context;
    early->query = NULL;
}

static void ask_detail(struct slurm *slurm, const char *ids, struct early_detail *early)
{
    early->job = strchr(ids, '[') ? NULL : job_new(ids);
    if (!early->job)
        return;
    intern_set(&early->job->user, slurm->user);
    early->query = stored_detail(slurm, &early->job, 1, detail_done, early);
}

static void take_detail(struct early_detail *early, const struct jobs *jobs)
{
    struct job *job = jobs->len == 1 ? jobs->at[0] : NULL;
    bool fits = early->job && job && job->id == early->job->id && job->user == early->job->user &&
                steps_find(&job->steps, "batch");
    struct timer patience = {0};
    bool over = !fits;
    timer_start(&patience, SURE_PATIENCE_MS, set_flag, &over);
    while (early->query && !over)
        loop_step();
    timer_stop(&patience);
    query_cancel(early->query);
    if (fits)
        job_take_detail(job, early->job->detail);
    job_free(early->job);
}

void job_records_fetch(struct slurm *slurm, const char *ids, bool with_usage, struct job_records *out)
{
    struct answer accounts = {.slurm = slurm, .ids = ids};
    struct answer queue = {.slurm = slurm, .ids = ids};
    struct early_detail early = {0};
    if (with_usage)
        ask_detail(slurm, ids, &early);
    ask_accounts(&accounts);
    enum need need = need_of_controller(ids, &accounts.jobs, slurm->user);
    if (accounts.outcome.status != QUERY_NO_SLURM && need) {
        ask_controller(&queue, need);
        wait_for_accounts(&accounts, &queue.jobs);
        merge(&accounts.jobs, &queue.jobs);
        if (!queue.outcome.message && with_usage)
            sample_running(slurm, &accounts.jobs);
    }
    job_records_drop_reused(&accounts.jobs, ids);
    take_detail(&early, &accounts.jobs);
    explain_gaps(&accounts, &queue, out);
    VEC_EACH (job, &accounts.jobs)
        if ((*job)->key.kind == ID_RANGE && strchr(ids, '['))
            narrow_range(*job, ids);
    out->jobs = accounts.jobs;
    accounts.jobs = (struct jobs){0};
    answer_free(&accounts);
    answer_free(&queue);
}
