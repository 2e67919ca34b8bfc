#include "judge/limits/capacity.h"
#include "show/pages/nodes_page.h"
#include "util/units.h"

static void write_gpus(struct json *json, const struct gpu_stocks *gpus, bool any_free, struct idle_gpus idle)
{
    json_count(json, "gpus_lacking_cpus", idle.lacking_cpus);
    json_count(json, "gpus_lacking_memory", idle.lacking_memory);
    json_array(json, "gpus");
    VEC_EACH (stock, gpus) {
        json_object(json, NULL);
        json_string(json, "type", stock->type);
        json_count(json, "total", stock->total);
        json_count(json, "free", any_free ? MAX_OF(stock->total - stock->used, 0) : 0);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_partition(struct json *json, const struct site *site, const struct partition *partition)
{
    struct capacity capacity;
    capacity_of(&capacity, site, partition);
    bool known = partition->members.len || !partition->total_nodes;
    json_object(json, NULL);
    json_string(json, "name", partition->name);
    json_string(json, "state", partition->state);
    json_bool(json, "default", partition->is_default);
    json_string(json, "qos", partition->qos);
    json_count(json, "max_time_s", partition->max_time_s);
    json_count(json, "default_time_s", partition->default_time_s);
    json_count(json, "max_nodes", partition->max_nodes);
    json_bool(json, "whole_nodes", site_whole_nodes(site, partition));
    json_count(json, "nodes", partition->total_nodes);
    json_object(json, "node_states");
    for (enum node_use use = 0; use < USE_COUNT; use++)
        json_count(json, node_use_name(use), known ? capacity.nodes[use] : UNKNOWN);
    json_end_object(json);
    json_count(json, "cpus", known ? capacity.cpus : partition->total_cpus);
    json_count(json, "cpus_free", known ? capacity.free_cpus : UNKNOWN);
    json_count(json, "mem_bytes", known ? capacity.mem_bytes : UNKNOWN);
    json_count(json, "mem_free_bytes", known ? capacity.free_mem_bytes : UNKNOWN);
    write_gpus(json, &capacity.gpus, true, known ? capacity.idle_gpus : (struct idle_gpus){UNKNOWN, UNKNOWN});
    json_end_object(json);
    capacity_free(&capacity);
}

static void write_node(struct json *json, const struct site *site, const struct node *node,
                       const struct jobs *queue)
{
    json_object(json, NULL);
    json_string(json, "name", node->name);
    json_string(json, "state", node_use_name(node->use));
    json_string(json, "slurm_state", node->state);
    json_string(json, "reason", node->reason);
    json_string(json, "features", node->features);
    json_count(json, "cpus", node->cpus);
    json_count(json, "cpus_alloc", node->cpus_used);
    json_count(json, "cpus_free", capacity_free_cpus(site, NULL, node, NULL));
    json_count(json, "threads_per_core", node->threads_per_core);
    json_count(json, "mem_bytes", node->mem_bytes);
    json_count(json, "mem_alloc_bytes", node->mem_used_bytes);
    json_count(json, "mem_free_bytes", node_free_mem(node));
    json_number(json, "load", node->load);
    write_gpus(json, &node->gpus, capacity_has_room(site, node), capacity_idle_gpus(site, node));
    if (queue) {
        json_array(json, "jobs");
        VEC_EACH (job, queue)
            if (node_runs(node, *job))
                json_string(json, NULL, (*job)->id);
        json_end_array(json);
    }
    json_end_object(json);
}

void nodes_json(struct json *json, const struct site *site, const char *wanted, const struct node_refs *nodes,
                const struct jobs *queue)
{
    json_array(json, "partitions");
    VEC_EACH (partition, &site->partitions)
        if (nodes_lists(partition, wanted))
            write_partition(json, site, partition);
    json_end_array(json);
    json_array(json, "nodes");
    VEC_EACH (node, nodes)
        write_node(json, site, *node, queue);
    json_end_array(json);
    json_array(json, "reservations");
    VEC_EACH (reservation, &site->reservations) {
        json_object(json, NULL);
        json_string(json, "name", reservation->name);
        json_count(json, "start", reservation->start);
        json_count(json, "end", reservation->end);
        json_string(json, "nodes", reservation->nodes);
        json_bool(json, "maintenance", reservation_is_maintenance(reservation));
        json_end_object(json);
    }
    json_end_array(json);
}
