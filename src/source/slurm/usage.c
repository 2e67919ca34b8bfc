#include "source/slurm/usage.h"

#include "source/slurm/node_usage.h"
#include "source/slurm/runs.h"
#include "source/slurm/silent_nodes.h"
#include "source/slurm/site.h"
#include "source/slurm/sstat.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

/* Where slurmdbd is frozen or behind a firewall, sacct hangs; sstat does not need it. */
enum {
    STEPS_TIMEOUT_MS = 4000,
    STEPS_TIMEOUT_MS_A_JOB = 40,
    SSTAT_TIMEOUT_SHARE = 3,
    SSTAT_TIMEOUT_MS_A_MESSAGE = 20
};

struct member {
    struct request *request;
    struct query *sstat;
    bool has_steps, finished;
};

struct request {
    struct slurm *slurm;
    struct usage_spec spec;
    struct jobs jobs;       /* borrowed */
    struct member *members; /* beside the jobs */
    struct query *whole, *part, *settings;
    bool awaits_settings; /* and nothing else */
    struct timer timer;
    size_t sstats;
    int64_t began_at;
    struct outcome failure;
};

const char *usage_refusal(const struct slurm *slurm)
{
    if (!slurm || !slurm->site_state.poll_may_kill)
        return NULL;
    return _("Asking Slurm for a running job's usage could kill it here (OverMemoryKill).");
}

const char *usage_fallback(const struct slurm *slurm)
{
    if (!slurm->may_ask_nodes)
        return _("this site has switched off asking the nodes");
    if (!slurm->bridge)
        return _("libslurm is not in use");
    return slurm->nodes_unreadable ? _("sjtop cannot read the replies of this release of Slurm") : NULL;
}

int64_t usage_messages(const struct job *job)
{
    int64_t messages = 0;
    VEC_EACH (step, &job->steps)
        messages += node_usage_wants(step) ? MAX_OF(step->node_count, 1) : 0;
    return messages ? messages : 1 + MAX_OF(job->node_count, 1);
}

static void finish_job(struct request *request, size_t index)
{
    if (!request->members[index].finished && request->spec.on_job)
        request->spec.on_job(request->spec.context, index);
    request->members[index].finished = true;
}

static void finish(void *context)
{
    struct request *request = context;
    for (size_t i = 0; i < request->jobs.len; i++)
        finish_job(request, i);
    const struct outcome *failure = &request->failure;
    request->spec.on_done(request->spec.context,
                          &(struct query_result){failure->status, failure->message, "", ""});
    query_cancel(request->whole);
}

static void sstat_done(void *context, const struct query_result *result)
{
    struct member *member = context;
    struct request *request = member->request;
    member->sstat = NULL;
    if (result->status != QUERY_OK && !request->failure.done)
        outcome_set(&request->failure, result);
    finish_job(request, (size_t)(member - request->members));
    if (!--request->sstats)
        finish(request);
}

static void give_up_on_sstat(void *context)
{
    struct request *request = context;
    for (size_t i = 0; i < request->jobs.len; i++)
        if (request->members[i].sstat)
            silent_nodes_add(request->slurm, request->jobs.at[i]->nodes);
    for (size_t i = 0; i < request->jobs.len; i++)
        VEC_EACH (step, &request->jobs.at[i]->steps)
            if (step->sampled && node_usage_wants(step) &&
                request->jobs.at[i]->sampled_at >= request->began_at)
                silent_nodes_remove(request->slurm, step->nodes);
    finish(request);
}

static void ask_sstat(void *context)
{
    struct request *request = context;
    int64_t messages = 0;
    for (size_t i = 0; i < request->jobs.len; i++) {
        struct member *member = &request->members[i];
        if (!member->finished && request->spec.may_sstat(request->spec.context, i)) {
            member->sstat = sstat_sample(request->slurm, request->jobs.at[i], sstat_done, member);
            request->sstats++;
            messages += usage_messages(request->jobs.at[i]);
        }
    }
    if (!request->sstats)
        finish(request);
    else if (!request->spec.in_background)
        timer_start(&request->timer,
                    node_timeout_ms(request->slurm, 0) + messages * SSTAT_TIMEOUT_MS_A_MESSAGE,
                    give_up_on_sstat, request);
    else if (request->jobs.len > 1) /* one that hangs must not keep the others from their next sample */
        timer_start(&request->timer, request->slurm->timeout_ms / SSTAT_TIMEOUT_SHARE, finish, request);
}

