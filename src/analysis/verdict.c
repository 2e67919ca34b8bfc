#include "analysis/verdict.h"

#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"

void verdict_facts(const struct source *source, const struct job *job, struct job_facts *out)
{
    job_facts_of(job, source->site, source->config, out);
}

void verdict_of_job(const struct source *source, const struct job *job, struct verdict *out)
{
    *out = (struct verdict){0};
    verdict_facts(source, job, &out->facts);
    assess_explain(&out->facts, &out->assessment);
}

void verdict_free(struct verdict *verdict)
{
    assessment_free(&verdict->assessment);
    strings_free(&verdict->advice);
}

static bool is_waste(const struct finding *finding)
{
    return str_listed(
        "cpu-low cpu-serial cores-idle nodes-idle imbalance mem-low gpu-idle gpu-low many-short-jobs",
        finding->code);
}

enum severity finding_alarm(const struct finding *finding)
{
    return is_waste(finding) ? MIN_OF(finding->severity, SEVERITY_WARNING) : finding->severity;
}

/* What was left unused, in core-hours. A GPU counts as 16 cores, and 4 GiB as one. */
static double waste_of(const struct usage_totals *totals)
{
    static const double cores[RESOURCE_COUNT] = {1, 1.0 / (4.0 * GIB), 16};
    double most = 0;
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        most = fmax(most, cores[i] * spending_unused(&totals->spent[i]) / HOUR);
    return most;
}

/* Waste under one core-hour is no reason to look. */
static struct row_verdict row_of(const struct findings *findings, bool wastes_little, bool was_killed,
                                 double cpu_pct, double mem_pct)
{
    struct row_verdict row = {.cpu_pct = cpu_pct, .mem_pct = mem_pct};
    const char *note = NULL;
    VEC_EACH (finding, findings) {
        enum severity alarm = wastes_little && is_waste(finding) ? SEVERITY_INFO : finding_alarm(finding);
        /* That a killed job's CPU time is in doubt would be said of every cancelled one. */
        if (alarm > row.severity && !(was_killed && str_eq(finding->code, "unreliable"))) {
            row.severity = alarm;
            note = finding->brief;
        }
    }
    row.note = note ? text_cut(note, i18n_limit(MAX_NOTE_WIDTH)) : NULL;
    return row;
}

struct row_verdict row_verdict_of(const struct verdict *verdict)
{
    const struct job_facts *facts = &verdict->facts;
    struct usage_totals totals = {0};
    if (verdict->assessment.findings.len)
        usage_totals_add(&totals, facts);
    /* What still runs can still be stopped, and goes on wasting until it is. */
    bool small = job_phase(facts->job) == PHASE_ENDED && waste_of(&totals) < 1;
    return row_of(&verdict->assessment.findings, small, facts->figures.cpu_doubt == DOUBT_KILLED,
                  facts->figures.cpu_pct, efficiency_shown_mem_pct(&facts->figures));
}

struct row_verdict row_verdict_in_set(const struct job_set *set, size_t index, const struct job_facts *facts)
{
    struct verdict verdict = {.facts = *facts};
    job_set_assess(set, index, facts, &verdict.assessment);
    struct row_verdict row = row_verdict_of(&verdict);
    verdict_free(&verdict);
    return row;
}

struct row_verdict row_verdict_of_group(const struct group *group, const struct config *config)
{
    struct findings findings = {0};
    group_judge(group, config, &findings);
    struct row_verdict row = row_of(&findings, !group->totals.unfinished && waste_of(&group->totals) < 1,
                                    false, spending_pct(&group->totals.spent[RESOURCE_CPU]),
                                    group->max_mem_pct > 0 ? group->max_mem_pct : NAN);
    findings_free(&findings);
    return row;
}

static void add_up(const struct source *source, const struct jobs *jobs, struct group *out)
{
    *out = (struct group){.kind = jobs->at[0]->key.kind == ID_PLAIN ? GROUP_NAME : GROUP_ARRAY};
    for (uint32_t i = 0; i < jobs->len; i++) {
        struct job_facts facts;
        verdict_facts(source, jobs->at[i], &facts);
        peak_use_add_run(&out->peak, &facts);
        group_add(out, i, &facts);
    }
    /* The steps of a workflow ask for different things, so no one request stands for all. */
    out->example_context.idles_on_purpose |= out->kind == GROUP_NAME;
}

struct row_verdict row_verdict_of_jobs(const struct source *source, const struct jobs *jobs)
{
    struct group group;
    add_up(source, jobs, &group);
    struct row_verdict row = row_verdict_of_group(&group, source->config);
    group_clear(&group);
    return row;
}

void verdict_of_jobs(const struct source *source, const struct jobs *jobs, struct findings *out)
{
    struct group group;
    add_up(source, jobs, &group);
    group_judge(&group, source->config, out);
    group_clear(&group);
}

struct row_verdict row_verdict_of_totals(const struct usage_totals *totals)
{
    unsigned long failed = (unsigned long)totals->failed;
    if (totals->worst < SEVERITY_WARNING)
        return (struct row_verdict){0};
    return (struct row_verdict){
        .severity = failed ? totals->worst : SEVERITY_WARNING,
        .note = failed ? xasprintf(ngettext("%lu did not complete", "%lu did not complete", failed), failed)
                       : xstrdup(_("see the notes"))};
}
