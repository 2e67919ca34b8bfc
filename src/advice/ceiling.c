#include "advice/ceiling.h"

#include "model/site.h"
#include "model/tres.h"
#include "util/str.h"

#include <strings.h>

static void lower(int64_t *ceiling, int64_t limit)
{
    if (limit > 0 && limit < *ceiling)
        *ceiling = limit;
}

static void take_holder(const struct holder *holder, struct ceiling *out)
{
    if (!holder)
        return;
    VEC_EACH (limit, &holder->limits)
        if (str_starts(limit->key, "MaxWall") && limit->value < INT32_MAX)
            lower(&out->limit_s, limit->value * MINUTE);
}

void ceiling_of(const struct job *job, const struct site *site, struct ceiling *out)
{
    *out = (struct ceiling){UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, 1};
    const struct partition *partition = job->partition ? site_partition(site, job->partition) : NULL;
    if (!partition)
        return;
    struct mem_rule most = site_max_mem(site, partition);
    lower(&out->limit_s, site_max_time(site, partition, job->qos));
    lower(&out->node_bytes, most.per_node_bytes);
    lower(&out->cpu_bytes, most.per_cpu_bytes);
    lower(&out->node_cpus, partition->max_cpus_per_node);
    out->min_nodes = MAX_OF(partition->min_nodes, 1);
    int64_t largest_bytes = 0;
    int64_t most_cpus = 0;
    VEC_EACH (node, &partition->members) {
        largest_bytes = MAX_OF(largest_bytes, (*node)->mem_bytes);
        most_cpus = MAX_OF(most_cpus, (*node)->cpus);
    }
    lower(&out->node_bytes, largest_bytes);
    lower(&out->node_cpus, most_cpus);
    if (site_knows(site, SITE_LIMITS)) {
        take_holder(partition->qos ? limits_qos(&site->limits, partition->qos) : NULL, out);
        take_holder(job->qos ? limits_qos(&site->limits, job->qos) : NULL, out);
    }
}

/* "0.25G" is a quarter for each GiB; a bare weight of memory is for each MiB. */
static double weight_of(const char *text, bool is_memory)
{
    char *unit;
    double weight = strtod(text, &unit);
    char one[] = {'1', *unit, '\0'};
    return is_memory ? weight / (double)parse_size(one, MIB) : weight;
}

static double bill_for(const struct job *job, const char *weights, bool by_largest, const struct shape *shape)
{
    double sum = 0;
    double largest = 0;
    for (struct tres_item item; tres_next(&weights, &item);) {
        bool is_memory = strcasecmp(item.name, "mem") == 0;
        for (char *at = item.name; *at; at++)
            *at = (char)(*at >= 'A' && *at <= 'Z' ? *at | ' ' : *at);
        double amount = (double)tres_count(job->tres, item.name);
        if (is_memory)
            amount = (double)shape->mem_bytes;
        else if (str_eq(item.name, "cpu") || str_eq(item.name, "node"))
            amount = *item.name == 'c' ? shape->cpus : shape->nodes;
        double cost = MAX_OF(amount, 0) * weight_of(item.value, is_memory);
        if (by_largest && !str_starts(item.name, "license"))
            largest = MAX_OF(largest, cost);
        else
            sum += cost;
    }
    return sum + largest;
}

double ceiling_saved_bill(const struct job *job, const struct site *site, const struct shape *after)
{
    const struct partition *partition = job->partition ? site_partition(site, job->partition) : NULL;
    if (!partition || !partition->billing_weights)
        return NAN;
    bool by_largest = site_setting_has(site, "PriorityFlags", "MAX_TRES");
    struct shape before = {job->node_count, job->cpus, job->mem_alloc_bytes, job->limit_s};
    return 100 - percent_of(bill_for(job, partition->billing_weights, by_largest, after),
                            bill_for(job, partition->billing_weights, by_largest, &before));
}