static void nodes_answered(void *context, const struct job *job)
{
    struct request *request = context;
    for (size_t i = 0; i < request->jobs.len; i++)
        if (request->jobs.at[i] == job)
            finish_job(request, i);
}

static void nodes_done(void *context, const struct query_result *result)
{
    (void)result;
    ((struct request *)context)->part = NULL;
    ask_sstat(context);
}

static void ask_nodes(void *context)
{
    struct request *request = context;
    request->awaits_settings = request->settings != NULL;
    if (request->awaits_settings)
        return;
    if (request->failure.done || usage_refusal(request->slurm)) {
        finish(request);
        return;
    }
    for (size_t i = 0; i < request->jobs.len && !request->spec.in_background; i++)
        if (silent_nodes_include(request->slurm, request->jobs.at[i]->nodes))
            finish_job(request, i);
    struct jobs known = {0};
    for (size_t i = 0; i < request->jobs.len && !usage_fallback(request->slurm); i++)
        if (request->members[i].has_steps && !request->members[i].finished)
            jobs_add(&known, request->jobs.at[i]);
    request->part = node_usage_ask(request->slurm, &known, nodes_answered, nodes_done, request);
    VEC_FREE(&known);
    if (!request->part)
        ask_sstat(request);
}

static void settings_done(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->settings = NULL;
    if (result->status != QUERY_OK)
        outcome_set(&request->failure, result);
    if (request->awaits_settings)
        ask_nodes(request);
}

static void take_record(void *context, struct job *record)
{
    struct request *request = context;
    for (size_t i = 0; i < request->jobs.len; i++) {
        if (request->jobs.at[i]->id == record->id && job_phase(record) == PHASE_RUNNING) {
            request->members[i].has_steps = true;
            request->spec.on_record(request->spec.context, i, record);
            break;
        }
    }
    job_free(record);
}

static void steps_done(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->part = NULL;
    timer_stop(&request->timer);
    if (result->status != QUERY_OK && request->spec.on_no_steps)
        request->spec.on_no_steps(request->spec.context);
    ask_nodes(request);
}

static void give_up_on_steps(void *context)
{
    query_cancel(((struct request *)context)->part);
    steps_done(context, &(struct query_result){.status = QUERY_UNREACHABLE});
}

static void ask_steps(struct request *request)
{
    struct buf ids = {0};
    VEC_EACH (job, &request->jobs)
        buf_join(&ids, ",", (*job)->id);
    request->part =
        runs_load(request->slurm, RUNS_ACCOUNTED, &(struct job_filter){.ids = ids.data, .without_qos = true},
                  take_record, steps_done, request);
    buf_free(&ids);
    timer_start(&request->timer, STEPS_TIMEOUT_MS + STEPS_TIMEOUT_MS_A_JOB * (int64_t)request->jobs.len,
                give_up_on_steps, request);
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->part);
    query_cancel(request->settings);
    for (size_t i = 0; i < request->jobs.len; i++)
        query_cancel(request->members[i].sstat);
    timer_stop(&request->timer);
    VEC_FREE(&request->jobs);
    free(request->members);
    free(request->failure.message);
    free(request);
}

struct query *usage_sample(struct slurm *slurm, const struct usage_spec *spec)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm, .spec = *spec, .began_at = clock_now()};
    request->members = xcalloc(spec->count + 1, sizeof *request->members);
    for (size_t i = 0; i < spec->count; i++) {
        jobs_add(&request->jobs, spec->jobs[i]);
        request->members[i] = (struct member){.request = request, .has_steps = !spec->on_record};
    }
    if (spec->count && !site_is_fresh(slurm, SITE_CONFIG))
        request->settings = site_ask(slurm, SITE_CONFIG, NULL, settings_done, request);
    if (spec->on_record && spec->count && !spec->skips_accounting)
        ask_steps(request);
    else
        timer_start(&request->timer, 0, ask_nodes, request);
    return request->whole = query_of_parts(release, request);
}
