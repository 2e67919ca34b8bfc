#include "ui/job_actions.h"

#include "analysis/requeue.h"
#include "judge/findings/rules.h"
#include "source/slurm/action.h"
#include "ui/foreground.h"
#include "ui/node_terminal.h"
#include "ui/view_stacks.h"
#include "util/i18n.h"
#include "util/ranges.h"
#include "util/str.h"
#include "util/units.h"

enum { MAX_NAMED = 12, MAX_INDEXES = 120, TIMEOUT_AT_EXIT_MS = 15000, USUAL_MIN_JOB_AGE_S = 300 };
#define IN(phase) (1U << (phase))

static const struct kind {
    int action;
    unsigned phases;
    const char *question, *done, *unfit;
} kinds[] = {
    [CHANGE_CANCEL] = {ACTION_CANCEL, IN(PHASE_WAITING) | IN(PHASE_RUNNING), N_("Cancel %s?"),
                       N_("Cancelled %s."), N_("Nothing to cancel: it has ended.")},
    [CHANGE_SIGNAL] = {ACTION_SIGNAL, IN(PHASE_RUNNING), NULL, N_("Signalled %s."),
                       N_("Only a running job can get a signal.")},
    [CHANGE_HOLD] = {ACTION_HOLD, IN(PHASE_WAITING), N_("Hold %s?"), N_("Held %s."),
                     N_("Only a waiting job can be held.")},
    [CHANGE_RELEASE] = {ACTION_RELEASE, IN(PHASE_WAITING), N_("Release %s?"), N_("Released %s."),
                        N_("Only a waiting job can be released.")},
    [CHANGE_REQUEUE] = {ACTION_REQUEUE, IN(PHASE_RUNNING) | IN(PHASE_ENDED),
                        N_("Requeue %s? It runs from the start, without any later edits to its script."),
                        N_("Requeued %s."),
                        N_("Slurm requeues only a batch job that runs or has just ended, and sjtop no task "
                           "that completed. Resubmit it instead.")},
};

static const struct {
    const char *name, *meaning;
} signals[] = {
    {"USR1", N_("often: write a checkpoint")},
    {"USR2", N_("whatever the program makes of it")},
    {"TERM", N_("ask it to end")},
    {"INT", N_("as Ctrl-C does")},
    {"HUP", N_("as a closed terminal does")},
    {"CONT", N_("continue after a stop")},
    {"KILL", N_("end it at once")},
};

static const struct {
    const char *choice, *question;
} reaches[] = {
    [REACH_STEPS] = {N_("the programs that srun started"), N_("Send SIG%s to the steps of %s?")},
    [REACH_SCRIPT] = {N_("the batch script alone"), N_("Send SIG%s to the batch script of %s?")},
    [REACH_ALL] = {N_("every process"), N_("Send SIG%s to every process of %s?")},
};

struct job_actions {
    struct app *app;
    struct monitor *monitor; /* of the request's jobs */
    struct entries later;    /* tagged jobs on other clusters, which get a question of their own; held */
    struct action_request request;
    struct buf named; /* the request's jobs, in words */
    struct query *query;
    struct requeue requeue;
    struct node_terminal terminal;
};

struct job_actions *job_actions_new(struct app *app)
{
    struct job_actions *actions = xcalloc(1, sizeof *actions);
    actions->app = actions->terminal.app = app;
    return actions;
}

static void release_entries(struct entries *entries)
{
    VEC_EACH (entry, entries)
        monitor_release((*entry)->monitor, *entry);
    VEC_FREE(entries);
}

static void give_up(void *context)
{
    struct job_actions *actions = context;
    query_cancel(actions->query);
    actions->query = NULL;
    requeue_clear(&actions->requeue);
}

void job_actions_free(struct job_actions *actions)
{
    struct timer timeout = {0};
    release_entries(&actions->later);
    timer_start(&timeout, TIMEOUT_AT_EXIT_MS, give_up, actions);
    while (actions->query || actions->requeue.busy)
        loop_step();
    timer_stop(&timeout);
    requeue_clear(&actions->requeue);
    foreground_abandon();
    node_terminal_clear(&actions->terminal);
    strings_free(&actions->request.ids);
    buf_free(&actions->named);
    free(actions);
}

static void ask_next_cluster(struct job_actions *actions)
{
    struct entries later = actions->later;
    actions->later = (struct entries){0};
    monitor_refresh(actions->monitor);
    job_actions_begin(actions, kinds[actions->request.change].action, &later, NULL);
    release_entries(&later);
}

static void report(void *context, const struct query_result *result)
{
    struct job_actions *actions = context;
    actions->query = NULL;
    char *refusal = action_refusal(result);
    if (refusal)
        app_notify(actions->app, STYLE_WARNING, _("Slurm says: %s"), refusal);
    else
        app_notify(actions->app, STYLE_GOOD, _(kinds[actions->request.change].done),
                   buf_str(&actions->named));
    free(refusal);
    ask_next_cluster(actions);
}

