/* The live rules on the health of GPUs. */
#include "judge/findings/live_rules.h"
#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

bool live_facts_gpus_wait(const struct live_facts *facts)
{
    bool some = false;
    bool silent = live_series_log_is_silent(facts->series, facts->now);
    VEC_EACH (node, &facts->nodes) {
        VEC_EACH (gpu, &(*node)->last.gpus) {
            if (!gpu_is_waiting(gpu, silent) && !(gpu->busy_pct < facts->config->findings_gpu_idle))
                return false;
            some |= gpu_is_waiting(gpu, silent);
        }
    }
    return some;
}

double live_rule_gpu_throttled(const struct live_facts *facts, struct finding *finding)
{
    VEC_EACH (node, &facts->nodes) {
        VEC_EACH (gpu, &(*node)->last.gpus) {
            if (!gpu_is_throttled(gpu))
                continue;
            finding_say(finding,
                        gpu->throttle & THROTTLE_HEAT
                            ? _("GPU %lld on %s is slowed down because it is too hot.")
                        : gpu->throttle & THROTTLE_POWER_SUPPLY
                            ? _("GPU %lld on %s is slowed down by its power supply.")
                            : _("GPU %lld on %s is slowed down by its hardware."),
                        (long long)gpu->id, (*node)->name);
            finding_say(finding, "%s", _("Tell the administrators, and avoid the node with --exclude."));
            finding_set_brief(finding, "%s", _("GPU slowed down"));
            return facts->window_s;
        }
    }
    return DOES_NOT_HOLD;
}

static int fault_rank(const struct gpu_use *gpu)
{
    return gpu->lost > 0 || gpu->new_errors > 0 ? 2 : gpu->errors > 0;
}

double live_rule_gpu_fault(const struct live_facts *facts, struct finding *finding)
{
    const struct gpu_use *worst = NULL;
    const char *name = NULL;
    VEC_EACH (node, &facts->series->nodes) {
        VEC_EACH (gpu, &node->last.gpus) {
            if (fault_rank(gpu) > (worst ? fault_rank(worst) : 0)) {
                worst = gpu;
                name = node->name;
            }
        }
    }
    if (!worst)
        return DOES_NOT_HOLD;
    if (fault_rank(worst) == 1)
        finding->severity = SEVERITY_WARNING;
    finding_say(finding,
                worst->lost > 0 ? _("GPU %lld on %s no longer answers its driver.")
                : worst->new_errors > 0
                    ? _("GPU %lld on %s had an uncorrected memory error while the job ran.")
                    : _("GPU %lld on %s has had uncorrected memory errors, perhaps before this job."),
                (long long)worst->id, name);
    finding_say(finding, "%s",
                _("Check the results, tell the administrators, and avoid the node with --exclude."));
    finding_set_brief(finding, "%s", _("GPU fault"));
    return 0;
}
