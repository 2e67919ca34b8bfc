#include "judge/limits/named_nodes.h"

#include <stdlib.h>
#include <string.h>

#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/str.h"

bool named_nodes_read(const char *list, struct strings *names)
{
    return !str_empty(list) && !strpbrk(list, "/$") && hostlist_expand(list, names);
}

/* NAMES is left empty unless the site has every one. */
static void read_required(const struct site *site, const struct resource_request *request,
                          struct strings *names)
{
    bool known = named_nodes_read(request->required_nodes, names);
    VEC_EACH (name, names)
        known = known && site_node(site, *name);
    if (!known)
        strings_free(names);
}

static void index_names(const struct strings *names, struct map *set)
{
    VEC_EACH (name, names)
        map_put(set, *name, *name);
}

struct partition named_nodes_left(const struct site *site, const struct partition *partition,
                                  const struct resource_request *request)
{
    struct strings required = {0};
    struct strings excluded = {0};
    struct map wanted = {0};
    struct map shunned = {0};
    read_required(site, request, &required);
    index_names(&required, &wanted);
    if (named_nodes_read(request->excluded_nodes, &excluded))
        index_names(&excluded, &shunned);
    /* Where the job needs more nodes than it names, Slurm adds others. It has counted those of a submitted
     * job. */
    bool only_those =
        required.len && (request->tres ? request->nodes : request->max_nodes) <= (int64_t)required.len;

    struct partition left = *partition;
    left.members = (struct node_refs){0};
    VEC_EACH (node, &partition->members)
        if (!map_get(&shunned, (*node)->name) && (!only_those || map_get(&wanted, (*node)->name)))
            VEC_PUSH(&left.members, *node);
    map_free(&wanted);
    map_free(&shunned);
    strings_free(&required);
    strings_free(&excluded);
    return left;
}

char *named_nodes_refusal(const struct site *site, const struct partition *left,
                          const struct resource_request *request, bool suffices, int64_t suited)
{
    struct strings required = {0};
    struct map members = {0};
    struct map wanted = {0};
    char *refusal = NULL;
    read_required(site, request, &required);
    index_names(&required, &wanted);
    if (required.len)
        VEC_EACH (node, &left->members)
            map_put(&members, (*node)->name, &members);
    VEC_EACH (name, &required)
        if (!refusal && !map_get(&members, *name))
            refusal = xasprintf(_("Node %s is excluded, or is not in partition %s."), *name, left->name);
    if (!refusal && (!suffices || suited < MIN_OF((int64_t)wanted.len, request->nodes)))
        refusal =
            xasprintf(_("The nodes of partition %s that --nodelist and --exclude leave cannot take the job."),
                      left->name);
    map_free(&members);
    map_free(&wanted);
    strings_free(&required);
    return refusal;
}
