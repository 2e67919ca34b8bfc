/* The checks on the nodes and generic resources that a script names. They need the cluster. */
#include "judge/check/checker.h"
#include "judge/limits/partition_fit.h"
#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/str.h"

/* False where the option is absent, or names a file or something else that is no list of nodes. */
static bool read_nodes(const struct checker *checker, const char *option, struct strings *names)
{
    const char *list = directives_value(&checker->directives, option);
    return !str_empty(list) && !strpbrk(list, "/$") && hostlist_expand(list, names);
}

/* Only a warning, since newer releases take the name of a set of nodes too. */
static void check_node_names(struct checker *checker, const char *option)
{
    struct strings names = {0};
    const char *unknown = NULL;
    if (site_knows(checker->setup->site, SITE_NODES) && checker->setup->site->nodes.len &&
        read_nodes(checker, option, &names))
        VEC_EACH (name, &names)
            unknown = unknown || site_node(checker->setup->site, *name) ? unknown : *name;
    if (unknown)
        checker_report(checker, checker_line(checker, option), "bad-value", SEVERITY_WARNING,
                       _("This cluster has no node %s; `sjtop nodes --long` lists them."), unknown);
    strings_free(&names);
}

static void check_gres_names(struct checker *checker)
{
    const struct site *site = checker->setup->site;
    const char *known = site_setting(site, "GresTypes");
    const char *value = directives_value(&checker->directives, "gres");
    struct strings items = {0};
    if (known && value && !strpbrk(value, "$="))
        strings_split(&items, value, ",");
    VEC_EACH (item, &items) {
        char *name = *item + (str_starts(*item, "gres/") || str_starts(*item, "gres:") ? 5 : 0);
        name[strcspn(name, ":")] = '\0';
        if (str_listed(known, name) || str_listed_caseless("none help", name) || str_eq(name, "gpu"))
            continue;
        checker_report(checker, checker_line(checker, "gres"), "bad-value",
                       site_setting(site, "JobSubmitPlugins") ? SEVERITY_WARNING : SEVERITY_CRITICAL,
                       _("This cluster has no generic resource %s. It has: %s."), name, known);
        break;
    }
    strings_free(&items);
}

void check_names(struct checker *checker)
{
    check_node_names(checker, "nodelist");
    check_node_names(checker, "exclude");
    check_gres_names(checker);
}

static void index_names(const struct strings *names, struct map *set)
{
    VEC_EACH (name, names)
        map_put(set, *name, *name);
}

static char *refuse_required(const struct site *site, const struct strings *required,
                             const struct partition *left)
{
    struct map members = {0};
    char *refusal = NULL;
    VEC_EACH (node, &left->members)
        map_put(&members, (*node)->name, &members);
    VEC_EACH (name, required)
        if (!refusal && site_node(site, *name) && !map_get(&members, *name))
            refusal = xasprintf(_("Node %s is excluded, or is not in partition %s."), *name, left->name);
    map_free(&members);
    return refusal;
}

char *check_named_nodes(const struct checker *checker, const struct partition *partition,
                        const struct resource_request *request)
{
    const struct site *site = checker->setup->site;
    struct strings required = {0};
    struct strings excluded = {0};
    struct map wanted = {0};
    struct map shunned = {0};
    bool requires = read_nodes(checker, "nodelist", &required);
    bool excludes = read_nodes(checker, "exclude", &excluded);
    if (requires)
        index_names(&required, &wanted);
    if (excludes)
        index_names(&excluded, &shunned);
    VEC_EACH (name, &required)
    requires = requires && site_node(site, *name);
    /* Where the job needs more nodes than it names, Slurm adds others. */
    bool only_those = requires && request->most_nodes <= (int64_t)required.len;
    struct partition left = *partition;
    left.members = (struct node_refs){0};
    VEC_EACH (node, &partition->members)
        if (!map_get(&shunned, (*node)->name) && (!only_those || map_get(&wanted, (*node)->name)))
            VEC_PUSH(&left.members, *node);
    char *refusal = requires && partition->members.len ? refuse_required(site, &required, &left) : NULL;
    if (!refusal && left.members.len < partition->members.len) {
        const char *option = NULL;
        char *cause = left.members.len ? partition_refusal(site, &left, request, &option) : NULL;
        if (cause || !left.members.len)
            refusal = xasprintf(
                _("The nodes of partition %s that --nodelist and --exclude leave cannot take the job."),
                partition->name);
        free(cause);
    }
    VEC_FREE(&left.members);
    map_free(&wanted);
    map_free(&shunned);
    strings_free(&required);
    strings_free(&excluded);
    return refusal;
}
