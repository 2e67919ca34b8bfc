#include "show/pages/live_parts.h"

#include "analysis/verdict.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum {
    MAX_PRINTED_BARS = 256,
    TALLEST_GRAPH = 14,
    MAP_INDENT = 1,
    BADNESS_STEP = 10, /* nodes that differ by less keep their order, so that the list holds still */
};

void live_layout_free(struct live_layout *layout)
{
    VEC_FREE(&layout->order);
    VEC_FREE(&layout->spots);
}

/* Where samples name the idle cores, the findings that only say the same from the mean are left to the
 * efficiency view. */
static bool is_redundant(const struct findings *findings, const struct finding *finding)
{
    return findings_get(findings, "cores-idle") && str_listed("cpu-low cpu-serial", finding->code);
}

/* A line each as far as LINES allow, and the rest together in a few words. */
static void draw_findings(struct page *page, const struct findings *findings, int lines)
{
    VEC(const struct finding *) list = {0};
    VEC_EACH (finding, findings)
        if (!is_redundant(findings, finding))
            VEC_PUSH(&list, finding);
    size_t whole =
        !page->height || page->verbose || list.len <= (size_t)lines ? list.len : (size_t)MAX_OF(lines - 1, 0);
    for (size_t i = 0; i < list.len; i++) {
        enum severity alarm = finding_alarm(list.at[i]);
        if (i >= whole)
            page_printf(page, severity_style(alarm), "%s %s ", severity_mark(alarm), list.at[i]->brief);
        else
            (page->height ? widget_finding_line : widget_finding)(page, list.at[i]);
    }
    if (whole < list.len) {
        page->has_more = true;
        page_newline(page);
    }
    VEC_FREE(&list);
}

void live_page_warnings(struct page *page, const struct live_snapshot *live)
{
    draw_findings(page, live->findings, MAX_OF(page->height / 6, 2));
}

static int nodes_height(const struct page *page, const struct live_series *series, enum live_level level)
{
    int height = 0;
    VEC_EACH (node, &series->nodes)
        height += live_node_height(page, node, level);
    return height;
}

static enum live_level choose_level(const struct page *page, const struct live_series *series, int lines)
{
    if (!page->height)
        return series->job_cpus <= MAX_PRINTED_BARS ? LEVEL_BARS : LEVEL_CELLS;
    for (enum live_level level = LEVEL_BARS; level < LEVEL_NODES; level++)
        if ((int)series->nodes.len <= lines && nodes_height(page, series, level) <= lines)
            return level;
    return series->nodes.len > 1 ? LEVEL_NODES : LEVEL_CELLS;
}

struct ranked {
    int goodness;
    size_t node;
};

static int worst_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    return a->goodness != b->goodness ? COMPARE(a->goodness, b->goodness) : COMPARE(a->node, b->node);
}

static bool is_short_of_memory(const struct node_series *node)
{
    return node->last.oom_kills > 0 ||
           percent_of((double)node->last.mem_used_bytes, (double)node->mem_limit_bytes) > FULL_PCT;
}

static double recent_pct(const struct node_series *node)
{
    return fmin(fmax(percent_of(node->recent.cpus_busy, (double)node->last.cpus), 0), 100);
}

static void order_nodes(const struct live_snapshot *live, struct live_layout *layout)
{
    const struct live_series *series = live->series;
    VEC(struct ranked) ranks = {0};
    /* With one node in view at a time, the order must not depend on which that is. */
    bool by_need = layout->level == LEVEL_NODES && !live->reason;
    for (size_t i = 0; i < series->nodes.len; i++) {
        const struct node_series *node = &series->nodes.at[i];
        int goodness = (int)lround(recent_pct(node) / BADNESS_STEP);
        if (!live_series_is_fresh(series, node, live->now))
            goodness = -2;
        else if (is_short_of_memory(node))
            goodness = -1;
        VEC_PUSH(&ranks, ((struct ranked){by_need ? goodness : 0, i}));
    }
    VEC_SORT(&ranks, worst_first);
    layout->order.len = 0;
    VEC_EACH (rank, &ranks)
        VEC_PUSH(&layout->order, rank->node);
    VEC_FREE(&ranks);
    if (layout->order.len && (!layout->chosen || layout->selected >= series->nodes.len))
        layout->selected = layout->order.at[0];
}

static void draw_node(struct page *page, const struct live_snapshot *live, struct live_layout *layout,
                      size_t node, enum live_level level)
{
    size_t first_line = page->lines.len;
    live_node_block(page, live, &live->series->nodes.at[node], level,
                    page->height && live->series->nodes.len > 1 && node == layout->selected);
    VEC_PUSH(&layout->spots, ((struct live_spot){node, first_line, page->lines.len, -1}));
}

static void draw_node_cell(struct page *page, const struct live_snapshot *live,
                           const struct node_series *node, bool selected)
{
    if (!live_series_is_fresh(live->series, node, live->now))
        page_put(page, selected ? STYLE_MATCH : STYLE_DIM, "?");
    else if (is_short_of_memory(node))
        page_put(page, selected ? STYLE_MATCH : STYLE_CRITICAL, "M");
    else if (selected)
        widget_level(page, STYLE_MATCH, recent_pct(node));
    else
        live_heat(page, recent_pct(node), recent_pct(node) < IDLE_PCT);
}

