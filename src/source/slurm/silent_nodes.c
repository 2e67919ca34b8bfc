#include "source/slurm/silent_nodes.h"

#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/map.h"
#include "util/str.h"

enum { TIMEOUT_SHARE = 10, TIMEOUT_MS_A_NODE = 4, RECENT_MS = 10000 };

int64_t node_timeout_ms(const struct slurm *slurm, int64_t node_count)
{
    return slurm->timeout_ms / TIMEOUT_SHARE + node_count * TIMEOUT_MS_A_NODE;
}

/* Adds the silent nodes that are not among NODES to OTHERS. */
static void list_others(const struct slurm *slurm, const char *nodes, struct strings *others)
{
    struct strings names = {0};
    struct map named = {0};
    if (nodes && slurm->silent_nodes.len)
        hostlist_expand(nodes, &names);
    VEC_EACH (name, &names)
        map_put(&named, *name, *name);
    VEC_EACH (name, &slurm->silent_nodes)
        if (!map_get(&named, *name))
            strings_add(others, *name);
    map_free(&named);
    strings_free(&names);
}

void silent_nodes_remove(struct slurm *slurm, const char *nodes)
{
    struct strings others = {0};
    list_others(slurm, nodes, &others);
    strings_free(&slurm->silent_nodes);
    slurm->silent_nodes = others;
}

static bool are_recent(const struct slurm *slurm)
{
    return clock_ms() - slurm->silent_ms < RECENT_MS;
}

void silent_nodes_add(struct slurm *slurm, const char *nodes)
{
    if (!are_recent(slurm))
        strings_free(&slurm->silent_nodes);
    silent_nodes_remove(slurm, nodes);
    hostlist_expand(str_or(nodes, ""), &slurm->silent_nodes);
    slurm->silent_ms = clock_ms();
}

bool silent_nodes_include(const struct slurm *slurm, const char *nodes)
{
    struct strings others = {0};
    list_others(slurm, nodes, &others);
    bool included = others.len < slurm->silent_nodes.len && are_recent(slurm);
    strings_free(&others);
    return included;
}

char *silent_nodes_sentence(const struct slurm *slurm)
{
    if (!slurm || !slurm->silent_nodes.len)
        return NULL;
    struct buf list = {0};
    hostlist_fold(&slurm->silent_nodes, &list);
    char *sentence = slurm->silent_nodes.len == 1
                         ? xasprintf(_("Node %s gave no answer in time."), list.data)
                         : xasprintf(_("At least one of the nodes %s gave no answer in time."), list.data);
    buf_free(&list);
    return sentence;
}
