/* Draws a running job: its totals and graphs, and its nodes in as much detail as the page has room
 * for. A page without a height gets every core of every node. */
#ifndef SJTOP_SHOW_PAGES_LIVE_PAGE_H
#define SJTOP_SHOW_PAGES_LIVE_PAGE_H

#include "model/live_snapshot.h"
#include "show/draw/page.h"
#include "show/export/json.h"

enum live_level { LEVEL_BARS, LEVEL_CELLS, LEVEL_NODES };

/* Where a node was drawn, for the mouse. */
struct live_spot {
    size_t node, first_line, end_line;
    int column; /* of its cell; -1 if it has whole lines */
};

/* The first part is the caller's; drawing sets the rest. A zeroed one is new, and it owns its lists. */
struct live_layout {
    size_t selected; /* a node of the series */
    bool chosen;     /* by the user; until then the first that is shown is selected */
    bool zoomed;     /* the selected node alone */

    enum live_level level;
    VEC(size_t) order; /* the nodes as shown */
    VEC(struct live_spot) spots;
};

/* Its findings, which go above the rest. */
void live_page_warnings(struct page *page, const struct live_snapshot *live);
void live_page(struct page *page, const struct live_snapshot *live, struct live_layout *layout);
/* The lines that it takes to show every core, with the smallest graphs. */
int live_page_height(const struct page *page, const struct live_snapshot *live);
void live_layout_free(struct live_layout *layout);
/* Writes the keys of `sjtop live --json` into an open object. */
void live_json_keys(struct json *json, const struct live_snapshot *live);

#endif
