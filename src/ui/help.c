/* The two lists of what can be done on a screen: its help, and the menu that finds an action by name. */
#include "show/draw/widgets.h"
#include "ui/stack.h"
#include "util/alloc.h"
#include "util/config_keys.h"
#include "util/i18n.h"

#include <stdlib.h>

enum { MEANING_AT = 18, NAME_WIDTH = 15, KEY_WIDTH = 9 };

struct help {
    struct app *app;
    const struct view *about;
    struct actions actions; /* that apply there */
};

static void list_actions(const struct app *app, struct actions *actions)
{
    actions->len = 0;
    for (enum action_place place = 0; place < PLACE_COUNT; place++)
        for (int action = 1; action < config_action_count(app_config(app)); action++)
            if (action_place(action) == place && stack_takes(app, action))
                VEC_PUSH(actions, action);
}

static void draw_line(struct page *page, const char *key, const char *meaning)
{
    page_printf(page, STYLE_BOLD, "  %s ", key);
    page_pad(page, MEANING_AT);
    page_wrap(page, STYLE_PLAIN, meaning);
}

static void draw(void *self, struct page *page)
{
    static const char *const marks[][2] = {
        {"!! !", N_("it needs you now; it is worth a look")},
        {"CPU MEM", N_("how much of what it reserved the job has used")},
        {"-", N_("not known, which is never the same as zero")},
        {"+", N_("the row stands for a whole array or workflow")},
    };
    const struct help *help = self;
    const struct config *config = app_config(help->app);
    enum action_place place = PLACE_COUNT;
    VEC_EACH (action, &help->actions) {
        if (action_place(*action) != place) {
            place = action_place(*action);
            widget_heading(page, place == IN_VIEW ? _(help->about->title) : action_place_title(place));
        }
        const char *keys = config_keys_of(config, *action);
        draw_line(page, *keys ? keys : config_key_of(config, *action).text,
                  config_action_help(config, *action));
    }
    if (help->about == &view_jobs)
        widget_heading(page, _("Reading the list"));
    for (size_t i = 0; help->about == &view_jobs && i < COUNT_OF(marks); i++)
        draw_line(page, marks[i][0], _(marks[i][1]));
    page_newline(page);
    const struct slurm *slurm = app_slurm(help->app);
    if (slurm && slurm->fallback)
        page_wrapf(page, STYLE_DIM, _("Using Slurm's commands: %s."), slurm->fallback);
    page_wrapf(page, STYLE_DIM, _("%s. More: man sjtop, sjtop --help, sjtop doctor."), PACKAGE_STRING);
}

/* In two columns where both have room. */
static void draw_wide(void *self, struct page *page)
{
    enum { COLUMN_WIDTH = 76 };
    if (page->width < 2 * COLUMN_WIDTH) {
        draw(self, page);
        return;
    }
    struct page whole;
    page_init_part(&whole, page, page->width / 2 - 1, page->height);
    draw(self, &whole);
    size_t half = (whole.lines.len + 1) / 2;
    while (half < whole.lines.len && whole.lines.at[half - 1].span_count)
        half++;
    for (size_t line = 0; line < half; line++) {
        page_put_line(page, &whole, line);
        page_pad(page, page->width / 2);
        page_put_line(page, &whole, half + line);
        page_newline(page);
    }
    page_free(&whole);
}

static void close_help(void *self)
{
    VEC_FREE(&((struct help *)self)->actions);
    free(self);
}

static const struct view view_help = {
    .title = N_("Help"), .indented = true, .draw = draw_wide, .close = close_help};

void help_open(struct app *app)
{
    const struct level *level = stack_top(app);
    if (level->tabs[level->current] == &view_help) {
        stack_pop(app);
        return;
    }
    struct help *help = xmalloc(sizeof *help);
    *help = (struct help){.app = app, .about = level->tabs[level->current]};
    list_actions(app, &help->actions);
    app_open_view(app, &view_help, help);
}

static void take_action(void *context, size_t index)
{
    struct app *app = context;
    app_do(app, app->offered.at[index]);
}

void help_open_menu(struct app *app)
{
    const struct config *config = app_config(app);
    struct strings items = {0};
    list_actions(app, &app->offered);
    VEC_EACH (action, &app->offered)
        strings_addf(&items, "%-*s %-*s %s", NAME_WIDTH, config_action_name(config, *action), KEY_WIDTH,
                     *config_keys_of(config, *action) ? config_key_of(config, *action).text : "",
                     config_action_help(config, *action));
    app_choose(app, ":", &items, 0, take_action, app);
    app->dialog.finds = true;
    strings_free(&items);
}
