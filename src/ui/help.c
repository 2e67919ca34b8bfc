/* The help screen: the keys of the view that it was opened from, then those that work everywhere. */
#include "show/draw/widgets.h"
#include "ui/stack.h"
#include "util/i18n.h"

enum { MEANING_AT = 18 };

struct help {
    struct app *app;
    const struct view *about;
    bool with_job, with_job_keys;
};

static void draw_keys(struct page *page, const char *title, const struct binding *bindings)
{
    if (bindings && bindings->keys)
        widget_heading(page, title);
    for (; bindings && bindings->keys; bindings++) {
        if (!bindings->help)
            continue;
        page_printf(page, STYLE_BOLD, "  %s ", bindings->keys);
        page_pad(page, MEANING_AT);
        page_wrap(page, STYLE_PLAIN, _(bindings->help));
    }
}

static void draw(void *self, struct page *page)
{
    static const struct binding marks[] = {
        {"!! !", 0, NULL, N_("it has failed or is about to; it needs a look")},
        {"CPU MEM", 0, NULL, N_("how much of what it reserved the job has used")},
        {"-", 0, NULL, N_("not known, which is never the same as zero")},
        {"+", 0, NULL, N_("the row stands for a whole array or workflow")},
        {0},
    };
    const struct help *help = self;
    draw_keys(page, _(help->about->title), help->about->bindings);
    draw_keys(page, _("Looking at the job"), help->with_job ? look_bindings : NULL);
    draw_keys(page, _("Acting on the job (each change asks first)"),
              help->with_job_keys ? job_bindings : NULL);
    draw_keys(page, _("Everywhere"), common_bindings);
    draw_keys(page, _("Reading the list"), help->about == &view_jobs ? marks : NULL);
    page_newline(page);
    const struct slurm *slurm = app_slurm(help->app);
    if (slurm && slurm->fallback)
        page_wrapf(page, STYLE_DIM, _("Using Slurm's commands: %s."), slurm->fallback);
    page_wrapf(page, STYLE_DIM, _("%s. More: man sjtop, sjtop --help, sjtop doctor."), PACKAGE_STRING);
}

static const struct view view_help = {.title = N_("Help"), .indented = true, .draw = draw, .close = free};

void help_open(struct app *app)
{
    const struct level *level = stack_top(app);
    if (level->tabs[level->current] == &view_help) {
        stack_pop(app);
        return;
    }
    struct help *help = xmalloc(sizeof *help);
    *help = (struct help){app, level->tabs[level->current],
                          level->entry || level->tabs[level->current]->targets, stack_takes_job_keys(app)};
    app_open_view(app, &view_help, help);
}
