#include "judge/limits/partition_fit.h"

#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

static bool any_listed(const char *list, const char *words)
{
    struct strings each = {0};
    strings_split(&each, words, " ,");
    bool found = false;
    VEC_EACH (word, &each)
        found = found || str_listed(list, *word);
    strings_free(&each);
    return found;
}

/* An account in a list stands for those below it in TREE, which may be NULL. */
static bool lists_account(const char *list, const char *name, const struct limits *tree)
{
    struct strings each = {0};
    strings_split(&each, str_or(list, ""), " ,");
    bool found = false;
    VEC_EACH (item, &each)
        found = found || str_eq_caseless(*item, name) || (tree && limits_is_under(tree, name, *item));
    strings_free(&each);
    return found;
}

static bool lists_subaccounts(const struct site *site)
{
    return site_version(site) >= 2302;
}

bool partition_may_allow_parent(const struct site *site, const struct partition *partition,
                                const struct resource_request *request)
{
    return partition->allow_accounts && lists_subaccounts(site) &&
           !limits_association(&site->limits, NULL, request->account, NULL);
}

char *partition_bars_user(const struct site *site, const struct partition *partition,
                          const struct resource_request *request, const struct queue_info *queue_info)
{
    const char *name = partition->name;
    const struct limits *tree = lists_subaccounts(site) ? &site->limits : NULL;
    if (partition->allow_groups && queue_info_knows(queue_info, QUEUE_INFO_GROUPS) &&
        !str_eq(request->user, "root") && !any_listed(partition->allow_groups, queue_info->groups))
        return xasprintf(_("Partition %s is only for the groups %s."), name, partition->allow_groups);
    if (request->account && partition->allow_accounts &&
        !lists_account(partition->allow_accounts, request->account, tree))
        return xasprintf(_("Partition %s is only for the accounts %s."), name, partition->allow_accounts);
    if (lists_account(partition->deny_accounts, request->account, tree))
        return xasprintf(_("Partition %s refuses account %s."), name, request->account);
    if (request->qos && partition->allow_qos && !str_listed_caseless(partition->allow_qos, request->qos))
        return xasprintf(_("Partition %s is only for QOS %s."), name, partition->allow_qos);
    if (str_listed_caseless(partition->deny_qos, request->qos))
        return xasprintf(_("Partition %s refuses QOS %s."), name, request->qos);
    if (partition->needs_reservation && !request->reservation)
        return xasprintf(_("Partition %s takes only jobs that have a reservation."), name);
    if (partition->root_only && !str_eq(request->user, "root"))
        return xasprintf(_("Partition %s is only for root."), name);
    return NULL;
}

/* Counts, brackets and mixes of "and" and "or" are left to Slurm. */
static bool is_intricate(const char *features)
{
    return features && (strpbrk(features, "[(*!") || (strchr(features, '|') && strpbrk(features, "&,")));
}

static bool has_features(const struct node *node, const char *features)
{
    if (str_empty(features) || is_intricate(features))
        return true;
    struct strings each = {0};
    strings_split(&each, features, "&,|");
    size_t found = 0;
    VEC_EACH (feature, &each)
        found += str_listed(node->features, *feature);
    bool has = strchr(features, '|') ? found > 0 : found == each.len;
    strings_free(&each);
    return has;
}

static const char *type_of(const struct resource_request *request)
{
    return str_or(request->gpu_type, NULL);
}

/* How many of CPUS the job could use beside that much memory and so many GPUs; 0 if they will not do. */
static int64_t usable_cpus(const struct resource_request *request, int64_t cpus, int64_t mem_bytes,
                           int64_t gpus)
{
    if (request->mem.per_cpu_bytes > 0)
        cpus = MIN_OF(cpus, mem_bytes / request->mem.per_cpu_bytes);
    if (request->cpus_per_task > 1)
        cpus -= cpus % request->cpus_per_task;
    return cpus < request->node_cpus || mem_bytes < request->mem.per_node_bytes || gpus < request->node_gpus
               ? 0
               : cpus;
}

bool node_suits(const struct node *node, const struct resource_request *request)
{
    return usable_cpus(request, node->cpus, node->mem_bytes, node_gpus(node, type_of(request))) > 0 &&
           has_features(node, request->features);
}

struct supply {
    VEC(int64_t) cpus, gpus; /* of each node that will do */
};

static int most_first(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)b, *(const int64_t *)a);
}

