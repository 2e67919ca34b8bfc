/* What a job made of its memory and its GPUs. */
#include "judge/findings/rules.h"

#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

enum severity judge_mem_low(const struct trial *trial)
{
    const struct efficiency *figures = &trial->figures;
    const struct config *config = trial->config;
    int64_t given = trial->job->mem_alloc_bytes;
    /* Memory often peaks late, so only a run that reached its end shows what it needs. */
    if (figures->basis != BASIS_FINAL || figures->mem_doubt || !trial_ran_long(trial) ||
        trial->context.mem_came_with_cpus)
        return SEVERITY_NONE;
    double fullest =
        percent_of((double)figures->mem_node_most_bytes * MAX_OF(trial->job->node_count, 1), (double)given);
    bool low = percent_of((double)figures->mem_most_bytes, (double)given) < config->findings_mem_low &&
               given - figures->mem_most_bytes > config->findings_mem_low_spare;
    return low && fullest < config->findings_mem_near_limit ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_mem_low(const struct trial *trial, struct finding *finding)
{
    struct label pct = format_pct(trial->figures.mem_pct);
    finding_say(finding,
                _("It used %s of its %s of memory (%s). Asking for less lets it start sooner and leaves room "
                  "for others."),
                format_size(trial->figures.mem_used_bytes).text,
                format_size(trial->job->mem_alloc_bytes).text, pct.text);
    finding_set_brief(finding, _("memory only %s"), pct.text);
}

static bool may_be_cache(const struct trial *trial)
{
    return trial->context.cache_counts && !trial->figures.mem_without_cache;
}

enum severity judge_mem_near_limit(const struct trial *trial)
{
    if (trial->figures.out_of_memory ||
        !(trial->figures.mem_least_pct > trial->config->findings_mem_near_limit))
        return SEVERITY_NONE;
    return may_be_cache(trial) ? SEVERITY_INFO : SEVERITY_WARNING;
}

void explain_mem_near_limit(const struct trial *trial, struct finding *finding)
{
    const struct job *job = trial->job;
    struct label pct = format_pct(trial->figures.mem_least_pct);
    if (job->node_count > 1)
        finding_say(finding, _("Its memory reached %s of the %s that it has on a node."), pct.text,
                    format_size(job->mem_alloc_bytes / job->node_count).text);
    else
        finding_say(finding, _("Its memory reached %s of its %s."), pct.text,
                    format_size(job->mem_alloc_bytes).text);
    if (may_be_cache(trial))
        finding_say(finding, _("This cluster counts cached files, which give way when needed; watch a run "
                               "live to see the real use."));
    else
        finding_say(finding, _("A little more and it would be killed, so ask for more next time."));
    finding_set_brief(finding, _("memory at %s"), pct.text);
}

static bool can_judge_gpus(const struct trial *trial)
{
    const struct job *job = trial->job;
    /* sstat gives the use of one moment, and a GPU may rest for a moment. */
    bool settled =
        trial->figures.gpu_is_mean || trial->figures.gpu_untouched || job_phase(job) == PHASE_ENDED;
    return job->gpus > 0 && settled && trial_ran_long(trial) && !job->damaged;
}

enum severity judge_gpu_idle(const struct trial *trial)
{
    if (!can_judge_gpus(trial) || !(trial->figures.gpu_most_pct < 0.5))
        return SEVERITY_NONE;
    return trial->figures.gpu_untouched || trial->context.idles_on_purpose ? SEVERITY_WARNING
                                                                           : SEVERITY_CRITICAL;
}

void explain_gpu_idle(const struct trial *trial, struct finding *finding)
{
    int gpus = trial->job->gpus;
    finding_say(finding,
                ngettext("Slurm saw no work on its %d GPU.", "Slurm saw no work on its %d GPUs.",
                         (unsigned long)gpus),
                gpus);
    finding_say(finding, _("Check that the program was built for GPUs and finds them, or ask for none."));
    if (trial->figures.gpu_untouched)
        finding_say(finding,
                    _("A GPU that Slurm cannot measure looks the same, so confirm it in a live view."));
    finding_set_brief(finding, ngettext("%d GPU idle", "%d GPUs idle", (unsigned long)gpus), gpus);
}

enum severity judge_gpu_low(const struct trial *trial)
{
    bool low = trial->figures.gpu_most_pct < trial->config->findings_gpu_low;
    return can_judge_gpus(trial) && low && !trial->verdicts[RULE_gpu_idle] ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_gpu_low(const struct trial *trial, struct finding *finding)
{
    struct label pct = format_pct(trial->figures.gpu_pct);
    if (trial->figures.gpu_is_mean)
        finding_say(finding, _("GPU use averaged %s."), pct.text);
    else
        finding_say(finding, _("GPU use peaked at %s."), pct.text);
    if (efficiency_cores(trial->job, &trial->figures) >= 0.9 * trial->context.asked_cpus)
        finding_say(finding, _("Its CPUs were saturated and probably held the GPU back: ask for more CPUs, "
                               "and use them to load data."));
    else if (trial->job->gpus > 1)
        finding_say(finding, _("Check that the program uses every GPU, or ask for fewer."));
    else
        finding_say(finding, _("Give it larger batches, or ask for a smaller GPU."));
    finding_set_brief(finding, _("GPU only %s"), pct.text);
}
