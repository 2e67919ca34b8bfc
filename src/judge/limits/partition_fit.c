#include "judge/limits/partition_fit.h"

#include "judge/limits/allocation.h"
#include "judge/limits/node_share.h"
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

bool node_suits(const struct site *site, const struct partition *partition, const struct node *node,
                const struct resource_request *request)
{
    struct demand demand;
    demand_of(&demand, site, partition, request);
    return node_max_tasks(&demand, node) > 0;
}

/* Leaves out the nodes named in TAKEN. */
static bool fits_without(const struct site *site, const struct partition *partition,
                         const struct resource_request *request, bool now, const struct map *taken)
{
    struct node_refs left = {0};
    VEC_EACH (node, &partition->members)
        if (!map_get(taken, (*node)->name))
            VEC_PUSH(&left, *node);
    bool fits = allocation_fits(site, partition, &left, request, now);
    VEC_FREE(&left);
    return fits;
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
        if (!fits_without(site, partition, request, free_only, &taken) ||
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
    bool fits = allocation_fits(site, partition, &partition->members, request, false);
    return fits ? exhaust(site, partition, request, now, false) : NULL;
}

bool partition_has_room(const struct site *site, const struct partition *partition,
                        const struct resource_request *request, int64_t now)
{
    /* Slurm does not show whether a job's node count is its most as well as its least. */
    struct resource_request strict = *request;
    strict.top_nodes = request->nodes;
    return str_eq(partition->state, "UP") && !features_are_intricate(request->features) &&
           !request->required_nodes && !request->reservation &&
           allocation_fits(site, partition, &partition->members, &strict, true) &&
           !exhaust(site, partition, &strict, now, true);
}
