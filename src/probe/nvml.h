/* NVIDIA's management library, whose few needed types are declared here so that building needs no CUDA. */
#ifndef SJTOP_PROBE_NVML_H
#define SJTOP_PROBE_NVML_H

#include "model/sample.h"
#include "probe/tasks.h"

struct nvml;

/* NULL without a working driver. */
struct nvml *nvml_open(void);
void nvml_close(struct nvml *nvml);
size_t nvml_count(const struct nvml *nvml);
/* These give NULL for a device that cannot be had. IS_LOST says whether it has fallen off the bus. */
void *nvml_device(const struct nvml *nvml, size_t index, bool *is_lost);
void *nvml_device_named(const struct nvml *nvml, const char *uuid);
/* Whether the device is cut into MIG slices, so that its figures are not the job's. */
bool nvml_is_sliced(const struct nvml *nvml, void *device);
void nvml_read(const struct nvml *nvml, void *device, struct gpu_use *gpu);
/* Marks those of SAMPLE's processes that use the device as on GPU. Returns the memory that the job holds on
 * it, or UNKNOWN. */
int64_t nvml_mark_clients(const struct nvml *nvml, void *device, int64_t gpu, const struct tasks *tasks,
                          struct sample *sample);

#endif
