#include "analysis/waiting.h"
#include "script/sbatch_options.h"
#include "show/pages/why_page.h"
#include "ui/app.h"
#include "ui/fix.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"
#include <string.h>

struct waiting_tab {
    struct app *app;
    struct entry *entry;
    struct waiting waiting;
    struct why offered;
    struct strings chosen; /* a command that still lacks its time */
};

static bool applies(const struct app *app, const struct job *job)
{
    return tab_needs_files(app, job) && job_phase(job) == PHASE_WAITING;
}

static void update(void *self)
{
    struct waiting_tab *view = self;
    waiting_update(&view->waiting, app_source(view->app), view->entry->job, view->entry->revision);
}

static void *open_view(struct app *app, struct entry *entry)
{
    struct waiting_tab *view = xcalloc(1, sizeof *view);
    view->app = app;
    view->entry = entry;
    update(view);
    return view;
}

static void draw_progress(const struct waiting_tab *view, struct page *page)
{
    const char *error = NULL;
    bool asking = false;
    for (size_t i = 0; i < WATCH_PART_COUNT; i++) {
        const struct feed *feed = &view->waiting.facts.parts[i].feed;
        error = error ? error : feed->error;
        asking = asking || (!feed->answered_at && (feed->query || feed->urgent));
    }
    if (error || asking)
        page_newline(page);
    if (error)
        page_wrapf(page, STYLE_WARNING, _("Part of the answer is missing. %s"), error);
    else if (asking)
        page_wrap(page, STYLE_DIM, _("Asking Slurm for more..."));
}

static void draw(void *self, struct page *page)
{
    const struct waiting_tab *view = self;
    struct why shown = view->waiting.why;
    shown.now = app_source(view->app)->job_file ? shown.now : clock_now();
    if (job_phase(view->entry->job) == PHASE_WAITING)
        why_page(page, &shown, view->waiting.viewer);
    draw_progress(view, page);
}

static bool can_run(const struct suggestion *suggestion)
{
    return suggestion->argv.len > 0;
}

static void take_time(void *self, const char *text)
{
    struct waiting_tab *view = self;
    /* To Slurm 8:00 is eight minutes, and only an administrator can raise a limit again. */
    bool has_hours = strchr(text, '-') || strchr(text, ':') != strrchr(text, ':');
    if (*text && (!has_hours || sbatch_seconds(text) == UNKNOWN)) {
        app_notify(view->app, STYLE_WARNING, "%s", _("Give hours, minutes and seconds, as in 08:00:00."));
        app_prompt(view->app, _("Time limit (HH:MM:SS):"), text, false, take_time, view);
        return;
    }
    char **last = &view->chosen.at[view->chosen.len - 1];
    char *filled = xasprintf("%.*s%s", (int)(strlen(*last) - strlen(WHY_TIME_BLANK)), *last, text);
    free(*last);
    *last = filled;
    if (*text)
        app_run_suggestion(view->app, &view->chosen);
}

static void run_chosen(void *self, size_t index)
{
    struct waiting_tab *view = self;
    const struct suggestion *suggestion = &view->offered.suggestions.at[0];
    while (!can_run(suggestion) || index--)
        suggestion++;
    strings_free(&view->chosen);
    VEC_EACH (word, &suggestion->argv)
        strings_add(&view->chosen, *word);
    if (suggestion->needs_time)
        app_prompt(view->app, _("Time limit (HH:MM:SS):"), "", false, take_time, view);
    else
        app_run_suggestion(view->app, &view->chosen);
}

static void copies(void *self, struct strings *texts)
{
    VEC_EACH (suggestion, &((struct waiting_tab *)self)->waiting.why.suggestions)
        if (suggestion->command)
            strings_add(texts, suggestion->command);
}

static bool offers(void *self, int action)
{
    const struct waiting_tab *view = self;
    (void)action;
    VEC_EACH (suggestion, &view->waiting.why.suggestions)
        if (can_run(suggestion))
            return app_may_act(view->app);
    return false;
}

/* The answer may change while the menu is open, so the menu keeps the one that it lists. */
static void choose_command(struct waiting_tab *view)
{
    struct strings commands = {0};
    why_free(&view->offered);
    view->offered = view->waiting.why;
    view->waiting.why = (struct why){0};
    VEC_EACH (suggestion, &view->offered.suggestions)
        if (can_run(suggestion))
            strings_add(&commands, suggestion->command);
    if (commands.len > 1)
        app_choose(view->app, _("Run"), &commands, 0, run_chosen, view);
    else
        run_chosen(view, 0);
    strings_free(&commands);
}

static bool act(void *self, const struct input *input)
{
    struct waiting_tab *view = self;
    if (input->action == ACTION_REFRESH)
        waiting_refresh(&view->waiting);
    if (input->action != ACTION_RUN || !offers(view, ACTION_RUN))
        return false;
    choose_command(view);
    return true;
}

static const enum action actions[] = {ACTION_RUN, ACTION_NONE};

static void close_view(void *self)
{
    struct waiting_tab *view = self;
    waiting_clear(&view->waiting);
    why_free(&view->offered);
    strings_free(&view->chosen);
    free(view);
}

const struct view view_waiting = {.title = N_("Waiting"),
                                  .indented = true,
                                  .applies = applies,
                                  .open = open_view,
                                  .update = update,
                                  .draw = draw,
                                  .actions = actions,
                                  .copies = copies,
                                  .shows_time = true,
                                  .offers = offers,
                                  .act = act,
                                  .close = close_view};
