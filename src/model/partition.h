/* Partitions and reservations. Each owns its strings, which are NULL where Slurm has none or allows all.
 * A maximum that is not set is UNLIMITED, a default UNKNOWN. */
#ifndef SJTOP_MODEL_PARTITION_H
#define SJTOP_MODEL_PARTITION_H

#include "model/node.h"

/* Memory for a job, given one way or the other; UNKNOWN for the way that is not used. */
struct mem_rule {
    int64_t per_cpu_bytes, per_node_bytes;
};

/* X(member, its key in scontrol's output) */
#define PARTITION_STRINGS(X) \
    X(name, "PartitionName") \
    X(state, "State") /* UP, DOWN, DRAIN or INACTIVE */ \
    X(nodes, "Nodes") \
    X(qos, "QoS") \
    X(allow_groups, "AllowGroups") \
    X(allow_accounts, "AllowAccounts") \
    X(deny_accounts, "DenyAccounts") \
    X(allow_qos, "AllowQos") \
    X(deny_qos, "DenyQos") \
    X(preempt_mode, "PreemptMode") \
    X(select_parameters, "SelectTypeParameters") \
    X(job_defaults, "JobDefaults")           /* DefCpuPerGPU=4,DefMemPerGPU=8000 */ \
    X(billing_weights, "TRESBillingWeights") /* CPU=1.0,Mem=0.25G,GRES/gpu=2.0 */

struct node_refs {
    VEC_OF(const struct node *);
};

struct partition {
#define X(member, key) char *member;
    PARTITION_STRINGS(X)
#undef X
    bool is_default, hidden, root_only, needs_reservation;
    bool exclusive;      /* every job gets whole nodes; site_whole_nodes knows the other causes too */
    bool oversubscribed; /* jobs are made to share CPUs */
    int64_t max_time_s, default_time_s;
    int64_t min_nodes, max_nodes, max_cpus_per_node;
    int64_t total_nodes, total_cpus, tier;
    struct mem_rule default_mem, max_mem;
    struct node_refs members;              /* into the site's nodes; empty until those are known */
    int64_t max_node_bytes, max_node_cpus; /* among the members; 0 without any */
};

#define RESERVATION_STRINGS(X) \
    X(name, "ReservationName") \
    X(nodes, "Nodes") \
    X(partition, "PartitionName") \
    X(flags, "Flags") \
    X(users, "Users") \
    X(accounts, "Accounts") \
    X(groups, "Groups")

struct reservation {
#define X(member, key) char *member;
    RESERVATION_STRINGS(X)
#undef X
    int64_t start, end, node_count;
};

void partition_clear(struct partition *partition);
void reservation_clear(struct reservation *reservation);
bool reservation_is_maintenance(const struct reservation *reservation);

#endif