static int64_t best_sum(int64_t *counts, size_t len, int64_t max_nodes)
{
    if (len)
        qsort(counts, len, sizeof *counts, most_first);
    int64_t sum = 0;
    for (size_t i = 0; i < len && (int64_t)i < max_nodes; i++)
        sum += counts[i];
    return sum;
}

struct total {
    int64_t nodes, cpus, gpus;
};

/* What the best nodes for the job add up to, leaving out those named in TAKEN. */
static struct total add_up(const struct partition *partition, const struct resource_request *request,
                           bool free_only, const struct map *taken)
{
    struct supply supply = {0};
    VEC_EACH (member, &partition->members) {
        const struct node *node = *member;
        if ((taken && map_get(taken, node->name)) || !has_features(node, request->features) ||
            (free_only && (request->exclusive || partition->exclusive) && node->cpus_used))
            continue;
        int64_t gpus = free_only ? node_free_gpus(node, type_of(request)) : node_gpus(node, type_of(request));
        int64_t cpus = MIN_OF(free_only ? node_free_cpus(node) : node->cpus, partition->max_cpus_per_node);
        cpus = usable_cpus(request, cpus, free_only ? node_free_mem(node) : node->mem_bytes, gpus);
        if (cpus) {
            VEC_PUSH(&supply.cpus, cpus);
            VEC_PUSH(&supply.gpus, gpus);
        }
    }
    int64_t max_nodes = MIN_OF(request->max_nodes, partition->max_nodes);
    struct total total = {(int64_t)supply.cpus.len, best_sum(supply.cpus.at, supply.cpus.len, max_nodes),
                          best_sum(supply.gpus.at, supply.gpus.len, max_nodes)};
    VEC_FREE(&supply.cpus);
    VEC_FREE(&supply.gpus);
    return total;
}

static bool suffices(struct total total, const struct resource_request *request)
{
    return total.nodes >= request->nodes && total.cpus >= request->cpus && total.gpus >= request->gpus;
}

static char *refuse_node(const struct partition *partition, const struct resource_request *request,
                         const char **option)
{
    int64_t cpus = 0;
    int64_t mem = 0;
    int64_t gpus = 0;
    bool featured = false;
    VEC_EACH (node, &partition->members) {
        cpus = MAX_OF(cpus, MIN_OF((*node)->cpus, partition->max_cpus_per_node));
        mem = MAX_OF(mem, (*node)->mem_bytes);
        gpus = MAX_OF(gpus, node_gpus(*node, type_of(request)));
        featured = featured || has_features(*node, request->features);
    }
    const char *name = partition->name;
    *option = "constraint";
    if (!featured)
        return xasprintf(_("No node of partition %s has the features %s."), name, request->features);
    *option = "gres gpus gpus-per-node gpus-per-task";
    if (request->gpus && !gpus && type_of(request))
        return xasprintf(_("Partition %s has no GPU of the model %s."), name, request->gpu_type);
    if (request->gpus && !gpus)
        return xasprintf(_("Partition %s has no GPUs."), name);
    if (request->node_gpus > gpus)
        return xasprintf(_("GPUs on one node: the job needs %s, and partition %s has at most %s."),
                         format_count(request->node_gpus).text, name, format_count(gpus).text);
    *option = "cpus-per-task ntasks-per-node cpus-per-gpu mincpus";
    if (request->node_cpus > cpus)
        return xasprintf(_("CPUs on one node: the job needs %s, and partition %s has at most %s."),
                         format_count(request->node_cpus).text, name, format_count(cpus).text);
    *option = "mem mem-per-cpu mem-per-gpu";
    int64_t on_node = request->max_nodes == 1 ? MIN_OF(request->cpus, cpus) : request->node_cpus;
    int64_t needed =
        MAX_OF(request->mem.per_node_bytes, MIN_OF(request->mem.per_cpu_bytes, GIB << 16) * on_node);
    if (needed > mem)
        return xasprintf(_("Memory on one node: the job needs %s, and partition %s has at most %s (%sM)."),
                         format_size(needed).text, name, format_size(mem).text, format_count(mem / MIB).text);
    return NULL;
}

