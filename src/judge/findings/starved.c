#include "judge/findings/starved.h"

#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

#include <math.h>

#define MIN_LOST_CPUS 0.4
#define MIN_SHARE 0.2 /* cores are measured in whole percent */

double starved_pct(const struct cpu_demand *demand)
{
    double lost = fmin(demand->waiting, demand->cpus - demand->busy);
    return demand->waiting > 0 && lost >= MIN_LOST_CPUS ? percent_of(lost, lost + demand->busy) : 0;
}

double starved_idle_pct(const struct cpu_demand *demand, double idle_pct)
{
    return idle_pct * fmax(1 - starved_pct(demand) / 100, MIN_SHARE);
}

bool starved_by_binding(const struct cpu_demand *demand)
{
    return demand->waiting_bound > demand->waiting / 2;
}

void starved_explain(const struct cpu_demand *demand, struct finding *finding)
{
    finding_say(finding, _("On %s the job lost %.0f%% of its CPU time waiting for a CPU."), demand->node,
                starved_pct(demand));
    finding_say(finding, "%s",
                starved_by_binding(demand)
                    ? _("Its threads are bound to the same cores: check --cpu-bind, --bind-to, taskset and "
                        "OMP_PROC_BIND.")
                    : _("Other work runs on its cores: tell the administrators, or try another node."));
    finding_set_brief(finding, "%s", _("waits for a CPU"));
}
