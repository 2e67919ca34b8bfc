#include "monitor/queue_watch.h"
#include "script/sbatch_options.h"
#include "show/pages/why_page.h"
#include "source/saved/job_file.h"
#include "source/site_watch.h"
#include "ui/app.h"
#include "ui/fix.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"
#include <string.h>

enum { EXPLAIN_EVERY_S = 15 };

struct waiting {
    struct app *app;
    struct entry *entry;
    const struct job_file *file; /* that is on show, or NULL */
    struct site_watch site;
    struct queue_watch queue_watch;
    const char *reason; /* that the figures were asked for; interned */
    struct why why, offered;
    struct strings chosen; /* a command that still lacks its time */
    uint64_t revision;     /* of all that it was made from */
    const struct job_detail *detail;
};

static bool applies(const struct app *app, const struct job *job)
{
    return tab_needs_files(app, job) && job_phase(job) == PHASE_WAITING;
}

static void refresh(struct waiting *view)
{
    site_watch_refresh(&view->site, SITE_LIMITS);
    site_watch_refresh(&view->site, SITE_QOS_RULES);
    site_watch_refresh(&view->site, SITE_NODES);
    site_watch_refresh(&view->site, SITE_RESERVATIONS);
    queue_watch_refresh(&view->queue_watch, QUEUE_INFO_QUEUE);
}

/* What is worth asking depends on the job's reason and the site's settings, and both may be new. */
static void ask(struct waiting *view)
{
    const struct job *job = view->entry->job;
    struct monitor *monitor = app_monitor(view->app);
    if (view->file)
        return;
    if (view->reason != job->reason) {
        intern_set(&view->reason, job->reason);
        enum reason_family family = reason_parse(job->reason).family;
        if (family == REASON_LIMIT || family == REASON_NODES)
            site_watch_refresh(&view->site, family == REASON_LIMIT ? SITE_LIMITS : SITE_RESERVATIONS);
        if (family != REASON_TURN)
            queue_watch_refresh(&view->queue_watch, QUEUE_INFO_QUEUE);
    }
    site_watch_start(&view->site, monitor_source(monitor), why_site_parts(job, app_source(view->app)->site),
                     job->user);
    queue_watch_start(&view->queue_watch, monitor, why_queue_info_parts(job, app_source(view->app)->site),
                      job);
}

static void *open_view(struct app *app, struct entry *entry)
{
    struct waiting *view = xcalloc(1, sizeof *view);
    view->app = app;
    view->entry = entry;
    view->file = app_source(app)->job_file;
    ask(view);
    return view;
}

static void draw_progress(const struct waiting *view, struct page *page)
{
    const struct feed *feeds[SITE_PART_COUNT + QUEUE_INFO_PART_COUNT];
    for (size_t i = 0; i < SITE_PART_COUNT; i++)
        feeds[i] = &view->site.parts[i].feed;
    for (size_t i = 0; i < QUEUE_INFO_PART_COUNT; i++)
        feeds[SITE_PART_COUNT + i] = &view->queue_watch.parts[i].feed;
    const char *error = NULL;
    bool asking = false;
    for (size_t i = 0; i < COUNT_OF(feeds); i++) {
        error = error ? error : feeds[i]->error;
        asking = asking || (!feeds[i]->answered_at && (feeds[i]->query || feeds[i]->urgent));
    }
    if (error || asking)
        page_newline(page);
    if (error)
        page_wrapf(page, STYLE_WARNING, _("Part of the answer is missing. %s"), error);
    else if (asking)
        page_wrap(page, STYLE_DIM, _("Asking Slurm for more..."));
}

static void update(void *self)
{
    struct waiting *view = self;
    const struct job *job = view->entry->job;
    ask(view);
    uint64_t revision =
        app_source(view->app)->site->revision + view->queue_watch.revision + view->entry->revision;
    int64_t now = view->file ? view->file->saved_at : clock_now();
    if (!view->why.job || revision != view->revision || job->detail != view->detail ||
        now - view->why.now >= EXPLAIN_EVERY_S) {
        why_free(&view->why);
        why_explain(&view->why, job, app_source(view->app)->site,
                    view->file ? &view->file->queue_info : &view->queue_watch.queue_info,
                    app_config(view->app), now);
        view->revision = revision;
        view->detail = job->detail;
    }
}

static void draw(void *self, struct page *page)
{
    const struct waiting *view = self;
    struct why shown = view->why;
    shown.now = view->file ? shown.now : clock_now();
    if (job_phase(view->entry->job) == PHASE_WAITING)
        why_page(page, &shown, view->file ? view->file->user : app_slurm(view->app)->user);
    draw_progress(view, page);
}

static bool can_run(const struct suggestion *suggestion)
{
    return suggestion->argv.len > 0;
}

static void take_time(void *self, const char *text)
{
    struct waiting *view = self;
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
    struct waiting *view = self;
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
    VEC_EACH (suggestion, &((struct waiting *)self)->why.suggestions)
        if (suggestion->command)
            strings_add(texts, suggestion->command);
}

static bool offers(void *self, int action)
{
    const struct waiting *view = self;
    (void)action;
    VEC_EACH (suggestion, &view->why.suggestions)
        if (can_run(suggestion))
            return app_may_act(view->app);
    return false;
}

/* The answer may change while the menu is open, so the menu keeps the one that it lists. */
static void choose_command(struct waiting *view)
{
    struct strings commands = {0};
    why_free(&view->offered);
    view->offered = view->why;
    view->why = (struct why){0};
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
    struct waiting *view = self;
    if (input->action == ACTION_REFRESH && !view->file)
        refresh(view);
    if (input->action != ACTION_OPEN || !offers(view, ACTION_OPEN))
        return false;
    choose_command(view);
    return true;
}

static const struct binding bindings[] = {
    {"Enter", ACTION_OPEN, N_("Run"), N_("run a command that is suggested, after seeing it")},
    {0},
};

static void close_view(void *self)
{
    struct waiting *view = self;
    why_free(&view->why);
    why_free(&view->offered);
    strings_free(&view->chosen);
    queue_watch_stop(&view->queue_watch);
    site_watch_stop(&view->site);
    intern_release(view->reason);
    free(view);
}

const struct view view_waiting = {.title = N_("Waiting"),
                                  .indented = true,
                                  .applies = applies,
                                  .open = open_view,
                                  .update = update,
                                  .draw = draw,
                                  .bindings = bindings,
                                  .copies = copies,
                                  .offers = offers,
                                  .act = act,
                                  .close = close_view};
