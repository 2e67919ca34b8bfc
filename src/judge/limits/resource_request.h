/* What a script, or a waiting job, asks of the cluster. Pure. A request borrows its strings from the
 * directives, job or site that it was made from; check_script's has none. Unknown numbers are UNKNOWN. */
#ifndef SJTOP_JUDGE_LIMITS_RESOURCE_REQUEST_H
#define SJTOP_JUDGE_LIMITS_RESOURCE_REQUEST_H

#include "model/job.h"
#include "model/site.h"
#include "script/directives.h"
#include "util/units.h"

enum { MAX_OTHER_GRES = 4 };

/* So much on each node of a GRES that is no GPU. */
struct gres_request {
    char name[32], type[32];
    int64_t count;
};

struct resource_request {
    const char *user, *account, *qos, *features, *reservation, *required_nodes, *excluded_nodes;
    const char *tres; /* Slurm's own count, for a job */
    char partitions[256], gpu_type[64];
    int64_t nodes, max_nodes; /* max_nodes is UNLIMITED where Slurm may choose */
    int64_t tasks, cpus_per_task, cpus, gpus;
    int64_t node_cpus, node_gpus; /* the least on each node */
    struct mem_rule mem;          /* as asked for */
    int64_t mem_bytes;            /* in all; UNKNOWN where it is left to the site */
    int64_t time_s;               /* UNKNOWN if none was given */
    int64_t array_tasks;          /* 0 outside an array */
    int components;               /* more than 1 for a heterogeneous job, whose first this is */
    bool exclusive;

    /* How its parts are to lie on nodes. Here 0 is for what was not given. */
    bool counts_tasks, counts_nodes; /* it names their number, which is otherwise Slurm's to choose */
    bool overcommit;
    int64_t top_nodes; /* the upper end of a range, else max_nodes */
    int64_t tasks_per_node, tasks_per_core, threads_per_core, least_cpus;
    int64_t job_gpus, task_gpus, cpus_per_gpu, mem_per_gpu;
    struct gres_request gres[MAX_OTHER_GRES];
    size_t gres_count;

    bool is_granted; /* its nodes, CPUs, memory and GPUs are an allocation's, and count in place of TRES's */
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
/* "50G" or "2", as --gres takes it. */
struct label gres_amount(int64_t count);
/* "8 GPUs", for a trackable resource in Slurm's units, translated. The caller frees it. */
char *amount_describe(const char *tres, int64_t amount);

#endif
