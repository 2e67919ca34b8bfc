#include "analysis/verdict.h"

#include "source/site_watch.h"

void verdict_facts(const struct source *source, const struct job *job, struct job_facts *out)
{
    job_facts_of(job, site_shared(), source->config, out);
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

static struct row_verdict row_of(struct findings *findings, double cpu_pct, double mem_pct)
{
    struct row_verdict row = {findings->len ? xstrdup(findings->at[0].brief) : NULL, findings_worst(findings),
                              cpu_pct, mem_pct};
    findings_free(findings);
    return row;
}

struct row_verdict row_verdict_in_set(const struct job_set *set, size_t index, const struct job_facts *facts)
{
    struct assessment assessment;
    job_set_assess(set, index, facts, &assessment);
    return row_of(&assessment.findings, facts->figures.cpu_pct, facts->figures.mem_pct);
}

struct row_verdict row_verdict_of_group(const struct group *group, const struct config *config)
{
    struct findings findings = {0};
    group_judge(group, config, &findings);
    return row_of(&findings, spending_pct(&group->totals.spent[RESOURCE_CPU]),
                  group->most_mem_pct > 0 ? group->most_mem_pct : NAN);
}

struct row_verdict row_verdict_of_tasks(const struct source *source, const struct jobs *tasks)
{
    struct group group = {.kind = GROUP_ARRAY};
    for (uint32_t i = 0; i < tasks->len; i++) {
        struct job_facts facts;
        verdict_facts(source, tasks->at[i], &facts);
        peak_use_add_run(&group.peak, &facts);
        group_add(&group, i, &facts);
    }
    return row_verdict_of_group(&group, source->config);
}
