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

void tally_add(struct tally *tally, const struct trial *trial)
{
    const struct job *job = trial->job;
    const struct efficiency *figures = &trial->figures;
    int64_t count = job->key.kind == ID_RANGE ? job_id_count(job->id) : !job->ran_again;
    enum job_phase phase = job_phase(job);
    tally->jobs += count;
    if (phase == PHASE_WAITING || phase == PHASE_RUNNING)
        tally->unfinished += count;
    else if (job->state == STATE_COMPLETED && !figures->out_of_memory)
        tally->completed += count;
    else if (phase == PHASE_ENDED)
        tally->failed += count;
    tally->stale += figures->stale;
    for (size_t i = 0; i < RULE_COUNT; i++)
        tally->worst = MAX_OF(tally->worst, (enum severity)trial->verdicts[i]);
    if (figures->stale || figures->basis == BASIS_NOT_STARTED || job->elapsed_s < 0)
        return;
    double seconds = (double)job->elapsed_s;
    tally->brief += figures->basis == BASIS_FINAL && seconds < trial->config->findings_short_job;
    tally->elapsed_s += seconds;
    /* CPU time that a kill may have lost would count as waste. */
    bool cpu_counts =
        !figures->cpu_doubt || (figures->cpu_doubt == DOUBT_KILLED && !trial->verdicts[RULE_unreliable]);
    spend(&tally->spent[RESOURCE_CPU], job->cpus, seconds, cpu_counts ? figures->cpu_pct : NAN);
    double mem_pct = figures->mem_pct > 100 ? 100 : figures->mem_pct;
    spend(&tally->spent[RESOURCE_MEM], (double)job->mem_alloc_bytes, seconds,
          figures->mem_doubt == DOUBT_INCOMPLETE ? NAN : mem_pct);
    spend(&tally->spent[RESOURCE_GPU], job->gpus, seconds, figures->gpu_pct);
}

double spending_pct(const struct spending *spending)
{
    return spending->measured > 0 ? 100 * spending->used / spending->measured : NAN;
}

double spending_unused(const struct spending *spending)
{
    return spending->measured > 0 ? fmax(spending->measured - spending->used, 0) : NAN;
}