static char *refuse_size(const struct partition *partition, const struct resource_request *request,
                         const char **option)
{
    char *refusal = refuse_node(partition, request, option);
    struct total total = add_up(partition, request, false, NULL);
    if (refusal || suffices(total, request))
        return refusal;
    const char *name = partition->name;
    *option = "nodes ntasks";
    if (total.nodes < request->nodes)
        return xasprintf(_("Nodes that are large enough: the job needs %s, and partition %s has %s."),
                         format_count(request->nodes).text, name, format_count(total.nodes).text);
    *option = total.cpus < request->cpus ? "ntasks nodes" : "gpus gpus-per-task";
    if (total.cpus < request->cpus)
        return xasprintf(
            _("The job needs %s CPUs, and the nodes that it could get in partition %s can give it %s."),
            format_count(request->cpus).text, name, format_count(total.cpus).text);
    return xasprintf(
        _("The job needs %s GPUs, and the nodes that it could get in partition %s can give it %s."),
        format_count(request->gpus).text, name, format_count(total.gpus).text);
}

char *partition_refusal(const struct site *site, const struct partition *partition,
                        const struct resource_request *request, const char **option)
{
    const char *name = partition->name;
    *option = "time";
    int64_t max_time_s = site_max_time(site, partition, request->qos);
    if (max_time_s > 0 && request->time_s > max_time_s && request->time_s != UNLIMITED)
        return xasprintf(_("The job asks for %s, and partition %s allows %s."),
                         format_clock(request->time_s).text, name, format_clock(max_time_s).text);
    *option = "nodes";
    struct partition lifted = *partition;
    if (site_qos_has(site, request->qos, "PartitionMaxNodes"))
        lifted.max_nodes = UNLIMITED;
    if (request->nodes > lifted.max_nodes)
        return xasprintf(_("Nodes: the job asks for %s, and partition %s allows a job at most %s."),
                         format_count(request->nodes).text, name, format_count(partition->max_nodes).text);
    if ((request->tres ? request->nodes : request->max_nodes) < partition->min_nodes &&
        !site_qos_has(site, request->qos, "PartitionMinNodes"))
        return xasprintf(_("Nodes: the job asks for %s, and partition %s requires at least %s."),
                         format_count(request->nodes).text, name, format_count(partition->min_nodes).text);
    *option = "mem mem-per-gpu";
    int64_t most_mem = site_max_mem(site, partition).per_node_bytes;
    if (most_mem > 0 && request->mem.per_node_bytes > most_mem)
        return xasprintf(_("The job asks for %s on each node, and partition %s allows %s."),
                         format_size(request->mem.per_node_bytes).text, name, format_size(most_mem).text);
    struct resource_request counted = *request;
    if (!site_tracks_memory(site, partition))
        counted.mem.per_cpu_bytes = UNKNOWN;
    return partition->members.len ? refuse_size(&lifted, &counted, option) : NULL;
}

/* Goes through the reservations that the job would run into, and returns the one that leaves it too little.
 */
static const struct reservation *exhaust(const struct site *site, const struct partition *partition,
                                         const struct resource_request *request, int64_t now, bool free_only)
{
    const struct reservation *last = NULL;
    struct strings names = {0};
    struct map taken = {0};
    VEC_EACH (reservation, &site->reservations) {
        if (last || !reservation->nodes || str_eq(reservation->name, request->reservation) ||
            reservation->end <= now || (request->time_s > 0 && reservation->start - now >= request->time_s))
            continue;
        size_t first = names.len;
        hostlist_expand(reservation->nodes, &names);
        for (size_t i = first; i < names.len; i++)
            map_put(&taken, names.at[i], names.at[i]);
        if (!suffices(add_up(partition, request, free_only, &taken), request) ||
            map_get(&taken, str_or(request->required_nodes, "")))
            last = reservation;
    }
    map_free(&taken);
    strings_free(&names);
    return last;
}

const struct reservation *reservation_in_the_way(const struct site *site, const struct partition *partition,
                                                 const struct resource_request *request, int64_t now)
{
    bool fits = suffices(add_up(partition, request, false, NULL), request);
    return fits ? exhaust(site, partition, request, now, false) : NULL;
}

bool partition_has_room(const struct site *site, const struct partition *partition,
                        const struct resource_request *request, int64_t now)
{
    /* Slurm does not show whether a job's node count is its most as well as its least. */
    struct resource_request strict = *request;
    strict.max_nodes = request->nodes;
    strict.exclusive = request->exclusive || site_whole_nodes(site, partition);
    return str_eq(partition->state, "UP") && !is_intricate(request->features) && !request->required_nodes &&
           !request->reservation && suffices(add_up(partition, &strict, true, NULL), &strict) &&
           !exhaust(site, partition, &strict, now, true);
}
