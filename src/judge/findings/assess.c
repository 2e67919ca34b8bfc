#include "judge/findings/assess.h"

#include "judge/failure/failure.h"
#include "judge/findings/live_rules.h"
#include "judge/findings/rules_storage.h"
#include "model/site.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

typedef void explainer(const struct job_facts *facts, struct finding *finding);

static explainer *const explainers[RULE_COUNT] = {
#define X(name, code, topic, severity, needs, excused, accounting, ...) \
    WHERE_##accounting([RULE_##name] = explain_##name, )
    JOB_FINDINGS(X)
#undef X
};

/* What samples raised under that code, or NULL. Forecasts mean nothing once the job has ended. */
static const struct finding *sampled_finding(const struct job *job, enum rule rule)
{
    bool outdated = job_phase(job) != PHASE_RUNNING && rule == RULE_mem_near_limit;
    return job->observed && !outdated ? findings_get(&job->observed->findings, finding_kinds[rule].code)
                                      : NULL;
}

static void adjust_verdict(struct job_facts *facts, enum rule rule, unsigned loading)
{
    const struct finding_kind *kind = &finding_kinds[rule];
    const struct job *job = facts->job;
    unsigned excuses = (job->gpus > 0 ? BY_GPUS : 0) | (facts->context.idles_on_purpose ? BY_IDLING : 0);
    const struct finding *sampled = sampled_finding(job, rule);
    uint8_t *verdict = &facts->verdicts[rule];
    if (*facts->config->findings_ignore && str_listed(facts->config->findings_ignore, kind->code)) {
        *verdict = SEVERITY_NONE;
        return;
    }
    facts->waits_for |= kind->needs & loading & (*verdict ? NEEDS_BOTH : NEEDS_FILES);
    if (kind->needs & loading)
        *verdict = SEVERITY_NONE;
    /* Samples tell cache from memory and threads from cores themselves, so they never wait for the site. */
    if (sampled && !(kind->needs & loading & NEEDS_FILES))
        *verdict = (uint8_t)MAX_OF((enum severity) * verdict, sampled->severity);
    if (kind->excused & excuses)
        *verdict = (uint8_t)MIN_OF((enum severity) * verdict, SEVERITY_INFO);
    if (job->work.may_be_retried)
        *verdict = (uint8_t)MIN_OF((enum severity) * verdict, SEVERITY_WARNING);
    if (job->work.superseded_by && rule != RULE_chain_too_short && rule != RULE_chain_no_progress)
        *verdict = (uint8_t)MIN_OF((enum severity) * verdict, SEVERITY_INFO);
    /* A chain is judged over all its links. */
    if ((job->work.continues || job->work.links_needed) &&
        (rule == RULE_will_time_out || rule == RULE_time_near_limit))
        *verdict = SEVERITY_NONE;
    if (rule == RULE_gpu_idle && (excuses & BY_IDLING))
        *verdict = (uint8_t)MIN_OF((enum severity) * verdict, SEVERITY_WARNING);
}

