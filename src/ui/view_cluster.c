/* Three levels: the partitions, one partition's nodes, and one node. They are kept by name, since every
 * answer replaces the site's records. */
#include "judge/limits/capacity.h"
#include "show/draw/widgets.h"
#include "show/pages/nodes_page.h"
#include "source/site_watch.h"
#include "ui/app.h"
#include "ui/cursor.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum level { LEVEL_PARTITIONS, LEVEL_NODES, LEVEL_NODE };
enum { ACTION_ONLY_FREE = ACTION_OWN, ACTION_FILTER };

struct cluster {
    struct app *app;
    struct site_watch site;
    struct site_watch queue; /* the whole queue, only while a node is on show */
    enum level level;
    struct cursor partition_cursor, node_cursor;
    char partition[128], node[128], filter[128];
    bool only_free;
};

static const struct binding bindings[] = {
    {"Enter", ACTION_OPEN, N_("Open"), N_("open the partition's nodes, or the node")},
    {"f", ACTION_ONLY_FREE, N_("Free"), N_("list only the nodes that have room, or all again")},
    {"F4 \\ /", ACTION_FILTER, N_("Filter"), N_("list the nodes with a name, state, GPU model or feature")},
    {0},
};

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

/* Places CURSOR in the lines below the titles that come next, less SPARE. */
static size_t place_rows(struct cursor *cursor, size_t count, const struct page *page, int spare)
{
    size_t end = cursor_place(cursor, count, page, spare + 1);
    cursor->first_line++;
    return end;
}

static void select_row(const struct cursor *cursor, struct page *page)
{
    size_t line = cursor->first_line + cursor->at - cursor->top;
    if (cursor->count && line < page->lines.len)
        page->lines.at[line].selected = true;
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
    page_init(&tables, page->width, page->height, page->ascii);
    nodes_troubles(&tables, site, partition, rows);
    nodes_reservations(&tables, site, clock_now(), rows);
    nodes_map(page, site, partition, page_lines_left(page) - (int)tables.lines.len - 3);
    page_free(&tables);
    nodes_troubles(page, site, partition, rows);
    nodes_reservations(page, site, clock_now(), rows);
}

static void draw_partitions(struct cluster *view, struct page *page)
{
    const struct site *site = app_source(view->app)->site;
    const char *wanted = monitor_scope(app_monitor(view->app))->partition;
    VEC(const struct partition *) listed = {0};
    VEC_EACH (partition, &site->partitions)
        if (nodes_lists(partition, wanted))
            VEC_PUSH(&listed, partition);
    if (!listed.len) {
        const char *error = view->site.parts[SITE_PARTITIONS].feed.error;
        page_wrap(page, error ? STYLE_WARNING : STYLE_DIM,
                  str_or(error, site_knows(site, SITE_PARTITIONS) ? _("Slurm shows no partition.")
                                                                  : _("Asking Slurm...")));
        return;
    }
    struct cursor *cursor = &view->partition_cursor;
    size_t end = place_rows(cursor, listed.len, page, page->height * 3 / 5);
    nodes_partitions(page, site, listed.at + cursor->top, end - cursor->top);
    select_row(cursor, page);
    if (end - cursor->top < listed.len)
        page_wrapf(page, STYLE_DIM, _("Partition %zu of %zu"), cursor->at + 1, listed.len);
    str_copy(view->partition, sizeof view->partition, listed.at[cursor->at]->name);
    draw_below(view, page, listed.at[cursor->at]);
    VEC_FREE(&listed);
    /* The moving keys belong to the list, so a taller page could not be scrolled. */
    page->lines.len = MIN_OF(page->lines.len, (size_t)page->height);
}

static bool matches(const struct node *node, const char *filter)
{
    const char *texts[] = {node->name, node_use_word(node->use), node->features, node->gres, node->reason};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (strcasestr(str_or(texts[i], ""), filter))
            return true;
    return false;
}

static void draw_nodes(struct cluster *view, struct page *page)
{
    const struct site *site = app_source(view->app)->site;
    const struct partition *partition = site_partition(site, view->partition);
    struct node_refs listed = {0};
    if (partition)
        VEC_EACH (node, &partition->members)
            if (matches(*node, view->filter) && (!view->only_free || capacity_has_room(site, *node)))
                VEC_PUSH(&listed, *node);
    char *title =
        xasprintf(view->only_free ? _("%s: %zu of %zu nodes, those with room") : _("%s: %zu of %zu nodes"),
                  view->partition, listed.len, partition ? partition->members.len : 0);
    draw_status(view, page, title);
    free(title);
    struct cursor *cursor = &view->node_cursor;
    size_t end = place_rows(cursor, listed.len, page, 0);
    if (listed.len)
        nodes_list(page, site, listed.at + cursor->top, end - cursor->top);
    select_row(cursor, page);
    str_copy(view->node, sizeof view->node, listed.len ? listed.at[cursor->at]->name : "");
    VEC_FREE(&listed);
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
    view->level = level;
    site_watch_stop(&view->queue);
    if (level == LEVEL_NODE)
        site_watch_queue(&view->queue, app_source(view->app), 1U << QUEUE_INFO_QUEUE, NULL);
    if (level == LEVEL_PARTITIONS) {
        view->node_cursor = (struct cursor){0};
        view->only_free = false;
        *view->filter = '\0';
    }
}

static void set_filter(void *self, const char *text)
{
    struct cluster *view = self;
    str_copy(view->filter, sizeof view->filter, text);
}

static bool act(void *self, const struct input *input)
{
    struct cluster *view = self;
    struct cursor *cursor = view->level == LEVEL_PARTITIONS ? &view->partition_cursor : &view->node_cursor;
    if (input->action == ACTION_REFRESH) {
        for (enum site_part part = SITE_PARTITIONS; part < SITE_PART_COUNT; part++)
            site_watch_refresh(&view->site, part);
        site_watch_refresh(&view->queue, WATCH_QUEUE);
        return false;
    }
    if (input->action == ACTION_BACK && view->level != LEVEL_PARTITIONS) {
        go_to(view, view->level - 1);
    } else if (input->action == ACTION_ONLY_FREE) {
        view->only_free = !view->only_free;
        go_to(view, LEVEL_NODES);
    } else if (input->action == ACTION_FILTER) {
        go_to(view, LEVEL_NODES);
        app_prompt(view->app, _("Filter"), view->filter, true, set_filter, view);
    } else if (view->level != LEVEL_NODE && cursor_opens(cursor, input)) {
        go_to(view, view->level + 1);
    } else {
        return view->level != LEVEL_NODE && cursor_move(cursor, input);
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
    free(view);
}

const struct view view_cluster = {.title = N_("Cluster"),
                                  .indented = true,
                                  .bindings = bindings,
                                  .open = open_view,
                                  .draw = draw,
                                  .act = act,
                                  .goes_back = goes_back,
                                  .close = close_view};