/* A cell for each node, and below them a line for each of those around the selected one. */
static void draw_map(struct page *page, const struct live_snapshot *live, struct live_layout *layout)
{
    size_t count = layout->order.len;
    size_t per_line = (size_t)MAX_OF(page->width - 2 * MAP_INDENT, 1);
    size_t room = (size_t)MAX_OF(page_lines_left(page) - 2, 1) * per_line;
    size_t per_cell = (count + room - 1) / room;
    size_t position = 0;
    while (layout->order.at[position] != layout->selected)
        position++;
    page_put(page, STYLE_PLAIN, " ");
    if (per_cell > 1)
        page_printf(page, STYLE_DIM, _("%zu nodes, worst first; a cell is the worst of %zu"), count,
                    per_cell);
    else
        page_printf(page, STYLE_DIM, live->reason ? _("%zu nodes") : _("%zu nodes, worst first"), count);
    page_printf(page, STYLE_DIM, "   %s", _("? stale  M memory"));
    page_newline(page);
    for (size_t i = 0; i < count; i += per_cell) {
        page_pad(page, MAP_INDENT);
        VEC_PUSH(&layout->spots, ((struct live_spot){layout->order.at[i], page->lines.len,
                                                     page->lines.len + 1, page->column}));
        draw_node_cell(page, live, &live->series->nodes.at[layout->order.at[i]],
                       i / per_cell == position / per_cell);
        if (i / per_cell % per_line == per_line - 1 || i + per_cell >= count)
            page_newline(page);
    }
    size_t rows = (size_t)MAX_OF(page_lines_left(page), 1);
    size_t first = position / rows * rows;
    for (size_t i = first; i < MIN_OF(first + rows, count); i++)
        draw_node(page, live, layout, layout->order.at[i], LEVEL_NODES);
}

static void draw_zoomed(struct page *page, const struct live_snapshot *live, struct live_layout *layout)
{
    const struct node_series *node = &live->series->nodes.at[layout->selected];
    bool bars = live_node_height(page, node, LEVEL_BARS) <= page_lines_left(page);
    draw_node(page, live, layout, layout->selected, bars ? LEVEL_BARS : LEVEL_CELLS);
    live_node_detail(page, node);
}

static void draw_overview(struct page *page, const struct live_snapshot *live, struct live_layout *layout)
{
    const struct live_series *series = live->series;
    int spare =
        page_lines_left(page) - live_totals_height(live, 1) - nodes_height(page, series, layout->level);
    bool airy = !page->height || (layout->level != LEVEL_NODES && spare >= (int)series->nodes.len);
    spare -= airy ? (int)series->nodes.len : 0;
    if (layout->level == LEVEL_NODES)
        spare = page_lines_left(page) - live_totals_height(live, 1) - page->height / 2 -
                (int)series->nodes.len / MAX_OF(page->width - 2 * MAP_INDENT, 1);
    int graph_lines = 1;
    while (page->height && graph_lines < TALLEST_GRAPH &&
           live_totals_height(live, graph_lines + 1) - live_totals_height(live, 1) <= spare)
        graph_lines++;
    live_totals(page, live, graph_lines);
    if (layout->level == LEVEL_NODES) {
        draw_map(page, live, layout);
        return;
    }
    VEC_EACH (node, &layout->order) {
        if (airy)
            page_newline(page);
        draw_node(page, live, layout, *node, layout->level);
    }
}

static void draw_reason(struct page *page, const struct live_snapshot *live)
{
    static const char *const consequences[] = {[FROM_PROBE] = N_("Only the selected node is sampled."),
                                               [FROM_SSTAT] = N_("These figures come from sstat."),
                                               [FROM_NODES] = N_("Only the nodes' load can be shown.")};
    page_put(page, STYLE_PLAIN, " ");
    page_wrapf(page, STYLE_INFO, "%s %s", live->reason, _(consequences[live->source]));
}

int live_page_height(const struct page *page, const struct live_snapshot *live)
{
    struct page least;
    struct live_layout layout = {0};
    if (live->series->job_cpus > MAX_PRINTED_BARS * 16 && live->source == FROM_PROBE)
        return page->height;
    page_init_part(&least, page, page->width, 0);
    live_page(&least, live, &layout);
    int height = (int)least.lines.len;
    page_free(&least);
    live_layout_free(&layout);
    return height;
}

void live_page(struct page *page, const struct live_snapshot *live, struct live_layout *layout)
{
    const struct live_series *series = live->series;
    layout->spots.len = 0;
    if (live->reason)
        draw_reason(page, live);
    if (live->source != FROM_PROBE || !series->nodes.len) {
        layout->order.len = 0;
        if (page->lines.len)
            page_newline(page);
        live_from_outside(page, live);
        return;
    }
    layout->level = choose_level(page, series, page_lines_left(page) - live_totals_height(live, 1));
    order_nodes(live, layout);
    if (layout->zoomed) {
        draw_zoomed(page, live, layout);
        return;
    }
    draw_overview(page, live, layout);
}