static void report_requeue(void *context)
{
    struct job_actions *actions = context;
    char *done = xasprintf(_(kinds[CHANGE_REQUEUE].done), buf_str(&actions->named));
    char *moved = log_mover_describe(&actions->requeue.mover);
    app_notify(actions->app, actions->requeue.error ? STYLE_WARNING : STYLE_GOOD, "%s %s",
               str_or(actions->requeue.error, done), str_or(moved, ""));
    free(moved);
    free(done);
    ask_next_cluster(actions);
}

static void carry_out(void *context)
{
    struct job_actions *actions = context;
    feeds_charge(monitor_source(actions->monitor)->feeds, (int)MIN_OF(actions->request.ids.len, MAX_NAMED));
    if (actions->request.change == CHANGE_REQUEUE)
        requeue_start(&actions->requeue, monitor_source(actions->monitor), &actions->request, report_requeue,
                      actions);
    else
        actions->query = action_start(monitor_slurm(actions->monitor), &actions->request, report, actions);
    app_notify(actions->app, STYLE_PLAIN, "%s", _("Asking Slurm..."));
}

static void confirm(struct job_actions *actions, char *question)
{
    app_confirm(actions->app, question, carry_out, actions);
    free(question);
}

static void take_reach(void *context, size_t index)
{
    struct job_actions *actions = context;
    actions->request.reach = (enum signal_reach)index;
    confirm(actions,
            xasprintf(_(reaches[index].question), actions->request.signal, buf_str(&actions->named)));
}

static void take_signal(void *context, size_t index)
{
    struct job_actions *actions = context;
    actions->request.signal = signals[index].name;
    struct strings items = {0};
    for (size_t i = 0; i < COUNT_OF(reaches); i++)
        strings_add(&items, _(reaches[i].choice));
    app_choose(actions->app, _("Send it to"), &items, 0, take_reach, actions);
    strings_free(&items);
}

static void choose_signal(struct job_actions *actions)
{
    struct strings items = {0};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        strings_addf(&items, "SIG%-5s %s", signals[i].name, _(signals[i].meaning));
    app_choose(actions->app, _("Signal"), &items, 0, take_signal, actions);
    strings_free(&items);
}

/* A job that was opened by its id, or from History, may be outside the list, or on screen before it. */
static bool list_covers(const struct entry *entry)
{
    return entry->in_scope && monitor_queue_feed(entry->monitor)->answered_at;
}

static bool can_requeue(const struct entry *entry)
{
    const struct job *job = entry->job;
    const struct job_detail *detail = job->detail;
    bool forbidden = detail && (str_eq(detail->batch_flag, "0") || str_eq(detail->requeue, "0"));
    bool controller_has_it =
        entry->queued ||
        (!list_covers(entry) && (job->from_controller || clock_now() - job->end < USUAL_MIN_JOB_AGE_S));
    return controller_has_it && job->nodes && !forbidden &&
           (job->key.kind != ID_TASK || entry->ending != ENDING_DONE);
}

static bool fits(const struct kind *kind, const struct entry *entry)
{
    return (kind->phases & IN(job_phase(entry->job))) &&
           (kind->action != ACTION_REQUEUE || can_requeue(entry));
}

static bool same_array(const struct job *a, const struct job *b)
{
    return a->key.base == b->key.base && a->key.kind != ID_PLAIN && a->key.kind != ID_HET;
}

/* Whether COUNT entries are all that is left of FIRST's array, so that its own id names exactly them. */
static bool is_whole_array(const struct job_actions *actions, const struct entry *first, size_t count)
{
    const struct job_filter *scope = monitor_scope(actions->monitor);
    if (actions->request.change != CHANGE_CANCEL || count < 2 || !list_covers(first) || scope->partition ||
        scope->states || scope->account || scope->ids)
        return false;
    VEC_EACH (entry, monitor_entries(actions->monitor))
        count -= same_array((*entry)->job, first->job) && fits(&kinds[CHANGE_CANCEL], *entry);
    return count == 0;
}

