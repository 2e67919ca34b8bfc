#include "judge/groups/usage_totals.h"

#include "util/units.h"

static void spend(struct spending *spending, double amount, double seconds, double pct)
{
    if (amount <= 0)
        return;
    spending->reserved += amount * seconds;
    if (!isnan(pct)) {
        spending->measured += amount * seconds;
        spending->used += amount * seconds * pct / 100;
    }
}

void usage_totals_add(struct usage_totals *totals, const struct job_facts *facts)
{
    const struct job *job = facts->job;
    const struct efficiency *figures = &facts->figures;
    int64_t count = job->key.kind == ID_RANGE ? job_id_count(job->id) : !job->ran_again;
    enum job_phase phase = job_phase(job);
    totals->jobs += count;
    if (phase == PHASE_WAITING || phase == PHASE_RUNNING)
        totals->unfinished += count;
    else if (facts->ending == ENDING_DONE)
        totals->completed += count;
    else if (phase == PHASE_ENDED)
        totals->failed += count;
    totals->stale += figures->stale;
    for (size_t i = 0; i < RULE_COUNT; i++)
        totals->worst = MAX_OF(totals->worst, (enum severity)facts->verdicts[i]);
    if (figures->stale || figures->basis == BASIS_NOT_STARTED || job->elapsed_s < 0)
        return;
    double seconds = (double)job->elapsed_s;
    totals->brief += figures->basis == BASIS_FINAL && seconds < facts->config->findings_short_job;
    totals->elapsed_s += seconds;
    /* CPU time that a kill may have lost would count as waste. */
    bool cpu_counts =
        !figures->cpu_doubt || (figures->cpu_doubt == DOUBT_KILLED && !facts->verdicts[RULE_unreliable]);
    spend(&totals->spent[RESOURCE_CPU], job->cpus, seconds, cpu_counts ? figures->cpu_pct : NAN);
    double mem_pct = figures->mem_pct > 100 ? 100 : figures->mem_pct;
    spend(&totals->spent[RESOURCE_MEM], (double)job->mem_alloc_bytes, seconds,
          figures->mem_doubt == DOUBT_INCOMPLETE ? NAN : mem_pct);
    spend(&totals->spent[RESOURCE_GPU], job->gpus, seconds, figures->gpu_pct);
}

double spending_pct(const struct spending *spending)
{
    return spending->measured > 0 ? 100 * spending->used / spending->measured : NAN;
}

double spending_unused(const struct spending *spending)
{
    return spending->measured > 0 ? fmax(spending->measured - spending->used, 0) : NAN;
}
