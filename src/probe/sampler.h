/* Makes samples of the job that this process runs in, as Slurm's variables describe it. */
#ifndef SJTOP_PROBE_SAMPLER_H
#define SJTOP_PROBE_SAMPLER_H

#include "wire/sample.h"

struct sampler;

/* Takes the first reading, of the machine under ROOT. NULL outside a job. There is one sampler at a time. */
struct sampler *sampler_new(const char *root, int64_t now_ms);
/* Whether ORDER asks for this node's processes. */
bool sampler_is_in_view(const struct sampler *sampler, const struct probe_order *order);
/* What happened since the last reading. The caller frees SAMPLE. */
void sampler_take(struct sampler *sampler, const struct probe_order *order, int64_t now_ms,
                  struct sample *sample);
/* Looks at the processes of the last reading, which gave SAMPLE, and writes their stacks to OUT. */
void sampler_write_stacks(const struct sampler *sampler, const struct probe_order *order,
                          const struct sample *sample, struct buf *out);
void sampler_free(struct sampler *sampler);

#endif