/* Adds one job, or some entries of one array, to the request, and returns them in words. */
static char *add_group(struct job_actions *actions, struct entry *const *entries, size_t count)
{
    const struct job *job = entries[0]->job;
    bool whole = is_whole_array(actions, entries[0], count);
    unsigned long tasks = 0;
    struct buf indexes = {0};
    for (size_t i = 0; i < count; i++) {
        char *id = job_id_plain(entries[i]->job->id);
        const char *index = id + strcspn(id, "_");
        index += strspn(index, "_[");
        if (i < MAX_NAMED)
            buf_printf(&indexes, "%s%.*s", i ? "," : "", (int)strcspn(index, "]"), index);
        if (!whole)
            strings_add(&actions->request.ids, id);
        tasks += (unsigned long)job_id_count(id);
        free(id);
    }
    bool cut = count > MAX_NAMED || indexes.len > MAX_INDEXES;
    if (indexes.len > MAX_INDEXES)
        buf_truncate(&indexes, (size_t)((char *)memrchr(indexes.data, ',', MAX_INDEXES) - indexes.data));
    buf_puts(&indexes, cut ? ",..." : "");
    if (whole)
        strings_addf(&actions->request.ids, "%u", job->key.base);

    bool own = str_eq(job->user, app_slurm(actions->app)->user);
    char *name = own ? xstrdup(str_or(job->name, "-"))
                     : xasprintf(_("%s, of user %s"), str_or(job->name, "-"), str_or(job->user, "-"));
    char *words = NULL;
    if (whole)
        words = xasprintf(_("all %lu unfinished tasks of array %u (%s)"), tasks, job->key.base, name);
    else if (tasks > 1)
        words = xasprintf(_("%lu tasks of array %u (%s): %s"), tasks, job->key.base, name, buf_str(&indexes));
    else if (job->key.kind == ID_PLAIN || job->key.kind == ID_HET)
        words = xasprintf(_("job %s (%s)"), job->id, name);
    else
        words = xasprintf(_("only task %u_%u (%s)"), job->key.base, job->key.index, name);
    free(name);
    buf_free(&indexes);
    return words;
}

static int by_id(const void *a, const void *b)
{
    return job_id_compare(&(*(struct entry *const *)a)->job->key, &(*(struct entry *const *)b)->job->key);
}

static void prepare(struct job_actions *actions, const struct entries *targets)
{
    struct entries fit = {0};
    release_entries(&actions->later);
    VEC_EACH (entry, targets) {
        if (!fits(&kinds[actions->request.change], *entry))
            continue;
        if (!fit.len || (*entry)->monitor == fit.at[0]->monitor)
            VEC_PUSH(&fit, *entry);
        else
            VEC_PUSH(&actions->later, monitor_hold((*entry)->monitor, (*entry)->job));
    }
    actions->monitor = (fit.len ? fit.at[0] : targets->at[0])->monitor;
    VEC_SORT(&fit, by_id);
    requeue_clear(&actions->requeue);
    for (size_t i = 0; i < fit.len && actions->request.change == CHANGE_REQUEUE; i++)
        requeue_add(&actions->requeue, monitor_source(actions->monitor), fit.at[i]->job);
    unsigned long groups = 0;
    struct buf others = {0};
    for (size_t first = 0, end = 1; first < fit.len; first = end++) {
        while (end < fit.len && same_array(fit.at[end]->job, fit.at[first]->job))
            end++;
        char *words = add_group(actions, fit.at + first, end - first);
        if (groups++ < MAX_NAMED)
            buf_join(&actions->named, ", ", words);
        else if (fit.at[first]->job->work.kind && !fit.at[first]->tagged)
            ranges_add(&others, format_count(fit.at[first]->job->key.base).text);
        free(words);
    }
    /* A job that waits for another must go first, or it may start. */
    bool last_first = actions->request.change == CHANGE_CANCEL && fit.len && fit.at[0]->job->work.kind;
    for (size_t i = 0, len = actions->request.ids.len; last_first && i < len / 2; i++) {
        char *id = actions->request.ids.at[i];
        actions->request.ids.at[i] = actions->request.ids.at[len - 1 - i];
        actions->request.ids.at[len - 1 - i] = id;
    }
    if (others.len)
        buf_printf(&actions->named, _(" and jobs %s"), others.data);
    else if (groups > MAX_NAMED)
        buf_printf(&actions->named,
                   ngettext(" and %lu more tagged job", " and %lu more tagged jobs", groups - MAX_NAMED),
                   groups - MAX_NAMED);
    if (app_monitors(actions->app)->len > 1)
        buf_printf(&actions->named, _(" on cluster %s"), monitor_slurm(actions->monitor)->name);
    buf_free(&others);
    VEC_FREE(&fit);
}

void job_actions_begin(struct job_actions *actions, int action, const struct entries *targets,
                       const char *node)
{
    if (!targets->len)
        return;
    if (action == ACTION_STACKS) {
        view_stacks_open(actions->app, targets);
        return;
    }
    if (action == ACTION_SHELL || action == ACTION_HTOP) {
        node_terminal_open(&actions->terminal, targets, node, action == ACTION_HTOP);
        return;
    }
    if (actions->query || actions->requeue.busy) {
        app_notify(actions->app, STYLE_WARNING, "%s", _("Slurm has not answered the last change yet."));
        return;
    }
    strings_free(&actions->request.ids);
    buf_truncate(&actions->named, 0);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].action == action)
            actions->request.change = (enum job_change)i;
    const struct kind *kind = &kinds[actions->request.change];
    prepare(actions, targets);
    if (!actions->request.ids.len)
        app_notify(actions->app, STYLE_INFO, "%s", _(kind->unfit));
    else if (kind->question)
        confirm(actions, xasprintf(_(kind->question), buf_str(&actions->named)));
    else
        choose_signal(actions);
}
