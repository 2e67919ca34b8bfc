/* The queries "partitions", "nodes" and "reservations". libslurm prints them as `scontrol --oneliner show`
 * does, so that one reader serves both sources and no release's records need be known here. */
#include "bridge/bridge.h"

#include "util/str.h"

#include <stdio.h>
#include <stdlib.h>

static int print_partitions(void)
{
    partition_info_msg_t *answer = NULL;
    if (slurm_load_partitions(0, &answer, BRIDGE_FLAGS))
        return bridge_fail();
    for (uint32_t i = 0; i < answer->record_count; i++)
        slurm_print_partition_info(stdout, &answer->partition_array[i], 1);
    return EXIT_SUCCESS;
}

/* All of them, unless NAME is given. */
static int print_nodes(char *name)
{
    node_info_msg_t *answer = NULL;
    /* Only SHOW_DETAIL brings the GPUs in use, and from 23.11 only SHOW_MIXED tells mixed from full. */
    uint16_t flags = BRIDGE_FLAGS | SHOW_DETAIL | (SLURM_SINCE(23, 11) ? SHOW_MIXED : 0);
    if (name ? slurm_load_node_single(&answer, name, BRIDGE_FLAGS) : slurm_load_node(0, &answer, flags))
        return bridge_fail();
    for (uint32_t i = 0; i < answer->record_count; i++)
        if (answer->node_array[i].name) /* a hidden or deleted node keeps its slot */
            slurm_print_node_table(stdout, &answer->node_array[i], 1);
    return EXIT_SUCCESS;
}

static int print_reservations(void)
{
    reserve_info_msg_t *answer = NULL;
    if (slurm_load_reservations(0, &answer))
        return bridge_fail();
    for (uint32_t i = 0; i < answer->record_count; i++)
        slurm_print_reservation_info(stdout, &answer->reservation_array[i], 1);
    return EXIT_SUCCESS;
}

int bridge_cluster(char *const *arguments)
{
    if (str_eq(arguments[0], "partitions"))
        return print_partitions();
    if (str_eq(arguments[0], "nodes"))
        return print_nodes(arguments[1]);
    return str_eq(arguments[0], "reservations") ? print_reservations() : 2;
}
