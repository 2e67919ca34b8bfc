#include "model/site.h"

#include "model/hostlist.h"
#include "util/str.h"
#include "util/units.h"

static void unlink_members(struct partition *partition)
{
    VEC_FREE(&partition->members);
    partition->max_node_bytes = partition->max_node_cpus = 0;
}

void site_forget(struct site *site, enum site_part part)
{
    site->known &= ~SITE_BIT(part);
    site->revision++;
    if (part == SITE_CONFIG) {
        VEC_EACH (setting, &site->settings) {
            free(setting->key);
            free(setting->value);
        }
        VEC_FREE(&site->settings);
    } else if (part == SITE_PARTITIONS) {
        VEC_EACH (partition, &site->partitions)
            partition_clear(partition);
        VEC_FREE(&site->partitions);
    } else if (part == SITE_NODES) {
        VEC_EACH (partition, &site->partitions)
            unlink_members(partition);
        map_free(&site->nodes_by_name);
        VEC_EACH (node, &site->nodes)
            node_clear(node);
        VEC_FREE(&site->nodes);
    } else if (part == SITE_RESERVATIONS) {
        VEC_EACH (reservation, &site->reservations)
            reservation_clear(reservation);
        VEC_FREE(&site->reservations);
    } else if (part == SITE_QOS_RULES) {
        VEC_EACH (rules, &site->qos_rules) {
            free(rules->name);
            free(rules->flags);
        }
        VEC_FREE(&site->qos_rules);
    } else {
        limits_free(&site->limits);
    }
}

void site_free(struct site *site)
{
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        site_forget(site, part);
}

void site_link(struct site *site)
{
    if (!site->nodes_by_name.len)
        VEC_EACH (node, &site->nodes)
            map_put(&site->nodes_by_name, node->name, node);
    VEC_EACH (partition, &site->partitions) {
        unlink_members(partition);
        struct strings names = {0};
        if (site->nodes.len && partition->nodes)
            hostlist_expand(partition->nodes, &names);
        VEC_EACH (name, &names) {
            const struct node *node = site_node(site, *name);
            if (!node)
                continue;
            VEC_PUSH(&partition->members, node);
            partition->max_node_bytes = MAX_OF(partition->max_node_bytes, node->mem_bytes);
            partition->max_node_cpus = MAX_OF(partition->max_node_cpus, node->cpus);
        }
        strings_free(&names);
    }
}

bool site_knows(const struct site *site, enum site_part part)
{
    return site && (site->known & SITE_BIT(part));
}

const char *site_setting(const struct site *site, const char *key)
{
    if (site)
        VEC_EACH (setting, &site->settings)
            if (strcasecmp(setting->key, key) == 0)
                return setting->value;
    return NULL;
}

bool site_setting_has(const struct site *site, const char *key, const char *text)
{
    return strcasestr(str_or(site_setting(site, key), ""), text) != NULL;
}

bool site_poll_may_kill(const struct site *site)
{
    enum { MAX_SAFE_INTERVAL_S = 5 };
    if (site_version(site) == UNKNOWN)
        return true;
    /* "30", or "energy=10,task=30"; 0 is never. Slurm refuses a job's --acctg-freq if it is longer. */
    const char *intervals = str_or(site_setting(site, "JobAcctGatherFrequency"), "");
    const char *of_tasks = strcasestr(intervals, "task=");
    long interval_s = strtol(of_tasks ? of_tasks + strlen("task=") : intervals, NULL, 10);
    return site_setting_has(site, "JobAcctGatherParams", "OverMemoryKill") &&
           (interval_s <= 0 || interval_s > MAX_SAFE_INTERVAL_S);
}

int site_version(const struct site *site)
{
    char *rest = NULL;
    long year = strtol(str_or(site_setting(site, "SLURM_VERSION"), ""), &rest, 10);
    long month = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    return year > 0 && year < 1000 && month > 0 && month <= 12 ? (int)(year * 100 + month) : UNKNOWN;
}

const struct partition *site_partition(const struct site *site, const char *name)
{
    if (site)
        VEC_EACH (partition, &site->partitions)
            if (name ? str_eq(partition->name, name) : partition->is_default)
                return partition;
    return NULL;
}

const struct node *site_node(const struct site *site, const char *name)
{
    return site && name ? map_get(&site->nodes_by_name, name) : NULL;
}

const struct qos_rules *site_qos_rules(const struct site *site, const char *qos)
{
    if (site)
        VEC_EACH (rules, &site->qos_rules)
            if (str_eq_caseless(rules->name, qos))
                return rules;
    return NULL;
}

bool site_qos_has(const struct site *site, const char *qos, const char *flag)
{
    const struct qos_rules *rules = site_qos_rules(site, qos);
    return rules && str_listed(rules->flags, flag);
}

int64_t site_max_time(const struct site *site, const struct partition *partition, const char *qos)
{
    return site_qos_has(site, qos, "PartitionTimeLimit") ? UNLIMITED : partition->max_time_s;
}

bool site_whole_nodes(const struct site *site, const struct partition *partition)
{
    return (partition && partition->exclusive) || site_setting_has(site, "SelectType", "linear");
}

bool site_tracks_memory(const struct site *site, const struct partition *partition)
{
    if (partition && partition->select_parameters)
        return strcasestr(partition->select_parameters, "MEMORY") != NULL;
    return !site_knows(site, SITE_CONFIG) || site_setting_has(site, "SelectTypeParameters", "MEMORY");
}

static struct mem_rule inherit(const struct site *site, const struct mem_rule *own, const char *per_cpu,
                               const char *per_node)
{
    if (own && (own->per_cpu_bytes > 0 || own->per_node_bytes > 0))
        return *own;
    return (struct mem_rule){parse_size(site_setting(site, per_cpu), MIB),
                             parse_size(site_setting(site, per_node), MIB)};
}

struct mem_rule site_default_mem(const struct site *site, const struct partition *partition)
{
    return inherit(site, partition ? &partition->default_mem : NULL, "DefMemPerCPU", "DefMemPerNode");
}

struct mem_rule site_max_mem(const struct site *site, const struct partition *partition)
{
    return inherit(site, partition ? &partition->max_mem : NULL, "MaxMemPerCPU", "MaxMemPerNode");
}
