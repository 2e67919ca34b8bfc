/* The bottom line: the keys that apply now, as many as fit. */
#include "judge/findings/rules.h"
#include "ui/stack.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

struct label_on_bar {
    const struct binding *binding;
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
        if (!job->script_path || phase != PHASE_ENDED ||
            bindings_find(level->tabs[level->current]->bindings, "e"))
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

static void add_job_keys(const struct app *app, const struct binding *binding, const struct entries *targets,
                         struct labels *labels)
{
    for (; binding->keys; binding++) {
        int keep = 0;
        for (size_t i = 0; binding->label && i < targets->len && keep < KEEP_JOB; i++)
            keep = MAX_OF(keep, worth_for(app, binding->action, targets->at[i]));
        if (keep)
            VEC_PUSH(labels, ((struct label_on_bar){binding, keep}));
    }
}

static void gather(struct app *app, struct labels *labels)
{
    const struct level *level = stack_top(app);
    const struct view *view = level->tabs[level->current];
    void *self = level->selves[level->current];
    VEC_PUSH(labels, ((struct label_on_bar){common_bindings, KEEP_ALWAYS}));
    for (const struct binding *own = view->bindings; own && own->keys; own++) {
        int place = (int)(own - view->bindings);
        if (own->label && (!view->offers || view->offers(self, own->action)))
            VEC_PUSH(labels, ((struct label_on_bar){own, (place < 2 ? KEEP_FIRST : KEEP_OWN) - place}));
    }
    struct entries targets = {0};
    stack_targets(app, &targets);
    add_job_keys(app, look_bindings, &targets, labels);
    if (stack_takes_job_keys(app))
        add_job_keys(app, job_bindings, &targets, labels);
    VEC_FREE(&targets);
    bool goes_back = app->levels.len > 1 || (view->goes_back && view->goes_back(self));
    for (const struct binding *common = common_bindings + 1; common->keys; common++)
        if (common->label && (goes_back || common->action != ACTION_BACK) &&
            (common->action != ACTION_NEXT_CLUSTER || stack_shows_one_of_several(app)))
            VEC_PUSH(labels, ((struct label_on_bar){common, KEEP_ALWAYS}));
}

static void fit(struct labels *labels, int room)
{
    for (;;) {
        int width = 0;
        size_t least = 0;
        for (size_t i = 0; i < labels->len; i++) {
            const struct binding *binding = labels->at[i].binding;
            width += (int)strcspn(binding->keys, " ") + text_width(_(binding->label)) + 2;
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
    fit(&labels, page->width);
    VEC_EACH (label, &labels) {
        const struct binding *binding = label->binding;
        int from = page->column;
        page_put(page, STYLE_PLAIN, " ");
        page_printf(page, STYLE_MATCH, "%.*s", (int)strcspn(binding->keys, " "), binding->keys);
        page_printf(page, STYLE_PLAIN, " %s", _(binding->label));
        VEC_PUSH(&app->hotspots, ((struct hotspot){y, from, page->column, binding->action, 0}));
    }
    page_newline(page);
    VEC_FREE(&labels);
}
