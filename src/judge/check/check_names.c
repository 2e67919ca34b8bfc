/* The checks on the nodes and generic resources that a script names. They need the cluster. */
#include "judge/check/checker.h"
#include "judge/limits/named_nodes.h"
#include "util/i18n.h"
#include "util/str.h"

/* Only a warning, since newer releases take the name of a set of nodes too. */
static void check_node_names(struct checker *checker, const char *option)
{
    struct strings names = {0};
    const char *unknown = NULL;
    if (site_knows(checker->setup->site, SITE_NODES) && checker->setup->site->nodes.len &&
        named_nodes_read(directives_value(&checker->directives, option), &names))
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
