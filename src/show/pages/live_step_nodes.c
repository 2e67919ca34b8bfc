/* Each node's figures where there is no probe. */
#include "show/draw/grid.h"
#include "show/pages/live_parts.h"
#include "util/i18n.h"
#include "util/units.h"

static void put_cores(struct grid *grid, double cores)
{
    if (isnan(cores))
        grid_put(grid, STYLE_PLAIN, NULL);
    else
        grid_printf(grid, STYLE_PLAIN, "%.1f", cores);
}

void live_step_nodes(struct page *page, const struct job *job)
{
    struct step_nodes nodes;
    steps_by_node(&job->steps, &nodes);
    if (nodes.len) {
        struct grid grid = {0};
        grid_column(&grid, _("NODE"), GRID_SHRINK);
        grid_column(&grid, _("BUSY CPUS NOW"), GRID_RIGHT);
        grid_column(&grid, _("SO FAR"), GRID_RIGHT);
        grid_column(&grid, _("MEM"), GRID_RIGHT);
        VEC_EACH (node, &nodes) {
            grid_put(&grid, STYLE_BOLD, node->name);
            put_cores(&grid, node->cores_now);
            put_cores(&grid, node->cores_so_far);
            grid_put(&grid, STYLE_PLAIN, format_size(node->mem_bytes).text);
        }
        page_newline(page);
        grid_draw(&grid, page);
    }
    VEC_FREE(&nodes);
}
