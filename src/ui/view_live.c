/* The Live tab: the job's nodes and cores now. */
#include "monitor/live.h"
#include "show/pages/live_picture.h"
#include "ui/app.h"
#include "ui/preview_log.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum { NODES_A_PAGE = 20 };

struct live_view {
    struct app *app;
    struct live *live;
    struct live_layout layout;
    struct entry *entry;
    struct preview_log log;
};

static bool applies(const struct app *app, const struct job *job)
{
    return job_phase(job) == PHASE_RUNNING && (app_slurm(app) || app_source(app)->snapshot);
}

static void *open_view(struct app *app, struct entry *entry)
{
    struct live_view *view = xcalloc(1, sizeof *view);
    view->app = app;
    view->entry = entry;
    view->live = live_open(entry);
    view->layout.selected = live_node(view->live);
    view->layout.chosen = view->layout.selected > 0;
    return view;
}

static void close_view(void *self)
{
    struct live_view *view = self;
    live_close(view->live);
    preview_log_close(&view->log);
    live_layout_free(&view->layout);
    free(view);
}

static void update(void *self)
{
    struct live_view *view = self;
    preview_log_update(&view->log, view->entry);
}

static void draw(void *self, struct page *page)
{
    struct live_view *view = self;
    struct live_snapshot live = live_snapshot_of(view->live);
    if (app_source(view->app)->snapshot) {
        page_put(page, STYLE_PLAIN, " ");
        page_printf(page, STYLE_DIM, _("A snapshot from %s"), format_time((int64_t)live.now).text);
        page_newline(page);
    }
    if (live_question(view->live)) {
        page_put(page, STYLE_PLAIN, " ");
        page_wrapf(page, STYLE_BOLD, _("Press %s to start the probe all the same."),
                   app_key(view->app, ACTION_PROBE).text);
    }
    struct activity activity =
        app_source(view->app)->snapshot ? (struct activity){0} : live_activity(view->live);
    bool has_room =
        live_picture(page, &live, &view->layout, str_eq(activity.name, "unknown") ? NULL : activity.sentence,
                     &view->log.window);
    free(activity.sentence);
    live_look_at(view->live, view->layout.selected, has_room ? DETAIL_PROCESSES : DETAIL_NONE);
    if (view->layout.order.len && view->layout.chosen)
        app_select_node(view->app, live.series->nodes.at[view->layout.selected].name);
}

static bool step_node(struct live_layout *layout, int64_t by)
{
    int64_t at = 0;
    while ((size_t)at + 1 < layout->order.len && layout->order.at[at] != layout->selected)
        at++;
    if (layout->order.len < 2)
        return false;
    layout->selected = layout->order.at[MIN_OF(MAX_OF(at + by, 0), (int64_t)layout->order.len - 1)];
    layout->chosen = true;
    return true;
}

static bool click(struct live_layout *layout, const struct input *input)
{
    VEC_EACH (spot, &layout->spots) {
        if ((size_t)input->line >= spot->first_line && (size_t)input->line < spot->end_line &&
            (spot->column < 0 || spot->column == input->column)) {
            layout->zoomed = spot->node == layout->selected && !layout->zoomed;
            layout->selected = spot->node;
            layout->chosen = true;
            return true;
        }
    }
    return false;
}

static void agree(void *self)
{
    live_agree(((struct live_view *)self)->live);
}

static bool act(void *self, const struct input *input)
{
    static const int strides[] = {[ACTION_UP] = -1,
                                  [ACTION_DOWN] = 1,
                                  [ACTION_PAGE_UP] = -NODES_A_PAGE,
                                  [ACTION_PAGE_DOWN] = NODES_A_PAGE,
                                  [ACTION_TOP] = -INT32_MAX,
                                  [ACTION_BOTTOM] = INT32_MAX};
    struct live_view *view = self;
    struct live_layout *layout = &view->layout;
    switch (input->action) {
    case ACTION_OPEN:
        layout->zoomed = !layout->zoomed && layout->order.len;
        layout->chosen |= layout->zoomed;
        return true;
    case ACTION_BACK:
        if (!layout->zoomed || !layout->order.len)
            return false;
        layout->zoomed = false;
        return true;
    case ACTION_NEXT_NODE:
    case ACTION_LAST_NODE:
        return step_node(layout, input->action == ACTION_NEXT_NODE ? 1 : -1);
    case ACTION_CLICK:
        return click(layout, input);
    case ACTION_PROBE:
        if (live_question(view->live))
            app_confirm(view->app, live_question(view->live), agree, view);
        return true;
    default:
        return !layout->zoomed && (size_t)input->action < COUNT_OF(strides) && strides[input->action] &&
               step_node(layout, strides[input->action]);
    }
}

static bool offers(void *self, int action)
{
    return action != ACTION_NEXT_NODE || ((struct live_view *)self)->layout.order.len > 1;
}

static const enum action actions[] = {ACTION_OPEN, ACTION_NEXT_NODE, ACTION_LAST_NODE, ACTION_PROBE,
                                      ACTION_NONE};

const struct view view_live = {.title = N_("Live"),
                               .actions = actions,
                               .applies = applies,
                               .open = open_view,
                               .update = update,
                               .draw = draw,
                               .offers = offers,
                               .act = act,
                               .close = close_view};
