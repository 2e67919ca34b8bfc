#include "judge/limits/capacity.h"

#include "util/str.h"
#include "util/units.h"

size_t capacity_node_count(const struct site *site, const struct partition *partition)
{
    return partition ? partition->members.len : site->nodes.len;
}

const struct node *capacity_node(const struct site *site, const struct partition *partition, size_t index)
{
    return partition ? partition->members.at[index] : &site->nodes.at[index];
}

static int64_t free_in(const struct site *site, const struct partition *partition, const struct node *node)
{
    if (node->cpus_used > 0 && site_whole_nodes(site, partition))
        return 0;
    /* Slurm does not say in which partition a node's jobs run, so all are counted as this one's. */
    return MIN_OF(node_free_cpus(node), MAX_OF(partition->max_cpus_per_node - MAX_OF(node->cpus_used, 0), 0));
}

int64_t capacity_free_cpus(const struct site *site, const struct partition *partition,
                           const struct node *node, const char *user)
{
    if (node->owner && !str_eq(node->owner, str_or(user, site->user)))
        return 0;
    if (partition)
        return free_in(site, partition, node);
    int64_t most = UNKNOWN;
    VEC_EACH (each, &site->partitions)
        if (most < node_free_cpus(node) && str_listed(node->partitions, each->name))
            most = MAX_OF(most, free_in(site, each, node));
    return most == UNKNOWN ? node_free_cpus(node) : most;
}

bool capacity_has_room(const struct site *site, const struct node *node)
{
    return capacity_free_cpus(site, NULL, node, NULL) > 0 &&
           (node_free_mem(node) > 0 || !site_tracks_memory(site, NULL));
}

struct idle_gpus capacity_idle_gpus(const struct site *site, const struct node *node)
{
    int64_t unused = 0;
    if ((node->use == USE_FULL || node->use == USE_MIXED) && !capacity_has_room(site, node))
        VEC_EACH (stock, &node->gpus)
            unused += MAX_OF(stock->total - stock->used, 0);
    return !capacity_free_cpus(site, NULL, node, NULL) ? (struct idle_gpus){unused, 0}
                                                       : (struct idle_gpus){0, unused};
}

void capacity_of(struct capacity *capacity, const struct site *site, const struct partition *partition)
{
    *capacity = (struct capacity){0};
    for (size_t i = 0; i < capacity_node_count(site, partition); i++) {
        const struct node *node = capacity_node(site, partition, i);
        int64_t free_cpus = capacity_free_cpus(site, partition, node, NULL);
        bool has_room = free_cpus && capacity_has_room(site, node);
        capacity->nodes[node->use]++;
        capacity->cpus += MAX_OF(node->cpus, 0);
        capacity->mem_bytes += MAX_OF(node->mem_bytes, 0);
        VEC_EACH (stock, &node->gpus) {
            struct gpu_stock *sum = gpu_stocks_entry(&capacity->gpus, stock->type);
            sum->total += stock->total;
            sum->used += has_room ? MIN_OF(stock->used, stock->total) : stock->total;
        }
        struct idle_gpus idle = capacity_idle_gpus(site, node);
        capacity->idle_gpus.lacking_cpus += idle.lacking_cpus;
        capacity->idle_gpus.lacking_memory += idle.lacking_memory;
        if (!has_room)
            continue;
        capacity->free_cpus += free_cpus;
        capacity->free_mem_bytes += node_free_mem(node);
        if (free_cpus > capacity->roomiest_cpus) {
            capacity->roomiest = node;
            capacity->roomiest_cpus = free_cpus;
        }
    }
}

void capacity_free(struct capacity *capacity)
{
    gpu_stocks_free(&capacity->gpus);
}
