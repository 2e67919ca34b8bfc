/* Whether threads that were ready to run went without the CPUs that the job was given, and why. For live
 * samples and recordings alike. */
#ifndef SJTOP_JUDGE_FINDINGS_STARVED_H
#define SJTOP_JUDGE_FINDINGS_STARVED_H

#include "model/finding.h"

#include <stdbool.h>

/* One node's figures, all in CPUs. */
struct cpu_demand {
    const char *node;
    double cpus, busy, waiting, waiting_bound;
};

/* The share that the job did not get of the CPU time that it both wanted and was allocated; 0 if that is
 * unknown or less than half a thread's. */
double starved_pct(const struct cpu_demand *demand);
/* A starved thread shows less use, so a core is idle only below this part of the usual IDLE_PCT. */
double starved_idle_pct(const struct cpu_demand *demand, double idle_pct);
/* Whether binding is the cause, and not other work on the node. */
bool starved_by_binding(const struct cpu_demand *demand);
void starved_explain(const struct cpu_demand *demand, struct finding *finding);

#endif
