/* Whether a job's record can be trusted. */
#include "judge/findings/rules.h"
#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

#include <math.h>

static bool lost_cpu_time(const struct job_facts *facts)
{
    return facts->figures.cpu_doubt == DOUBT_KILLED && facts_ran_long(facts) &&
           efficiency_cores(facts->job, &facts->figures) * 100 <
               facts->config->findings_cpu_low * facts->context.asked_cpus;
}

static bool measured_nothing(const struct job_facts *facts)
{
    const struct efficiency *figures = &facts->figures;
    bool zeroed =
        facts->job->total_cpu_s == 0 && isnan(figures->cpu_pct) && figures->mem_used_bytes == UNKNOWN;
    return zeroed && facts->job->accounted && job_phase(facts->job) == PHASE_ENDED && facts_ran_long(facts);
}

enum severity judge_unreliable(const struct job_facts *facts)
{
    const struct efficiency *figures = &facts->figures;
    bool doubted =
        figures->stale || facts->job->damaged || facts->job->resized ||
        figures->cpu_doubt >= DOUBT_TOO_HIGH || figures->mem_doubt == DOUBT_IMPOSSIBLE ||
        (figures->mem_doubt == DOUBT_TOO_HIGH && !figures->out_of_memory) ||
        (figures->mem_doubt == DOUBT_INCOMPLETE && figures->basis == BASIS_FINAL && facts_ran_long(facts));
    return doubted || lost_cpu_time(facts) || measured_nothing(facts) ? SEVERITY_INFO : SEVERITY_NONE;
}

void explain_unreliable(const struct job_facts *facts, struct finding *finding)
{
    const struct efficiency *figures = &facts->figures;
    bool about_cpu = figures->cpu_doubt >= DOUBT_KILLED;
    finding_set_brief(finding, "%s",
                      lost_cpu_time(facts) ? _("CPU use unknown: killed")
                      : about_cpu          ? _("CPU figure is too high")
                                           : _("memory use is uncertain"));
    if (facts->job->damaged)
        finding_set_brief(finding, _("part of its record is lost"));
    if (facts->job->resized) {
        finding_say(finding, _("It was resized, so it is not judged. Slurm loses part of such a job's use."));
        finding_set_brief(finding, _("resized"));
        return;
    }
    if (figures->stale) {
        finding_say(finding,
                    _("Its record, of %s, was probably never closed. Ask your administrators to run sacctmgr "
                      "show runawayjobs. It is left out of totals."),
                    format_span(facts->job->elapsed_s).text);
        finding_set_brief(finding, _("stale record"));
    }
    if (facts->job->damaged)
        finding_say(finding, _("Part of its saved record could not be read, so its figures may be too low. "
                               "Save sacct's output again."));
    if (measured_nothing(facts)) {
        if (facts->job->steps.len && figures->basis == BASIS_CUT_SHORT)
            finding_say(finding, _("Slurm recorded no usage for it, as can happen when a job is killed."));
        else if (facts->job->steps.len)
            finding_say(finding, _("Slurm recorded no usage for it: this cluster may gather none. Watch the "
                                   "next run with sjtop."));
        else
            finding_say(finding, _("Its record has no steps, and so no usage. If this is saved output, run "
                                   "sacct without -X."));
        finding_set_brief(finding, _("usage not recorded"));
    }
    if (lost_cpu_time(facts))
        finding_say(finding,
                    _("Killed steps can lose their CPU time. Judge it by a run that ends by itself. Its %s "
                      "is only a lower bound."),
                    format_pct(figures->cpu_pct).text);
    if (figures->cpu_doubt == DOUBT_TOO_HIGH)
        finding_say(finding,
                    _("CPU use of %s is more than its CPUs can give. Either it was not confined to them, or "
                      "the counter is wrong."),
                    format_pct(figures->cpu_pct).text);
    if (figures->cpu_doubt == DOUBT_IMPOSSIBLE || figures->mem_doubt == DOUBT_IMPOSSIBLE)
        finding_say(finding,
                    _("One of Slurm's counters for it is impossibly large, so that figure is left out."));
    if (figures->mem_doubt == DOUBT_TOO_HIGH && !figures->out_of_memory)
        finding_say(finding,
                    _("Memory use of %s is above the request. Separate peaks or shared pages were added, or "
                      "the limit is not enforced."),
                    format_pct(figures->mem_pct).text);
    if (figures->mem_doubt == DOUBT_INCOMPLETE && !facts->job->damaged)
        finding_say(finding, _("It may have used more memory than shown. Some of its steps have no memory "
                               "figure or no task count."));
}
