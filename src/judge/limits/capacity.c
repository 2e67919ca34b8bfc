#include "judge/limits/capacity.h"

#include "util/units.h"

size_t capacity_node_count(const struct site *site, const struct partition *partition)
{
    return partition ? partition->members.len : site->nodes.len;
}

const struct node *capacity_node(const struct site *site, const struct partition *partition, size_t index)
{
    return partition ? partition->members.at[index] : &site->nodes.at[index];
}

bool capacity_has_room(const struct site *site, const struct node *node)
{
    return node_free_cpus(node) > 0 && (node_free_mem(node) > 0 || !site_tracks_memory(site, NULL));
}

struct idle_gpus capacity_idle_gpus(const struct site *site, const struct node *node)
{
    int64_t unused = 0;
    if ((node->use == USE_FULL || node->use == USE_MIXED) && !capacity_has_room(site, node))
        VEC_EACH (stock, &node->gpus)
            unused += MAX_OF(stock->total - stock->used, 0);
    return node->use == USE_FULL ? (struct idle_gpus){unused, 0} : (struct idle_gpus){0, unused};
}

void capacity_of(struct capacity *capacity, const struct site *site, const struct partition *partition)
{
    *capacity = (struct capacity){0};
    bool whole = site_whole_nodes(site, partition);
    for (size_t i = 0; i < capacity_node_count(site, partition); i++) {
        const struct node *node = capacity_node(site, partition, i);
        bool has_room = capacity_has_room(site, node) && !(whole && node->cpus_used);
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
        capacity->free_cpus += node_free_cpus(node);
        capacity->free_mem_bytes += node_free_mem(node);
        if (!capacity->roomiest || node_free_cpus(node) > node_free_cpus(capacity->roomiest))
            capacity->roomiest = node;
    }
}

void capacity_free(struct capacity *capacity)
{
    gpu_stocks_free(&capacity->gpus);
}
