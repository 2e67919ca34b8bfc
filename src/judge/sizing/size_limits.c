#include "judge/sizing/size_limits.h"

#include "judge/limits/job_limits.h"
#include "model/site.h"
#include "util/str.h"

static void lower(int64_t *allowed, int64_t limit)
{
    if (limit > 0 && limit < *allowed)
        *allowed = limit;
}

unsigned size_limits_site_parts(const struct site *site)
{
    unsigned parts =
        SITE_BIT(SITE_CONFIG) | SITE_BIT(SITE_PARTITIONS) | SITE_BIT(SITE_NODES) | SITE_BIT(SITE_LIMITS);
    /* Which rules there are to ask for depends on the release. */
    return parts | (site_knows(site, SITE_CONFIG) ? SITE_BIT(SITE_QOS_RULES) : 0);
}

/* JOB's other resources, with the nodes, CPUs and memory of SHAPE. */
static struct resource_request request_for(const struct job *job, const struct shape *shape)
{
    return (struct resource_request){.tres = str_or(job->tres, ""),
                                     .nodes = MAX_OF(shape->nodes, 0),
                                     .cpus = MAX_OF(shape->cpus, 0),
                                     .mem_bytes = shape->mem_bytes};
}

static void take_time(const struct job_limit *job_limit, const struct job *job, const struct shape *shape,
                      struct size_limits *out)
{
    const char *tres = job_limit->limit->tres;
    struct resource_request sized = request_for(job, shape);
    if (str_listed("cpu mem node", tres))
        sized.tres = NULL;
    int64_t amount = tres ? requested_amount(&sized, tres, NULL, NULL) : 1;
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
    bool may_come_first = !site_qos_rules(site, job->qos);
    VEC_EACH (job_limit, &job_limits) {
        if (job_limit->overridden && !(job_limit->owner == OWNER_QOS && may_come_first))
            continue;
        if (job_limit->measure == MEASURE_TIME || job_limit->measure == MEASURE_BOOKED)
            take_time(job_limit, job, shape, out);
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
    lower(&out->node_bytes, partition->most_node_bytes);
    lower(&out->cpu_bytes, most.per_cpu_bytes);
    lower(&out->node_cpus, partition->max_cpus_per_node);
    lower(&out->node_cpus, partition->most_node_cpus);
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
