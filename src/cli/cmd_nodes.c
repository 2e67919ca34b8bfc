#include "cli/command.h"
#include "judge/limits/capacity.h"
#include "model/hostlist.h"
#include "show/draw/widgets.h"
#include "show/pages/nodes_page.h"
#include "source/site_watch.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"

enum { MAP_ROWS = 20 };

static int choose_named(const char *list, const struct site *site, struct node_refs *nodes)
{
    struct strings names = {0};
    int status = EXIT_DONE;
    if (!hostlist_expand(list, &names) || !names.len)
        status = cli_misuse(_("\"%s\" is no node name or list of them, such as cn[01-04]."), list);
    VEC_EACH (name, &names) {
        const struct node *node = site_node(site, *name);
        if (node)
            VEC_PUSH(nodes, node);
        else if (status == EXIT_DONE)
            status = cli_fail(_("This cluster has no node %s; sjtop nodes --long lists them."), *name);
    }
    strings_free(&names);
    return status;
}

static int choose(const struct invocation *call, const struct site *site, struct node_refs *nodes)
{
    if (call->arguments.len)
        return choose_named(call->arguments.at[0], site, nodes);
    struct strings names = {0};
    strings_split(&names, str_or(call->scope.partition, ""), ",");
    bool *chosen = xcalloc(site->nodes.len + 1, sizeof *chosen);
    int status = EXIT_DONE;
    VEC_EACH (name, &names) {
        const struct partition *partition = site_partition(site, *name);
        if (partition)
            VEC_EACH (node, &partition->members)
                chosen[*node - site->nodes.at] = true;
        else
            status = cli_fail(_("This cluster has no partition %s; sjtop nodes lists them."), *name);
    }
    for (size_t i = 0; i < site->nodes.len; i++)
        if ((chosen[i] || !names.len) &&
            (!cli_option(call, "free") || capacity_has_room(site, &site->nodes.at[i])))
            VEC_PUSH(nodes, &site->nodes.at[i]);
    free(chosen);
    strings_free(&names);
    return status;
}

static void draw_overview(struct page *page, const struct site *site, const char *wanted,
                          const struct node_refs *nodes)
{
    VEC(const struct partition *) listed = {0};
    VEC_EACH (partition, &site->partitions)
        if (nodes_lists(partition, wanted))
            VEC_PUSH(&listed, partition);
    struct grid partitions = {0};
    partitions_grid(&partitions, site, listed.at, listed.len);
    grid_draw(&partitions, page);
    if (wanted)
        VEC_EACH (partition, &listed) {
            widget_heading(page, (*partition)->name);
            nodes_limits(page, site, *partition);
        }
    const struct partition chosen = {.members = *nodes};
    if (nodes->len)
        page_newline(page);
    nodes_map(page, site, &chosen, MAP_ROWS);
    nodes_troubles(page, site, &chosen, SIZE_MAX);
    nodes_reservations(page, site, clock_now(), SIZE_MAX);
    VEC_FREE(&listed);
}

static void print(const struct invocation *call, const struct site *site, const struct node_refs *nodes,
                  const struct jobs *queue)
{
    if (call->json) {
        struct json json = json_begin(stdout);
        nodes_json(&json, site, call->scope.partition, nodes, queue);
        json_end_object(&json);
        return;
    }
    struct page page;
    cli_page(call, &page);
    if (cli_option(call, "long") || cli_option(call, "free")) {
        struct grid grid = {0};
        nodes_grid(&grid, site, nodes->at, nodes->len);
        grid_draw(&grid, &page);
    } else if (!call->arguments.len) {
        draw_overview(&page, site, call->scope.partition, nodes);
    } else {
        VEC_EACH (node, nodes) {
            if (page.lines.len)
                page_newline(&page);
            node_page(&page, site, *node, queue, clock_now());
        }
    }
    cli_print(call, &page);
}

static int run(struct invocation *call)
{
    const struct site *site = call->source->site;
    struct site_watch facts = {.for_command = true};
    struct node_refs nodes = {0};
    site_watch_start(&facts, call->source, SITE_FOR_FINDINGS | SITE_BIT(SITE_RESERVATIONS), NULL);
    const char *error = site_watch_wait(&facts);
    int status = EXIT_DONE;
    if (error && !site_knows(site, SITE_NODES) && (call->arguments.len || !site_knows(site, SITE_PARTITIONS)))
        status = cli_fail("%s", error);
    else if (error)
        cli_warn(_("Part of the answer is missing. %s"), error);
    status = status == EXIT_DONE ? choose(call, site, &nodes) : status;
    if (status == EXIT_DONE && call->arguments.len && !cli_option(call, "long"))
        site_watch_queue(&facts, call->source, 1U << QUEUE_INFO_QUEUE, NULL);
    site_watch_wait(&facts);
    if (status == EXIT_DONE)
        print(call, site, &nodes,
              queue_info_knows(&facts.queue_info, QUEUE_INFO_QUEUE) ? &facts.queue_info.queue : NULL);
    VEC_FREE(&nodes);
    site_watch_stop(&facts);
    return status;
}

static const struct option_spec options[] = {
    {"long", 0, NULL, N_("a line for each node")},
    {"free", 0, NULL, N_("a line for each node that has room for a job now")},
    {0},
};

const struct command command_nodes = {
    .name = "nodes",
    .usage = N_("[NODE]"),
    .summary = N_("partitions and nodes, and what is free now"),
    .options = options,
    .max_arguments = 1,
    .run = run,
};
