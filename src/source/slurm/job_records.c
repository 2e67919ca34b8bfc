#include "source/slurm/job_records.h"

#include "source/slurm/queue.h"
#include "source/slurm/sacct.h"
#include "source/slurm/usage.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

enum {
    MOST_SSTATS = 5, /* with the queue and the site, within the opening burst of 25 RPCs */

    LAG_PATIENCE_MS = 12000,
    LAG_PAUSE_MS = 500,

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

static bool needs_controller(const char *ids, const struct jobs *accounted)
{
    char *absent = first_absent(ids, accounted);
    bool needed = absent != NULL;
    free(absent);
    struct map last = {0};
    index_last_runs(accounted, &last);
    VEC_EACH (job, accounted)
        needed |= map_get(&last, (*job)->id) == job && (!is_settled(*job) || may_lack_siblings(*job));
    map_free(&last);
    return needed;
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

/* Accounting also learns late which tasks have left an array's waiting range. */
static void drop_outdated(struct jobs *accounted, const struct jobs *queued)
{
    for (size_t i = accounted->len; queued->len && i-- > 0;) {
        struct job *record = accounted->at[i];
        if ((record->key.kind == ID_RANGE && job_phase(record) == PHASE_WAITING) ||
            is_stub_of_a_part(record, queued)) {
            job_free(record);
            VEC_REMOVE(accounted, i);
        }
    }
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
            (*record)->start >= job->start) {
            if ((*record)->start == job->start)
                job_take_detail(*record, job->detail);
            job_free(job);
        } else if (record && (job_phase(*record) != PHASE_ENDED || (*record)->start == job->start)) {
            steps_copy(&job->steps, &(*record)->steps);
            job->req_cpus = (*record)->req_cpus;
            job->accounted = job_phase(job) == PHASE_RUNNING;
            job_free(*record);
            *record = job;
        } else {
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

/* Slurm uses its numbers again, so an old record under the same id may be someone else's job. */
static void keep_own_runs(struct jobs *jobs, struct jobs *out)
{
    struct map last = {0};
    index_last_runs(jobs, &last);
    VEC(bool) kept = {0};
    VEC_EACH (job, jobs) {
        const struct job *latest = *(struct job **)map_get(&last, (*job)->id);
        VEC_PUSH(&kept, (*job)->cluster != latest->cluster ||
                            ((*job)->user == latest->user && (*job)->name == latest->name));
    }
    map_free(&last);
    for (size_t i = 0; i < kept.len; i++) {
        if (kept.at[i])
            jobs_add(out, jobs->at[i]);
        else
            job_free(jobs->at[i]);
    }
    VEC_FREE(&kept);
    VEC_FREE(jobs);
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

void job_records_fetch(struct slurm *slurm, const char *ids, bool with_usage, struct job_records *out)
{
    struct answer accounts = {.slurm = slurm, .ids = ids};
    struct answer queue = {0};
    *out = (struct job_records){0};
    ask_accounts(&accounts);
    if (accounts.outcome.status != QUERY_NO_SLURM && needs_controller(ids, &accounts.jobs)) {
        queue_jobs(slurm, &(struct job_filter){.ids = ids}, take_job, outcome_set, &queue);
        outcome_wait(&queue.outcome);
        wait_for_accounts(&accounts, &queue.jobs);
        merge(&accounts.jobs, &queue.jobs);
        if (!queue.outcome.message && with_usage)
            sample_running(slurm, &accounts.jobs);
    }
    explain_gaps(&accounts, &queue, out);
    keep_own_runs(&accounts.jobs, &out->jobs);
    answer_free(&accounts);
    answer_free(&queue);
}
