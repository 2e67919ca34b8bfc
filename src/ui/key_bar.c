/* The bottom line: the keys that apply now, as many as fit. */
#include "judge/findings/rules.h"
#include "ui/stack.h"
#include "ui/table.h"
#include "util/config_keys.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

struct label_on_bar {
    int action;
    int keep; /* the lowest gives way first; it is in the help too */
};

struct labels {
    VEC_OF(struct label_on_bar);
};

enum { KEEP_SPARE = 1, KEEP_OWN = 50, KEEP_JOB = 100, KEEP_FIRST = 150, KEEP_ALWAYS = 200 };

/* How much the key matters for ENTRY now; 0 if it does not apply. */
static int worth_for(const struct app *app, int action, const struct entry *entry)
{
    const struct level *level = stack_top(app);
    const struct job *job = entry->job;
    enum job_phase phase = job_phase(job);
    bool undone = ending_needs_redoing(entry->ending) && !job->work.superseded_by;
    switch (action) {
    case ACTION_LOG:
        return phase != PHASE_WAITING && tab_needs_files(app, job) &&
                       level->tabs[level->current] != &view_output
                   ? KEEP_JOB + 1
                   : 0;
    case ACTION_FAILED_CHILD:
        return entry->ending == ENDING_FAILED && monitor_failed_child(entry->monitor, entry) ? KEEP_JOB + 4
                                                                                             : 0;
    case ACTION_EDIT:
        if (!job->script_path || phase != PHASE_ENDED)
            return 0;
        return undone ? KEEP_JOB + 2 : KEEP_SPARE;
    case ACTION_RESUBMIT:
        if (job->work.links_needed)
            return KEEP_JOB + 3;
        return phase != PHASE_ENDED || !entry->own ? 0 : undone ? KEEP_JOB + 3 : KEEP_SPARE;
    case ACTION_CANCEL:
        return phase == PHASE_WAITING || phase == PHASE_RUNNING ? KEEP_JOB + 5 : 0;
    case ACTION_COMPARE:
        return entry->tagged ? KEEP_JOB + 4 : 0;
    case ACTION_RELEASE:
        return str_eq(job->reason, "JobHeldUser") ? KEEP_JOB : 0;
    case ACTION_SHELL:
    case ACTION_STACKS:
        return job->state == STATE_RUNNING ? KEEP_SPARE : 0;
    default:
        return KEEP_SPARE + 1;
    }
}

static const char *label_of(const struct app *app, int action)
{
    return action < ACTION_COUNT ? _(action_kinds[action].label)
                                 : config_action_name(app_config(app), action);
}

static void add(const struct app *app, struct labels *labels, int action, int keep)
{
    VEC_EACH (label, labels)
        keep = label->action == action ? 0 : keep;
    bool has_label = action >= ACTION_COUNT || action_kinds[action].label;
    if (keep && has_label && *config_keys_of(app_config(app), action) && stack_takes(app, action))
        VEC_PUSH(labels, ((struct label_on_bar){action, keep}));
}

static void add_job_keys(const struct app *app, struct labels *labels)
{
    struct entries targets = {0};
    stack_targets(app, &targets);
    for (int action = ACTION_LOG; action < config_action_count(app_config(app)); action++) {
        int keep = 0;
        for (size_t i = 0; action_place(action) != IN_VIEW && i < targets.len && keep < KEEP_JOB; i++)
            keep = MAX_OF(keep, worth_for(app, action, targets.at[i]));
        add(app, labels, action, keep);
    }
    VEC_FREE(&targets);
}

static void gather(struct app *app, struct labels *labels)
{
    const struct level *level = stack_top(app);
    const struct view *view = level->tabs[level->current];
    void *self = level->selves[level->current];
    const struct table *table = stack_table(app);
    add(app, labels, ACTION_HELP, KEEP_ALWAYS);
    for (int place = 0; view->actions && view->actions[place]; place++)
        if (!view->offers || view->offers(self, view->actions[place]))
            add(app, labels, view->actions[place], (place < 2 ? KEEP_FIRST : KEEP_OWN) - place);
    add(app, labels, ACTION_MORE, level->has_more ? KEEP_JOB : 0);
    add(app, labels, ACTION_COMPARE,
        table && table->tags.len > 1 && table->source && table->source->jobs ? KEEP_FIRST : 0);
    static const enum action of_tables[] = {ACTION_SEARCH, ACTION_FILTER, ACTION_SORT};
    for (size_t i = 0; table && table->count > 1 && i < COUNT_OF(of_tables); i++)
        add(app, labels, of_tables[i], KEEP_SPARE + 2);
    add_job_keys(app, labels);
    add(app, labels, ACTION_NEXT_CLUSTER, KEEP_ALWAYS);
    add(app, labels, ACTION_BACK,
        app->levels.len > 1 || (view->goes_back && view->goes_back(self)) ? KEEP_ALWAYS : 0);
    add(app, labels, ACTION_QUIT, KEEP_ALWAYS);
}

static void fit(const struct app *app, struct labels *labels, int room)
{
    while (labels->len) {
        int width = 0;
        size_t least = 0;
        for (size_t i = 0; i < labels->len; i++) {
            width += text_width(app_key(app, labels->at[i].action).text) +
                     text_width(label_of(app, labels->at[i].action)) + 2;
            least = labels->at[i].keep <= labels->at[least].keep ? i : least;
        }
        if (width <= room || labels->at[least].keep == KEEP_ALWAYS)
            return;
        VEC_REMOVE(labels, least);
    }
}

void key_bar_draw(struct app *app, struct page *page, int y)
{
    struct labels labels = {0};
    gather(app, &labels);
    fit(app, &labels, page->width);
    VEC_EACH (label, &labels) {
        int from = page->column;
        page_put(page, STYLE_PLAIN, " ");
        page_put(page, STYLE_MATCH, app_key(app, label->action).text);
        page_printf(page, STYLE_PLAIN, " %s", label_of(app, label->action));
        VEC_PUSH(&app->hotspots, ((struct hotspot){y, from, page->column, label->action, 0}));
    }
    page_newline(page);
    VEC_FREE(&labels);
}