void job_facts_of(const struct job *job, const struct site *site, const struct config *config,
                  struct job_facts *out)
{
    *out = (struct job_facts){.job = job, .config = config, .storage = site ? site->storage : NULL};
    bool waits = job_phase(job) == PHASE_WAITING;
    if (!waits)
        context_of(job, site, &out->context);
    efficiency_of(job, &out->context, &out->figures);
    if (waits) {
        out->verdicts[RULE_storage_full] = (uint8_t)judge_storage_full(out);
        if (out->verdicts[RULE_storage_full])
            adjust_verdict(out, RULE_storage_full, 0);
        return;
    }
    out->ending = ending_of(out);
    /* Spelt out, since calls through the table cost more than most rules do. */
#define X(name, code, topic, severity, needs, excused, accounting, ...) \
    WHERE_##accounting(out->verdicts[RULE_##name] = (uint8_t)judge_##name(out);)
    JOB_FINDINGS(X)
#undef X
    unsigned loading =
        (job->files == FACT_LOADING ? NEEDS_FILES : 0) | (out->context.site_loading ? NEEDS_SITE : 0);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (out->verdicts[rule] || sampled_finding(job, rule))
            adjust_verdict(out, rule, loading);
    /* A log that moves on disproves a stall, whatever samples said of it. */
    if (out->verdicts[RULE_stalled] && job_progress(job) && job->log->written_at > 0 &&
        (double)(job->log->read_at - job->log->written_at) < findings_window_s(config) / 2 &&
        job_progress(job)->advanced)
        out->verdicts[RULE_stalled] = SEVERITY_NONE;
    /* Processes that had to wait for their CPUs do not show how many they would use. */
    if (out->verdicts[RULE_cpu_starved])
        out->verdicts[RULE_cpu_serial] = out->verdicts[RULE_cpu_low] = SEVERITY_NONE;
    /* Whether a recording's memory figure replaces Slurm's depends on how the site counts cache. */
    if (job->observed && job_phase(job) == PHASE_ENDED)
        out->waits_for |= loading & NEEDS_SITE;
}

struct cause *assess_cause(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    bool goes_on = facts->ending == ENDING_NONE && job_phase(job) != PHASE_ENDED;
    if (job->files == FACT_LOADING || facts->ending == ENDING_DONE ||
        (goes_on && !facts->verdicts[RULE_crashed_running] && !facts->verdicts[RULE_failed]))
        return NULL;
    if (job->work.rule_log) {
        struct cause *of_rule = cause_copy(job->work.rule_log->cause);
        of_rule->script_line = 0;
        free(of_rule->script_text);
        of_rule->script_text = NULL;
        return of_rule;
    }
    struct cause *cause = job->log ? cause_copy(job->log->cause)
                                   : failure_cause(job, &facts->figures, job->script, NULL, facts->config);
    /* More time does not help every job that ran out of it, and only its figures can tell. */
    if (cause && (cause->code == CAUSE_TIME_LIMIT || job->got_own_signal) && facts_hit_time_limit(facts)) {
        cause->code = CAUSE_TIME_LIMIT;
        timeout_reword(facts, cause);
    }
    if (cause && cause->code == CAUSE_DISK_FULL)
        storage_name_limit(facts, cause);
    if (cause && job->work.superseded_by && !job->work.continues) {
        free(cause->remedy);
        cause->remedy = xasprintf(_("Job %u has since taken over."), job->work.superseded_by);
    }
    if (cause && job->work.may_be_retried && cause->side == SIDE_SITE) {
        free(cause->remedy);
        cause->remedy = xstrdup(_("Its workflow still runs, and may try it again."));
    }
    if (cause && job->ran_again) {
        free(cause->remedy);
        cause->remedy = xstrdup(_("Slurm has put it back in the queue, so there is nothing to do."));
    }
    return cause;
}

void assess_explain(const struct job_facts *facts, struct assessment *out)
{
    *out = (struct assessment){
        .figures = facts->figures, .ending = facts->ending, .waits_for = facts->waits_for};
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (!facts->verdicts[rule])
            continue;
        /* Samples name cores and nodes, so their words are the better ones. */
        const struct finding *sampled = sampled_finding(facts->job, rule);
        if (sampled)
            findings_add_copy(&out->findings, sampled);
        else
            explainers[rule](facts, findings_raise(&out->findings, rule));
        out->findings.at[out->findings.len - 1].severity = facts->verdicts[rule];
    }
    findings_sort(&out->findings);
    out->cause = assess_cause(facts);
}

void assess_job(const struct job *job, const struct site *site, const struct config *config,
                struct assessment *out)
{
    struct job_facts facts;
    job_facts_of(job, site, config, &facts);
    assess_explain(&facts, out);
}

void assessment_free(struct assessment *assessment)
{
    findings_free(&assessment->findings);
    cause_free(assessment->cause);
    assessment->cause = NULL;
}
