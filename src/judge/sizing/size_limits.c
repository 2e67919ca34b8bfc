#include "judge/sizing/size_limits.h"

#include "judge/limits/job_limits.h"
#include "model/site.h"
#include "util/str.h"
#include <math.h>

static void lower(int64_t *allowed, int64_t limit)
{
    if (limit > 0 && limit < *allowed)
        *allowed = limit;
}

/* JOB's other resources, with the nodes, CPUs and memory of SHAPE. */
static struct resource_request request_for(const struct job *job, const struct shape *shape)
{
    return (struct resource_request){.tres = str_or(job->tres, ""),
                                     .nodes = MAX_OF(shape->nodes, 0),
                                     .cpus = MAX_OF(shape->cpus, 0),
                                     .mem_bytes = shape->mem_bytes};
}

/* Another run of a job, and where it is billed. */
struct run {
    const struct job *job;
    const struct site *site;
    const struct partition *partition;
    const struct shape *shape;
};

/* Slurm drops the fraction. */
static int64_t billing_of(const struct run *run, const struct shape *shape)
{
    struct resource_request request = request_for(run->job, shape);
    return (int64_t)fmin(fmax(resource_request_billing(&request, run->site, run->partition), 0), INT32_MAX);
}

/* The run with so many CPUs on each node. More than it had may bring their memory along. */
static struct shape with_cpus(const struct run *run, int64_t node_cpus)
{
    struct shape shape = *run->shape;
    shape.cpus = (int32_t)MIN_OF(node_cpus * MAX_OF(shape.nodes, 1), INT32_MAX);
    if (shape.cpus > run->job->cpus && run->job->cpus > 0)
        shape.mem_bytes = (int64_t)fmin((double)shape.mem_bytes * shape.cpus / run->job->cpus, 1e18);
    return shape;
}

/* The run with so much memory on each node, and the CPUs that MaxMemPerCPU adds for it. */
static struct shape with_memory(const struct run *run, int64_t node_mib)
{
    struct shape shape = *run->shape;
    int64_t cpu_bytes = site_max_mem(run->site, run->partition).per_cpu_bytes;
    double nodes = MAX_OF(shape.nodes, 1);
    shape.mem_bytes = (int64_t)fmin((double)node_mib * MIB * nodes, 1e18);
    if (cpu_bytes > 0)
        shape.cpus = (int32_t)fmax(shape.cpus,
                                   fmin(ceil((double)node_mib * MIB / (double)cpu_bytes) * nodes, INT32_MAX));
    return shape;
}

enum { BEYOND_ANY_NODE = 1 << 30 };

/* The least amount on each node with which the run is billed BILLING or more, or BEYOND_ANY_NODE. */
static int64_t least_billed(const struct run *run, struct shape (*with)(const struct run *, int64_t),
                            int64_t billing)
{
    int64_t low = 0;
    int64_t high = BEYOND_ANY_NODE;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        struct shape shape = with(run, middle);
        if (billing_of(run, &shape) >= billing)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The CPUs and the memory are each bounded with the other as it is now. */
static void take_billing(const struct job_limit *job_limit, const struct run *run, struct size_limits *out)
{
    int64_t nodes = MAX_OF(run->shape->nodes, 1);
    int64_t value = MIN_OF(job_limit->value, INT32_MAX) * (job_limit->scope == SCOPE_NODE ? nodes : 1);
    bool is_least = job_limit->measure == MEASURE_LEAST;
    int64_t cpus = least_billed(run, with_cpus, value + !is_least);
    int64_t mib = least_billed(run, with_memory, value + !is_least);
    if (cpus < BEYOND_ANY_NODE && is_least)
        out->min_cpus = MAX_OF(out->min_cpus, cpus * nodes);
    else if (cpus < BEYOND_ANY_NODE)
        lower(&out->node_cpus, MAX_OF(cpus - 1, 1));
    if (mib < BEYOND_ANY_NODE && is_least)
        out->min_bytes = MAX_OF(out->min_bytes, (int64_t)fmin((double)mib * MIB * (double)nodes, 1e18));
    else if (mib < BEYOND_ANY_NODE)
        lower(&out->node_bytes, MAX_OF(mib - 1, 1) * MIB);
}

static void take_time(const struct job_limit *job_limit, const struct run *run, struct size_limits *out)
{
    const char *tres = job_limit->limit->tres;
    struct resource_request sized = request_for(run->job, run->shape);
    if (str_listed("cpu mem node", tres))
        sized.tres = NULL;
    int64_t amount = tres ? requested_amount(&sized, tres, NULL, NULL) : 1;
    if (str_eq(tres, "billing"))
        amount = billing_of(run, run->shape);
    /* A factor under 1 stretches a limit for the scheduler, but not always for sbatch. */
    double minutes =
        amount > 0 ? (double)job_limit->value / (double)amount / fmax(job_limit->time_factor, 1) : 0;
    if (minutes < INT32_MAX)
        lower(&out->limit_s, (int64_t)minutes * MINUTE);
}

static void take_amount(const struct job_limit *job_limit, const struct shape *shape, struct size_limits *out)
{
    const struct {
        const char *tres;
        int64_t unit, *most_on_node, *least;
    } amounts[] = {{"cpu", 1, &out->node_cpus, &out->min_cpus},
                   {"mem", MIB, &out->node_bytes, &out->min_bytes},
                   {"node", 1, NULL, &out->min_nodes}};
    int64_t nodes = job_limit->scope == SCOPE_NODE ? 1 : MAX_OF(shape->nodes, 1);
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        if (!str_eq(amounts[i].tres, job_limit->limit->tres) ||
            job_limit->value > INT64_MAX / amounts[i].unit)
            continue;
        if (job_limit->measure == MEASURE_LEAST)
            *amounts[i].least = MAX_OF(*amounts[i].least, job_limit->value * amounts[i].unit);
        else if (amounts[i].most_on_node)
            lower(amounts[i].most_on_node, job_limit->value / nodes * amounts[i].unit);
    }
}

