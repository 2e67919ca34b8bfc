#include "judge/findings/assess.h"

#include "util/str.h"

static const struct {
    const char *code;

    void (*explain)(const struct job_facts *facts, struct finding *finding);
} rules[] = {
#define X(name, code) {code, explain_##name},
    RULES(X)
#undef X
};

/* What costs nothing much beside a GPU, and what a shell or a notebook does by nature. */
static const char excused_by_gpus[] = "cpu-low cpu-serial cores-idle imbalance mem-low";
static const char excused_by_idling[] =
    "cpu-low cpu-serial cores-idle nodes-idle imbalance mem-low gpu-low io-wait stalled maybe-hung";

static inline enum severity in_context(const struct job_facts *facts, const char *code,
                                       enum severity severity)
{
    bool excused = severity > SEVERITY_INFO &&
                   ((facts->job->gpus > 0 && str_listed(excused_by_gpus, code)) ||
                    (facts->context.idles_on_purpose && str_listed(excused_by_idling, code)));
    return excused ? SEVERITY_INFO : severity;
}

const char *rule_code(enum rule rule)
{
    return rules[rule].code;
}

void job_facts_of(const struct job *job, const struct site *site, const struct config *config,
                  struct job_facts *out)
{
    *out = (struct job_facts){.job = job, .config = config};
    bool waits = job_phase(job) == PHASE_WAITING;
    if (!waits)
        context_of(job, site, &out->context);
    efficiency_of(job, out->context.cache_counts, &out->figures);
    if (waits)
        return;
        /* Spelt out, since calls through the table cost more than most rules do. */
#define X(name, code) out->verdicts[RULE_##name] = (uint8_t)in_context(out, code, judge_##name(out));
    RULES(X)
#undef X

    for (size_t i = 0; *config->findings_ignore && i < RULE_COUNT; i++)
        if (out->verdicts[i] && str_listed(config->findings_ignore, rules[i].code))
            out->verdicts[i] = SEVERITY_NONE;
}

/* Forecasts mean nothing once the job has ended. */
static bool still_holds(const struct job_facts *facts, const struct finding *seen)
{
    return !str_listed(facts->config->findings_ignore, seen->code) &&
           (job_phase(facts->job) == PHASE_RUNNING ||
            !str_listed("mem-near-limit time-near-limit", seen->code));
}

void assess_explain(const struct job_facts *facts, struct assessment *out)
{
    *out = (struct assessment){.figures = facts->figures};
    const struct observed *observed = job_phase(facts->job) == PHASE_WAITING ? NULL : facts->job->observed;
    for (size_t i = 0; i < RULE_COUNT; i++) {
        /* Samples name cores and nodes, so their finding is the better one. */
        const struct finding *seen = observed ? findings_get(&observed->findings, rules[i].code) : NULL;
        if (seen && still_holds(facts, seen)) {
            findings_add_copy(&out->findings, seen);
        } else if (facts->verdicts[i]) {
            struct finding *finding = VEC_ADD(&out->findings);
            *finding = (struct finding){.code = rules[i].code, .severity = facts->verdicts[i]};
            rules[i].explain(facts, finding);
        }
    }
    if (observed) {
        VEC_EACH (seen, &observed->findings)
            if (still_holds(facts, seen) && !findings_get(&out->findings, seen->code))
                findings_add_copy(&out->findings, seen);
        VEC_EACH (finding, &out->findings)
            finding->severity = in_context(facts, finding->code, finding->severity);
    }
    findings_sort(&out->findings);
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
}
