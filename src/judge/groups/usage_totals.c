#include "judge/groups/usage_totals.h"

#include "util/units.h"

static void spend(struct spending *spending, double amount, double seconds, double pct)
{
    spending->unknown += amount < 0;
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
    else if (phase == PHASE_ENDED && !job->work.superseded_by)
        totals->failed += count;
    totals->stale += figures->stale;
    for (size_t i = 0; i < RULE_COUNT; i++)
        totals->worst = MAX_OF(totals->worst, (enum severity)facts->verdicts[i]);
    for (size_t i = 0; job->elapsed_s < 0 && i < RESOURCE_COUNT; i++)
        totals->spent[i].unknown++;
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
    totals->spent[RESOURCE_CPU].reserved += job->extra_cpu_s;
    totals->spent[RESOURCE_MEM].reserved += job->extra_byte_s;
    /* Accounting has only the peak of a GPU's use, which tells its mean only if it is zero. */
    double peak = figures->gpu_is_mean || figures->gpu_untouched ? NAN : figures->gpu_most_pct;
    spend(&totals->spent[RESOURCE_GPU], job->gpus, seconds,
          figures->gpu_is_mean ? figures->gpu_pct
          : peak == 0          ? 0
                               : NAN);
    if (peak > 0 && peak < 100)
        totals->spent[RESOURCE_GPU].above_peak += job->gpus * seconds * (1 - peak / 100);
}

double spending_pct(const struct spending *spending)
{
    return spending->measured > 0 ? 100 * spending->used / spending->measured : NAN;
}

double spending_reserved(const struct spending *spending)
{
    return spending->unknown && spending->reserved <= 0 ? NAN : spending->reserved;
}

double spending_unused(const struct spending *spending)
{
    return spending->measured > 0 || spending->above_peak > 0
               ? fmax(spending->measured - spending->used, 0) + spending->above_peak
               : NAN;
}
