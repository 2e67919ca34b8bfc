/* Three levels: the partitions, one partition's nodes, and one node. They are kept by name, since every
 * answer replaces the site's records. */
#include "judge/limits/capacity.h"
#include "show/draw/widgets.h"
#include "show/pages/nodes_page.h"
#include "source/site_watch.h"
#include "ui/app.h"
#include "ui/table.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum level { LEVEL_PARTITIONS, LEVEL_NODES, LEVEL_NODE };

struct cluster {
    struct app *app;
    struct site_watch site;
    struct site_watch queue; /* the whole queue, only while a node is on show */
    enum level level;
    struct table partitions, nodes;
    uint64_t revision; /* of the site that the tables are of; 0 to fill them again */
    VEC(const struct partition *) listed_partitions;
    struct node_refs listed_nodes;
    char partition[128], node[128];
    bool only_free;
};

static const enum action actions[] = {ACTION_OPEN, ACTION_ONLY_FREE, ACTION_NONE};

static void *open_view(struct app *app, struct entry *entry)
{
    (void)entry;
    struct cluster *view = xcalloc(1, sizeof *view);
    view->app = app;
    site_watch_start(&view->site, app_source(app),
                     SITE_BIT(SITE_CONFIG) | SITE_BIT(SITE_PARTITIONS) | SITE_BIT(SITE_NODES) |
                         SITE_BIT(SITE_RESERVATIONS),
                     NULL);
    return view;
}

static void update(void *self)
{
    struct cluster *view = self;
    const struct site *site = app_source(view->app)->site;
    if (view->revision == site->revision + 1)
        return;
    view->revision = site->revision + 1;
    struct grid grid = {0};
    view->listed_partitions.len = view->listed_nodes.len = 0;
    VEC_EACH (partition, &site->partitions)
        if (nodes_lists(partition, monitor_scope(app_monitor(view->app))->partition))
            VEC_PUSH(&view->listed_partitions, partition);
    partitions_grid(&grid, site, view->listed_partitions.at, view->listed_partitions.len);
    table_set_grid(&view->partitions, &grid);

    const struct partition *partition =
        view->level == LEVEL_PARTITIONS ? NULL : site_partition(site, view->partition);
    if (partition)
        VEC_EACH (node, &partition->members)
            if (!view->only_free || capacity_has_room(site, *node))
                VEC_PUSH(&view->listed_nodes, *node);
    nodes_grid(&grid, site, view->listed_nodes.at, view->listed_nodes.len);
    table_set_grid(&view->nodes, &grid);
}

static struct table *table_of(void *self)
{
    struct cluster *view = self;
    update(view);
    return view->level == LEVEL_PARTITIONS ? &view->partitions
           : view->level == LEVEL_NODES    ? &view->nodes
                                           : NULL;
}

static void draw_status(const struct cluster *view, struct page *page, const char *title)
{
    const char *error = view->site.parts[SITE_NODES].feed.error;
    int64_t arrived = app_slurm(view->app) ? app_slurm(view->app)->site_state.arrived[SITE_NODES] : 0;
    page_put(page, STYLE_HEADING, title);
    if (arrived)
        page_printf(page, STYLE_DIM, _("  as of %s ago"), format_span(MAX_OF(clock_now() - arrived, 0)).text);
    page_newline(page);
    if (error)
        page_wrap(page, STYLE_WARNING, error);
}

/* In as much detail as fits in LINES: each node's meters, a row for each, or a mark. */
static void draw_members(struct page *page, const struct site *site, const struct partition *partition,
                         int lines)
{
    const struct node_refs *nodes = &partition->members;
    struct page meters;
    page_init_part(&meters, page, page->width, page->height);
    for (size_t i = 0; i < nodes->len && (int)meters.lines.len <= lines; i++) {
        page_newline(&meters);
        page_printf(&meters, STYLE_BOLD, "%s  ", nodes->at[i]->name);
        page_wrap(&meters, node_use_style(nodes->at[i]->use), node_use_word(nodes->at[i]->use));
        node_meters(&meters, nodes->at[i]);
    }
    if ((int)meters.lines.len <= lines) {
        page_append(page, &meters);
    } else if (lines > 1 && nodes->len < (size_t)lines - 1) {
        struct grid grid = {0};
        nodes_grid(&grid, site, nodes->at, nodes->len);
        page_newline(page);
        grid_draw(&grid, page);
    } else {
        nodes_map(page, site, partition, lines - 3);
    }
    page_free(&meters);
}

