#include "ui/view_stacks.h"

#include <stdlib.h>

#include "show/pages/stacks_page.h"
#include "ui/node_terminal.h"
#include "ui/stack.h"
#include "util/i18n.h"
#include "util/units.h"

struct stacks_view {
    struct app *app;
    struct entry *entry;
    struct stack_look look;
    int64_t looked_at;
    bool asking;
};

static void charge(void *self, int cost)
{
    feeds_charge(monitor_feeds(((struct stacks_view *)self)->entry->monitor), cost);
}

static void start(struct stacks_view *view, bool agreed)
{
    view->asking = false;
    view->looked_at = clock_now();
    stack_look_clear(&view->look);
    view->look.on_cost = charge;
    view->look.context = view;
    stack_look_start(&view->look, monitor_slurm(view->entry->monitor), app_config(view->app),
                     view->entry->job, agreed);
}

static void attach(void *self)
{
    start(self, true);
}

static void ask(struct stacks_view *view)
{
    char *question = stack_look_question(app_config(view->app), view->entry->job);
    view->asking = true;
    if (question)
        app_confirm(view->app, question, attach, view);
    free(question);
}

/* A question that has gone without a yes leaves the look that pauses nothing. */
static void update(void *self)
{
    struct stacks_view *view = self;
    if (view->asking && view->app->dialog.context != view)
        start(view, false);
}

static void draw(void *self, struct page *page)
{
    const struct stacks_view *view = self;
    if (view->asking) {
        page_wrap(page, STYLE_PLAIN,
                  _("A debugger shows the function that each rank is in. Without one, sjtop shows what the "
                    "kernel knows, such as the file that a rank waits for."));
    } else if (!view->look.done) {
        page_wrap(page, STYLE_DIM, _("Looking at every process..."));
    } else if (view->look.error) {
        page_wrap(page, STYLE_WARNING, view->look.error);
    } else {
        page_wrapf(page, STYLE_DIM, _("Job %s, %s ago"), view->entry->job->id,
                   format_span(clock_now() - view->looked_at).text);
        stacks_page(page, &view->look);
    }
}

static bool act(void *self, const struct input *input)
{
    struct stacks_view *view = self;
    if (input->action == ACTION_STACKS && view->look.done)
        ask(view);
    return input->action == ACTION_STACKS;
}

static void close_view(void *self)
{
    struct stacks_view *view = self;
    stack_look_clear(&view->look);
    monitor_release(view->entry->monitor, view->entry);
    free(view);
}

static const enum action actions[] = {ACTION_STACKS, ACTION_NONE};

static const struct view view_stacks = {.title = N_("Stacks"),
                                        .actions = actions,
                                        .indented = true,
                                        .update = update,
                                        .draw = draw,
                                        .act = act,
                                        .close = close_view};

void view_stacks_open(struct app *app, const struct entries *targets)
{
    const struct entry *entry = node_terminal_target(app, targets);
    if (!entry)
        return;
    struct stacks_view *view = xmalloc(sizeof *view);
    *view = (struct stacks_view){.app = app, .entry = monitor_hold(entry->monitor, entry->job)};
    app_open_view(app, &view_stacks, view);
    ask(view);
}
