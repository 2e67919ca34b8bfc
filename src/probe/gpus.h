/* The job's own GPUs: NVIDIA's through NVML, loaded at run time, and AMD's through sysfs. One that cannot be
 * read is still listed, with unknown figures. */
#ifndef SJTOP_PROBE_GPUS_H
#define SJTOP_PROBE_GPUS_H

#include "model/sample.h"
#include "probe/tasks.h"

struct gpus;

/* Takes the job's GPUs from Slurm's variables. NULL, which the others take, if it has none. */
struct gpus *gpus_open(const struct tasks *tasks);
/* Adds them to SAMPLE, and marks those of its processes that use them. Where the job has shards,
 * other jobs use them too, and what is not the job's own is unknown. */
void gpus_update(struct gpus *gpus, const struct tasks *tasks, struct sample *sample);
void gpus_close(struct gpus *gpus);

#endif
