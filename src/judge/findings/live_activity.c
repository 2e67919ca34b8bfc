#include "judge/findings/live_activity.h"

#include "judge/findings/live_rules.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/units.h"

#include <math.h>

#define AWAKE_CPUS 0.05
#define QUIET_BPS 1024
#define WRITING_S 15

/* Each of these returns a sentence to be freed, or NULL if the job is not doing that. */

static char *waits_for_cpu(const struct live_facts *facts)
{
    struct cpu_demand worst;
    if (live_facts_is_starved(facts, &worst))
        return xasprintf(
            starved_by_binding(&worst)
                ? _("It is waiting for a CPU %.0f%% of the time, because its threads on %s are bound to the "
                    "same few cores.")
                : _("It is waiting for a CPU %.0f%% of the time, because %s is crowded with other work."),
            starved_pct(&worst), worst.node);
    VEC_EACH (node, &facts->nodes) {
        const struct recent_use *use = &(*node)->recent;
        if (use->cpus_waiting >= fmax(0.9 * use->cpus_busy, 0.5) &&
            use->cpus_waiting + use->cpus_busy > (double)(*node)->last.cpus + 0.5)
            return xasprintf(_("It is waiting for a CPU %.0f%% of the time, because it runs more threads on "
                               "%s than it has CPUs."),
                             percent_of(use->cpus_waiting, use->cpus_waiting + use->cpus_busy),
                             (*node)->name);
    }
    return NULL;
}

static double busiest_gpu_pct(const struct live_facts *facts)
{
    double pct = 0;
    VEC_EACH (node, &facts->nodes)
        VEC_EACH (gpu, &(*node)->last.gpus)
            pct = isnan(gpu->busy_pct) || gpu->busy_pct > pct ? gpu->busy_pct : pct;
    return pct;
}

static char *waits_for_storage(const struct live_facts *facts)
{
    double blocked = facts->sum.blocked;
    double pct = percent_of(blocked, blocked + facts->sum.cpus_busy);
    if (!(blocked > 0.3 && pct > facts->config->findings_io_wait) ||
        (busiest_gpu_pct(facts) > 50 && !live_facts_gpus_wait(facts)))
        return NULL;
    return xasprintf(_("It is waiting for storage %.0f%% of the time."), pct);
}

/* A rank that waits in MPI spins as one that computes does, so only one that sleeps gives it away. */
static char *waits_for_rank(const struct live_facts *facts)
{
    int64_t ranks = 0;
    VEC_EACH (node, &facts->nodes)
        ranks += (*node)->last.ranks.count;
    if (facts->sum.io_bps >= QUIET_BPS)
        return NULL;
    if (live_facts_gpus_wait(facts))
        return xstrdup(
            _("It is probably waiting for another rank: its GPUs read as busy, but draw near-idle power."));
    const struct node_series *odd =
        ranks > 1 && facts->sum.cpus_busy > 2 * AWAKE_CPUS
            ? live_facts_sleeping_rank(facts, 100 * facts->sum.cpus_busy / (double)ranks)
            : NULL;
    if (!odd || facts->now - facts->series->output.last_at < facts->window_s / 6 ||
        busiest_gpu_pct(facts) > 50)
        return NULL;
    return xasprintf(_("It is probably waiting for rank %lld on %s, which sleeps while the others spin."),
                     (long long)odd->last.ranks.idlest, odd->name);
}

static char *computes(const struct live_facts *facts)
{
    double gpu_pct = busiest_gpu_pct(facts);
    if (gpu_pct >= facts->config->findings_gpu_idle)
        return xasprintf(_("It is computing, on %.1f of %lld CPUs, with its busiest GPU at %.0f%%."),
                         facts->sum.cpus_busy, (long long)facts->cpus, gpu_pct);
    if (facts->sum.cpus_busy < AWAKE_CPUS * (double)facts->nodes.len)
        return NULL;
    return xasprintf(ngettext("It is computing, on %.1f of %lld CPU.",
                              "It is computing, on %.1f of %lld CPUs.", (unsigned long)facts->cpus),
                     facts->sum.cpus_busy, (long long)facts->cpus);
}

static char *writes(const struct live_facts *facts)
{
    const struct job_progress *progress = job_progress(facts->job);
    double at = fmax(facts->series->output.last_at, progress ? (double)facts->job->log->written_at : 0);
    /* An error comes in several pieces, which is no work. */
    if (!progress || !progress->advanced || facts->now - at > WRITING_S || job_log_ends_in_error(facts->job))
        return NULL;
    return xstrdup(_("It uses almost no CPU, but its log moves on."));
}

static char *sleeps(const struct live_facts *facts)
{
    if (!facts->whole || !(facts->sum.io_bps < QUIET_BPS) || isnan(busiest_gpu_pct(facts)) ||
        series_totals(facts->series, facts->now).gpus_unseen > 0)
        return NULL;
    return xstrdup(_("It is asleep: it uses no CPU, GPU or I/O."));
}

struct activity activity_of(const struct live_series *series, const struct job *job,
                            const struct config *config, double now)
{
    static const struct {
        const char *name;
        char *(*test)(const struct live_facts *facts);
    } kinds[] = {{"waiting-for-storage", waits_for_storage},
                 {"waiting-for-rank", waits_for_rank},
                 {"waiting-for-cpu", waits_for_cpu},
                 {"computing", computes},
                 {"writing", writes},
                 {"asleep", sleeps}};
    struct live_facts facts = live_facts_of(series, job, config, now);
    struct activity activity = {0};
    for (size_t i = 0; i < COUNT_OF(kinds) && facts.nodes.len && !activity.sentence; i++)
        activity = (struct activity){kinds[i].name, kinds[i].test(&facts)};
    if (!activity.sentence)
        activity = (struct activity){
            "unknown",
            xstrdup(facts.nodes.len ? _("It uses almost no CPU, and what it waits for cannot be seen.")
                                    : _("What it is doing can be seen only from inside the job."))};
    VEC_FREE(&facts.nodes);
    return activity;
}
