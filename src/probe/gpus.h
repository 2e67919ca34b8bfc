/* The job's own GPUs: NVIDIA's through NVML, loaded at run time, and AMD's through sysfs. One that cannot be
 * read is still listed, with unknown figures. */
#ifndef SJTOP_PROBE_GPUS_H
#define SJTOP_PROBE_GPUS_H

#include "model/sample.h"

struct gpus;

/* Takes the job's GPUs from Slurm's variables. NULL, which the others take, if it has none. */
struct gpus *gpus_open(void);
/* Adds them to SAMPLE, and marks those of its processes that use them. */
void gpus_update(const struct gpus *gpus, struct sample *sample);
void gpus_close(struct gpus *gpus);

#endif
