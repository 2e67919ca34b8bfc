/* Gets a report's jobs from accounting, and from the controller where accounting is behind. */
#include "cli/report.h"

#include "cli/progress.h"
#include "judge/findings/recorded.h"
#include "judge/sizing/size_limits.h"
#include "show/pages/job_set_page.h"
#include "source/recording/load.h"
#include "source/slurm/queue.h"
#include "source/slurm/sacct.h"
#include "source/slurm/site.h"
#include "source/slurm/sstat.h"
#include "util/str.h"

enum {
    MOST_SAMPLED = 5, /* with the queue and the site, within the opening burst of 25 RPCs */
    MOST_RECORDINGS = 2000,
    LAG_PATIENCE_MS = 12000,
    LAG_PAUSE_MS = 500,
    SITE_PATIENCE_MS = 5000,
};

struct answer {
    struct outcome outcome;
    struct jobs jobs;
};

static void take_job(void *answer, struct job *job)
{
    jobs_add(&((struct answer *)answer)->jobs, job);
}

static void answer_free(struct answer *answer)
{
    jobs_free(&answer->jobs);
    free(answer->outcome.message);
    *answer = (struct answer){0};
}

static void ask_accounts(const struct report *report, struct answer *answer)
{
    answer_free(answer);
    sacct_jobs(report->call->slurm, &(struct job_filter){.ids = report->ids}, take_job, outcome_set, answer);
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

static bool selects(const char *id, const struct job *job)
{
    return job_set_filter_takes(&(struct job_filter){.ids = id}, job);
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
            found = selects(*id, jobs->at[i]);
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

static bool needs_controller(const struct report *report, const struct jobs *accounted)
{
    char *absent = first_absent(report->ids, accounted);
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

static void wait_for_accounts(const struct report *report, struct answer *accounts, const struct jobs *queued)
{
    for (int64_t until = clock_ms() + LAG_PATIENCE_MS;
         !accounts->outcome.message && is_behind(&accounts->jobs, queued) && clock_ms() < until;) {
        struct timer pause = {0};
        bool over = false;
        timer_start(&pause, LAG_PAUSE_MS, set_flag, &over);
        loop_until(&over);
        ask_accounts(report, accounts);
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

static void sample_running(const struct invocation *call, struct jobs *jobs)
{
    struct outcome outcomes[MOST_SAMPLED] = {0};
    size_t count = 0;
    VEC_EACH (job, jobs)
        if (count < MOST_SAMPLED && (*job)->state == STATE_RUNNING && (*job)->raw_id &&
            !call->slurm->cluster && str_eq((*job)->user, call->slurm->user))
            sstat_sample(call->slurm, *job, outcome_set, &outcomes[count++]);
    for (size_t i = 0; i < count; i++) {
        outcome_wait(&outcomes[i]);
        free(outcomes[i].message);
    }
}

static void enter_job(struct report *report, struct job *job)
{
    const struct config *config = &report->call->config;
    if (report->store.len < MOST_RECORDINGS && job_phase(job) != PHASE_WAITING &&
        !cli_option(report->call, "seff")) {
        struct recording_summary *summary = recording_load(config, job);
        recorded_observe(job, summary, config);
        recording_summary_free(summary);
    }
    job_store_add(&report->store, job);
}

/* Slurm uses its numbers again, so an old record under the same id may be someone else's job. */
static void enter_runs(struct report *report, struct jobs *jobs)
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
            enter_job(report, jobs->at[i]);
        else
            job_free(jobs->at[i]);
    }
    VEC_FREE(&kept);
    VEC_FREE(jobs);
}

static void job_set_again(struct report *report)
{
    job_set_free(&report->set);
    job_set_build(&report->set, &report->store, &report->site, &report->call->config, &report->filter);
}

static int explain_gaps(struct report *report, const struct answer *accounts, const struct answer *queue)
{
    const char *trouble = accounts->outcome.message;
    char *absent = first_absent(report->ids, &accounts->jobs);
    bool unrecorded = false;
    VEC_EACH (job, &accounts->jobs)
        unrecorded |= job_phase(*job) == PHASE_ENDED && !(*job)->accounted && (*job)->nodes;
    if (absent && accounts->outcome.status == QUERY_NO_SLURM)
        cli_warn("%s", trouble);
    else if (absent && trouble && !queue->outcome.message)
        cli_warn(_("Job %s is not in the queue. %s"), absent, trouble);
    else if (absent && (trouble || queue->outcome.message))
        cli_warn("%s", trouble ? trouble : queue->outcome.message);
    else if (absent)
        cli_warn(_("Slurm knows no job %s; check the id with sjtop list --since 7d."), absent);
    else if (unrecorded)
        cli_warn("%s", trouble
                           ? trouble
                           : _("Accounting has not recorded the end of the job yet; try again in a moment."));
    else if (queue->outcome.message)
        cli_warn(_("This is accounting's record, which may be behind. %s"), queue->outcome.message);
    report->incomplete = absent || unrecorded;
    free(absent);
    return accounts->jobs.len ? EXIT_DONE : EXIT_FAILED;
}

int report_fetch_jobs(struct report *report)
{
    struct answer accounts = {0};
    struct answer queue = {0};
    struct progress progress;
    progress_start(&progress, _("Waiting for accounting:"), &accounts.jobs.len);
    ask_accounts(report, &accounts);
    if (accounts.outcome.status != QUERY_NO_SLURM && needs_controller(report, &accounts.jobs)) {
        queue_jobs(report->call->slurm, &(struct job_filter){.ids = report->ids}, take_job, outcome_set,
                   &queue);
        outcome_wait(&queue.outcome);
        wait_for_accounts(report, &accounts, &queue.jobs);
        merge(&accounts.jobs, &queue.jobs);
        if (!queue.outcome.message && !cli_option(report->call, "seff"))
            sample_running(report->call, &accounts.jobs);
    }
    progress_end(&progress);
    int status = explain_gaps(report, &accounts, &queue);
    enter_runs(report, &accounts.jobs);
    answer_free(&accounts);
    answer_free(&queue);
    job_set_again(report);
    return status;
}

struct window {
    struct outcome outcome;
    struct report *report;
};

static void take_window_job(void *window, struct job *job)
{
    enter_job(((struct window *)window)->report, job);
}

/* The site only refines a report, so a controller that is down must not hold it up. The rules of each QOS
 * take a second round, which advice that only cuts can do without. */
static void load_site(struct report *report, bool may_raise)
{
    struct slurm *slurm = report->call->slurm;
    struct site *site = &report->site;
    int64_t timeout_ms = slurm->timeout_ms;
    slurm->timeout_ms = MIN_OF(timeout_ms, SITE_PATIENCE_MS);
    const char *user = job_store_get(&report->store, 0)->user;
    char *trouble = site_load(slurm, site, size_limits_site_parts(site), user);
    if (trouble && !(site_knows(site, SITE_PARTITIONS) && site_knows(site, SITE_LIMITS)))
        cli_warn(_("The advice is not checked against all of the site's limits. %s"), trouble);
    if (!trouble && may_raise)
        free(site_load(slurm, site, size_limits_site_parts(site) & ~site->known, user));
    free(trouble);
    slurm->timeout_ms = timeout_ms;
}

int report_fetch_window(struct report *report)
{
    /* States and names are chosen here, since the jobs that they leave out still bound the advice. */
    struct job_filter asked = report->filter;
    asked.states = asked.name = NULL;
    asked.ended_only = false;
    struct window window = {.report = report};
    struct progress progress;
    progress_start(&progress, _("Waiting for accounting:"), &report->store.len);
    sacct_jobs(report->call->slurm, &asked, take_window_job, outcome_set, &window);
    outcome_wait(&window.outcome);
    progress_end(&progress);
    int status = window.outcome.message ? cli_fail("%s", window.outcome.message) : EXIT_DONE;
    free(window.outcome.message);
    if (status == EXIT_DONE && report->store.len && !cli_option(report->call, "seff"))
        load_site(report, true);
    report->filter.user = report->filter.partition = report->filter.account =
        NULL; /* sacct takes numbers too */
    job_set_again(report);
    return status;
}

/* The job whose evidence serves the one at INDEX. */
static uint32_t subject_for(const struct job_set *set, uint32_t index)
{
    const struct group *array = job_set_group(set, index, GROUP_ARRAY);
    return array && array->example != NO_JOB ? array->example : index;
}

static bool could_change(const struct job_set *set, uint32_t index, bool *may_raise)
{
    struct job_facts facts;
    struct sizing sizing;
    job_set_facts(set, index, &facts);
    job_set_size(set, index, &facts, NULL, &sizing);
    *may_raise |=
        sizing.after.limit_s > facts.job->limit_s || sizing.saved_cpu_s < 0 || sizing.saved_byte_s < 0;
    return sizing_changes(&sizing) || evidence_matters(&facts);
}

void report_gather(struct report *report, const char *script, bool always)
{
    struct job_set_rows rows;
    job_set_rows_of(&report->set, &rows);
    bool may_raise = false;
    bool needs_site = false;
    for (size_t i = 0; i < rows.len && !report->incomplete; i++) {
        uint32_t index = subject_for(&report->set, rows.at[i]);
        if (!could_change(&report->set, index, &may_raise) && !always)
            continue;
        needs_site = true;
        if (report->subjects.len == REPORT_MOST_IN_FULL)
            break;
        struct subject *subject = xmalloc(sizeof *subject);
        subject->index = index;
        evidence_gather(&subject->evidence, report->call->slurm, &report->call->config,
                        job_store_get(&report->store, index), script);
        VEC_PUSH(&report->subjects, subject);
    }
    VEC_FREE(&rows);
    if (!needs_site)
        return;
    load_site(report, may_raise);
    VEC_EACH (subject, &report->subjects) {
        const struct evidence *evidence = &(*subject)->evidence;
        loop_until(&evidence->done);
        if (evidence->error)
            cli_warn(_("Nothing is cut, since its other runs could not be looked at. %s"), evidence->error);
        bool marks = evidence->submission.exclusive || evidence->submission.requeues_itself;
        for (uint32_t i = 0; marks && i < report->store.len; i++) {
            if (subject_for(&report->set, i) != (*subject)->index)
                continue;
            struct job *job = job_copy(job_store_get(&report->store, i));
            submission_mark_job(&evidence->submission, job);
            job_store_replace(&report->store, i, job);
        }
    }
    job_set_again(report);
}

const struct evidence *report_evidence(const struct report *report, size_t index)
{
    VEC_EACH (subject, &report->subjects)
        if ((*subject)->index == subject_for(&report->set, (uint32_t)index))
            return &(*subject)->evidence;
    return NULL;
}

void report_size(const struct report *report, size_t index, const struct job_facts *facts, struct sizing *out)
{
    const struct evidence *evidence = report_evidence(report, index);
    const struct group *array = job_set_group(&report->set, index, GROUP_ARRAY);
    if (evidence)
        evidence_size(evidence, facts, array ? &array->peak : NULL, &report->site, out);
    else
        job_set_size(&report->set, index, facts, NULL, out);
}
