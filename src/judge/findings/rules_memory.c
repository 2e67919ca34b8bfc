/* What a job made of its memory and its GPUs. */
#include "judge/findings/rules.h"

#include "judge/wording.h"
#include "model/jobstats.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum severity judge_mem_low(const struct job_facts *facts)
{
    const struct efficiency *figures = &facts->figures;
    const struct config *config = facts->config;
    int64_t given = facts->job->mem_alloc_bytes;
    /* Memory often peaks late, so only a run that reached its end shows what it needs. */
    if (figures->basis != BASIS_FINAL || figures->shows_no_need || figures->mem_doubt ||
        !facts_ran_long(facts) || facts->context.mem_came_with_cpus)
        return SEVERITY_NONE;
    double fullest =
        percent_of((double)figures->mem_node_most_bytes * MAX_OF(facts->job->node_count, 1), (double)given);
    bool low = percent_of((double)figures->mem_most_bytes, (double)given) < config->findings_mem_low &&
               given - figures->mem_most_bytes > config->findings_mem_low_spare;
    return low && fmax(fullest, figures->mem_least_pct) < config->findings_mem_near_limit ? SEVERITY_WARNING
                                                                                          : SEVERITY_NONE;
}

void explain_mem_low(const struct job_facts *facts, struct finding *finding)
{
    finding_say(finding, _("It left much of its memory unused. Ask for less, and it starts sooner."));
    finding_say(finding, _("It used %s of its %s (%s)."), format_size(facts->figures.mem_used_bytes).text,
                format_size(facts->job->mem_alloc_bytes).text, format_pct(facts->figures.mem_pct).text);
    finding_set_brief(finding, _("memory underused"));
}

static bool may_be_cache(const struct job_facts *facts)
{
    return facts->context.cache_counts && !facts->figures.mem_without_cache;
}

enum severity judge_mem_near_limit(const struct job_facts *facts)
{
    if (facts->figures.out_of_memory ||
        !(facts->figures.mem_least_pct > facts->config->findings_mem_near_limit))
        return SEVERITY_NONE;
    return may_be_cache(facts) ? SEVERITY_INFO : SEVERITY_WARNING;
}

void explain_mem_near_limit(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    struct label pct = format_pct(facts->figures.mem_least_pct);
    const struct fullest_node *fullest = &facts->figures.fullest;
    if (may_be_cache(facts))
        finding_say(finding, _("Its memory looks full, but this cluster counts cached files. Watch a run "
                               "live to see the real use."));
    else if (facts->figures.mem_least_pct > 102)
        finding_say(finding, _("Its memory is over its limit. Ask for more next time. The limit is not "
                               "enforced here, or counts shared memory only once."));
    else
        finding_say(finding, _("A little more memory and it would be killed. Ask for more next time."));
    if (fullest_node_pct(fullest) >= facts->figures.mem_least_pct)
        finding_say(finding, _("Its memory reached %s of the %s that it has on %s."), pct.text,
                    format_size(fullest->limit_bytes).text, str_or(fullest->name, _("one node")));
    else
        finding_say(finding, _("Its memory reached %s of its %s."), pct.text,
                    format_size(job->mem_alloc_bytes).text);
    finding_set_brief(finding, _("memory nearly full"));
}

static bool can_judge_gpus(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    /* sstat gives the use of one moment, and a GPU may rest for a moment. */
    bool is_final =
        facts->figures.gpu_is_mean || facts->figures.gpu_untouched || job_phase(job) == PHASE_ENDED;
    return job->gpus > 0 && is_final && facts_ran_long(facts) && !job->damaged;
}

static int idle_by_jobstats(const struct job_facts *facts)
{
    struct jobstats stats = jobstats_of(facts->job);
    int idle = 0;
    VEC_EACH (node, &stats)
        VEC_EACH (gpu, &node->gpus)
            idle += gpu->pct < facts->config->findings_gpu_idle;
    jobstats_free(&stats);
    return idle;
}

enum severity judge_gpu_idle(const struct job_facts *facts)
{
    if (facts->figures.from_jobstats & JOBSTATS_GPU)
        return can_judge_gpus(facts) && idle_by_jobstats(facts) ? SEVERITY_CRITICAL : SEVERITY_NONE;
    if (!can_judge_gpus(facts) || !(facts->figures.gpu_most_pct < facts->config->findings_gpu_idle))
        return SEVERITY_NONE;
    return facts->figures.gpu_untouched ? SEVERITY_WARNING : SEVERITY_CRITICAL;
}

void explain_gpu_idle(const struct job_facts *facts, struct finding *finding)
{
    int gpus = facts->job->gpus;
    if (facts->figures.from_jobstats & JOBSTATS_GPU) {
        int idle = idle_by_jobstats(facts);
        finding_say(finding, _("Jobstats saw no work on %d of %d GPUs."), idle, gpus);
        finding_say(finding, "%s",
                    idle < gpus
                        ? _("Give each GPU a task, or ask for fewer.")
                        : _("Check that the program was built for GPUs and finds them, or ask for none."));
        finding_set_brief(finding, ngettext("%d GPU idle", "%d GPUs idle", (unsigned long)idle), idle);
        return;
    }
    finding_say(finding,
                ngettext("Slurm saw no work on its %d GPU.", "Slurm saw no work on its %d GPUs.",
                         (unsigned long)gpus),
                gpus);
    finding_say(finding, _("Check that the program was built for GPUs and finds them, or ask for none."));
    if (facts->figures.gpu_untouched)
        finding_say(finding,
                    _("A GPU that Slurm cannot measure looks the same, so confirm it in a live view."));
    finding_set_brief(finding, ngettext("%d GPU idle", "%d GPUs idle", (unsigned long)gpus), gpus);
}

enum severity judge_gpu_low(const struct job_facts *facts)
{
    bool low = facts->figures.gpu_most_pct < facts->config->findings_gpu_low;
    return can_judge_gpus(facts) && low && !facts->verdicts[RULE_gpu_idle] ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_gpu_low(const struct job_facts *facts, struct finding *finding)
{
    struct label pct = format_pct(facts->figures.gpu_pct);
    finding_say(finding, _("It left much of its GPU time unused."));
    if (efficiency_cores(facts->job, &facts->figures) >= 0.9 * facts->context.asked_cpus)
        finding_say(finding, _("Its CPUs were saturated: ask for more CPUs, to load data."));
    else if (facts->job->gpus > 1)
        finding_say(finding, _("Check that the program uses every GPU, or ask for fewer."));
    else
        finding_say(finding, _("Give it larger batches, or ask for a smaller GPU."));
    if (facts->figures.gpu_is_mean)
        finding_say(finding, _("GPU use averaged %s."), pct.text);
    else
        finding_say(finding, _("GPU use peaked at %s."), pct.text);
    finding_set_brief(finding, _("GPU underused"));
}