static void draw_below(struct cluster *view, struct page *page, const struct partition *partition)
{
    const struct site *site = app_source(view->app)->site;
    page_newline(page);
    draw_status(view, page, partition->name);
    nodes_limits(page, site, partition);
    /* The tables go below the map, but are measured first so that the map can take what they leave. */
    size_t rows = (size_t)MAX_OF(page_lines_left(page) / 4 - 2, 1);
    struct page tables;
    page_init_part(&tables, page, page->width, page->height);
    nodes_troubles(&tables, site, partition, rows);
    nodes_reservations(&tables, site, clock_now(), rows);
    draw_members(page, site, partition, page_lines_left(page) - (int)tables.lines.len);
    page_free(&tables);
    nodes_troubles(page, site, partition, rows);
    nodes_reservations(page, site, clock_now(), rows);
}

static void draw_partitions(struct cluster *view, struct page *page)
{
    const struct site *site = app_source(view->app)->site;
    if (!view->listed_partitions.len) {
        const char *error = view->site.parts[SITE_PARTITIONS].feed.error;
        page_wrap(page, error ? STYLE_WARNING : STYLE_DIM,
                  str_or(error, site_knows(site, SITE_PARTITIONS) ? _("Slurm shows no partition.")
                                                                  : _("Asking Slurm...")));
        return;
    }
    table_draw(&view->partitions, page, page->height * 3 / 5);
    if (table_selected(&view->partitions) != NO_ROW)
        draw_below(view, page, view->listed_partitions.at[table_selected(&view->partitions)]);
}

static void draw_nodes(struct cluster *view, struct page *page)
{
    const struct site *site = app_source(view->app)->site;
    const struct partition *partition = site_partition(site, view->partition);
    char *title =
        xasprintf(view->only_free ? _("%s: %zu of %zu nodes, those with room") : _("%s: %zu of %zu nodes"),
                  view->partition, view->nodes.cursor.count, partition ? partition->members.len : 0);
    draw_status(view, page, title);
    free(title);
    table_draw(&view->nodes, page, 0);
}

static void draw(void *self, struct page *page)
{
    struct cluster *view = self;
    const struct node *node = site_node(app_source(view->app)->site, view->node);
    const struct queue_info *queue_info = &view->queue.queue_info;
    if (!app_slurm(view->app))
        page_wrap(page, STYLE_DIM, _("A saved file says nothing of the cluster."));
    else if (view->level == LEVEL_PARTITIONS)
        draw_partitions(view, page);
    else if (view->level == LEVEL_NODES || !node)
        draw_nodes(view, page);
    else
        node_page(page, app_source(view->app)->site, node,
                  queue_info_knows(queue_info, QUEUE_INFO_QUEUE) ? &queue_info->queue : NULL, clock_now());
}

static void go_to(struct cluster *view, enum level level)
{
    size_t partition = table_selected(&view->partitions);
    size_t node = table_selected(&view->nodes);
    if (view->level == LEVEL_PARTITIONS && partition != NO_ROW)
        str_copy(view->partition, sizeof view->partition, view->listed_partitions.at[partition]->name);
    if (level == LEVEL_NODE && node != NO_ROW)
        str_copy(view->node, sizeof view->node, view->listed_nodes.at[node]->name);
    view->level = level;
    view->revision = 0;
    site_watch_stop(&view->queue);
    if (level == LEVEL_NODE)
        site_watch_queue(&view->queue, app_source(view->app), 1U << QUEUE_INFO_QUEUE, NULL);
    if (level == LEVEL_PARTITIONS) {
        table_clear(&view->nodes);
        view->only_free = false;
    }
}

static bool act(void *self, const struct input *input)
{
    struct cluster *view = self;
    const struct table *table = table_of(view);
    if (input->action == ACTION_REFRESH) {
        for (enum site_part part = SITE_PARTITIONS; part < SITE_PART_COUNT; part++)
            site_watch_refresh(&view->site, part);
        site_watch_refresh(&view->queue, WATCH_QUEUE);
        return false;
    }
    if (input->action == ACTION_BACK && view->level != LEVEL_PARTITIONS && !(table && table->filter)) {
        go_to(view, view->level - 1);
    } else if (input->action == ACTION_ONLY_FREE) {
        view->only_free = !view->only_free;
        go_to(view, LEVEL_NODES);
    } else if (input->action == ACTION_OPEN && table && table_selected(table) != NO_ROW) {
        go_to(view, view->level + 1);
    } else {
        return false;
    }
    return true;
}

static bool goes_back(const void *self)
{
    return ((const struct cluster *)self)->level != LEVEL_PARTITIONS;
}

static void close_view(void *self)
{
    struct cluster *view = self;
    site_watch_stop(&view->queue);
    site_watch_stop(&view->site);
    table_clear(&view->partitions);
    table_clear(&view->nodes);
    VEC_FREE(&view->listed_partitions);
    VEC_FREE(&view->listed_nodes);
    free(view);
}

const struct view view_cluster = {.title = N_("Cluster"),
                                  .indented = true,
                                  .actions = actions,
                                  .open = open_view,
                                  .update = update,
                                  .draw = draw,
                                  .table = table_of,
                                  .act = act,
                                  .goes_back = goes_back,
                                  .close = close_view};
