/* What a script, or a waiting job, asks of the cluster. Pure. A request borrows its strings from the
 * directives, job or site that it was made from; check_script's has none. Unknown numbers are UNKNOWN. */
#ifndef SJTOP_JUDGE_LIMITS_RESOURCE_REQUEST_H
#define SJTOP_JUDGE_LIMITS_RESOURCE_REQUEST_H

#include "model/job.h"
#include "model/site.h"
#include "script/directives.h"

struct resource_request {
    const char *user, *account, *qos, *features, *reservation, *required_nodes, *excluded_nodes;
    const char *tres; /* Slurm's own count, for a job */
    char partitions[256], gpu_type[64];
    int64_t nodes, max_nodes; /* max_nodes is UNLIMITED where Slurm may choose */
    int64_t tasks, cpus_per_task, cpus, gpus;
    int64_t node_cpus, node_gpus; /* the least on each node */
    struct mem_rule mem;          /* as asked for */
    int64_t mem_bytes;            /* in all, with the site's default */
    int64_t time_s;               /* UNKNOWN if none was given */
    int64_t array_tasks;          /* 0 outside an array */
    int components;               /* more than 1 for a heterogeneous job, whose first this is */
    bool exclusive;
};

void resource_request_of_script(struct resource_request *request, const struct directives *directives,
                                const struct site *site);
void resource_request_of_job(struct resource_request *request, const struct job *job);
/* How much of a trackable resource it counts as in PARTITION, which may be NULL; memory in MiB. */
int64_t requested_amount(const struct resource_request *request, const char *tres, const struct site *site,
                         const struct partition *partition);
/* The billing units for its CPUs, memory, nodes and the rest, before Slurm drops the fraction. */
double resource_request_billing(const struct resource_request *request, const struct site *site,
                                const struct partition *partition);
/* The amount in a job's own list. */
int64_t requested_amount_in(const char *list, const char *tres);
/* "2 nodes, 64 CPUs, 128 GiB, 4 GPUs (a100)", translated. The caller frees it. */
char *resource_request_describe(const struct resource_request *request);
/* "8 GPUs", for a trackable resource in Slurm's units, translated. The caller frees it. */
char *amount_describe(const char *tres, int64_t amount);

#endif
