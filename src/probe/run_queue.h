/* How long the job's threads were ready to run and had no CPU, and whether their binding is why. */
#ifndef SJTOP_PROBE_RUN_QUEUE_H
#define SJTOP_PROBE_RUN_QUEUE_H

#include "model/sample.h"
#include "probe/tasks.h"

/* Sets the sample's cpus_waiting figures. SPAN is the ticks since the last call. */
void run_queue_update(struct tasks *tasks, double span, struct sample *sample);

#endif
