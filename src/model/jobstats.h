/* What Jobstats measured on each node of a job that has ended. The job keeps it as one string, which job
 * files keep too: NAME,CPUS,CPU_MS,MEMORY,LIMIT for each node, between semicolons, each followed by
 * ,ID,USE,MEMORY,LIMIT for each GPU. Use is in hundredths of a percent, memory in bytes, and unknown is -1.
 */
#ifndef SJTOP_MODEL_JOBSTATS_H
#define SJTOP_MODEL_JOBSTATS_H

#include "model/job.h"

struct jobstats_gpu {
    int64_t id;
    double pct; /* the mean */
    int64_t mem_bytes, mem_limit_bytes;
};

struct jobstats_node {
    char name[64];
    int64_t cpus;
    double cpu_s;
    int64_t mem_bytes, mem_limit_bytes; /* the peak, without page cache */
    VEC(struct jobstats_gpu) gpus;
};

struct jobstats {
    VEC_OF(struct jobstats_node);
};

/* Empty if the job has none, or they are not those of the run that its record is of. */
struct jobstats jobstats_of(const struct job *job);
void jobstats_free(struct jobstats *stats);

#endif
