/* The table in which sjtop-slurm gives running steps' usage. A step has a row for each node that answered,
 * and then a row with its outcome. A figure that was not gathered is empty. */
#ifndef SJTOP_WIRE_NODE_USAGE_H
#define SJTOP_WIRE_NODE_USAGE_H

/* Each is a member of struct jobacct, and a column. */
#define NODE_USAGE_FIGURES(X) \
    X(cpu_ms) \
    X(least_task_cpu_ms) \
    X(most_task_cpu_ms) \
    X(mem_bytes) \
    X(task_peak_bytes) \
    X(task_peak_vm_bytes) \
    X(read_bytes) \
    X(write_bytes) \
    X(gpu_util) \
    X(gpu_mem_bytes)

/* "ask" is the step's place in the query, from 0. */
#define NODE_USAGE_COLUMNS(X) X(ask) X(outcome) X(node) X(tasks) NODE_USAGE_FIGURES(X)

enum node_outcome {
    NODES_SILENT,     /* a node is down or slow, so sstat would fare no better */
    NODES_ANSWERED,   /* all of them */
    NODES_STEP_ENDED, /* on some of them at least */
    NODES_REFUSED,    /* for sstat, which knows the step's protocol and addresses, and is paid for */
    NODES_UNREADABLE, /* a reply, or the release, is not of a known layout */
};

#endif