/* The limits that would stop the job even with nothing else running. A budget is none: it comes and goes. */
static void take_job_limits(const struct job *job, const struct site *site, const struct partition *partition,
                            const struct shape *shape, struct size_limits *out)
{
    if (!site_knows(site, SITE_LIMITS) ||
        (site_knows(site, SITE_CONFIG) && !site_setting_has(site, "AccountingStorageEnforce", "limits")))
        return;
    struct resource_request request;
    struct job_limits job_limits = {0};
    resource_request_of_job(&request, job);
    job_limits_collect(&job_limits, site, partition, &request);
    const struct run run = {job, site, partition, shape};
    bool may_come_first = !site_qos_rules(site, job->qos);
    VEC_EACH (job_limit, &job_limits) {
        if (job_limit->overridden && !(job_limit->owner == OWNER_QOS && may_come_first))
            continue;
        if (job_limit->measure == MEASURE_TIME || job_limit->measure == MEASURE_BOOKED)
            take_time(job_limit, &run, out);
        else if (job_limit->measure <= MEASURE_LEAST && str_eq(job_limit->limit->tres, "billing"))
            take_billing(job_limit, &run, out);
        else if (job_limit->measure == MEASURE_AMOUNT || job_limit->measure == MEASURE_LEAST)
            take_amount(job_limit, shape, out);
    }
    VEC_FREE(&job_limits);
}

void size_limits_of(const struct job *job, const struct site *site, const struct shape *shape,
                    struct size_limits *out)
{
    *out = (struct size_limits){UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, .min_nodes = 1};
    const struct partition *partition = job->partition ? site_partition(site, job->partition) : NULL;
    if (!partition)
        return;
    struct mem_rule most = site_max_mem(site, partition);
    lower(&out->limit_s, site_max_time(site, partition, job->qos));
    lower(&out->node_bytes, most.per_node_bytes);
    lower(&out->node_bytes, partition->max_node_bytes);
    lower(&out->cpu_bytes, most.per_cpu_bytes);
    lower(&out->node_cpus, partition->max_cpus_per_node);
    lower(&out->node_cpus, partition->max_node_cpus);
    if (!site_qos_has(site, job->qos, "PartitionMinNodes"))
        out->min_nodes = MAX_OF(partition->min_nodes, 1);
    take_job_limits(job, site, partition, shape, out);
}

double size_limits_saved_bill(const struct job *job, const struct site *site, const struct shape *after)
{
    const struct partition *partition = job->partition ? site_partition(site, job->partition) : NULL;
    if (!partition || !partition->billing_weights)
        return NAN;
    struct resource_request asked =
        request_for(job, &(struct shape){job->node_count, job->cpus, job->mem_alloc_bytes, 0});
    struct resource_request advised = request_for(job, after);
    return 100 - percent_of(resource_request_billing(&advised, site, partition),
                            resource_request_billing(&asked, site, partition));
}
