#include "ui/node_terminal.h"

#include "model/hostlist.h"
#include "source/slurm/action.h"
#include "source/slurm/step_share.h"
#include "ui/foreground.h"
#include "ui/terminal.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"

enum { SRUN_COST = 3 };

void node_terminal_clear(struct node_terminal *terminal)
{
    if (terminal->entry)
        monitor_release(terminal->entry->monitor, terminal->entry);
    terminal->entry = NULL;
    step_claim_cancel(terminal->claim);
    terminal->claim = NULL;
    strings_free(&terminal->nodes);
}

static void claimed(void *context, const char *refusal)
{
    struct node_terminal *terminal = context;
    terminal->claim = NULL;
    if (refusal)
        app_notify(terminal->app, STYLE_WARNING, "%s", refusal);
    if (refusal || !terminal_is_ours()) {
        node_terminal_clear(terminal);
        return;
    }
    const struct slurm *slurm = monitor_slurm(terminal->entry->monitor);
    const struct job *job = terminal->entry->job;
    struct strings program = {0};
    struct strings argv = {0};
    struct strings environment = {0};
    if (terminal->htop)
        strings_add_all(&program, "htop", "-u", slurm->user, NULL);
    else
        strings_add(&program, str_or(getenv("SHELL"), "/bin/sh"));
    action_terminal_command(slurm, job, terminal->nodes.at[terminal->chosen], &program, &argv);
    slurm_plain_environment(&environment);
    feeds_charge(monitor_feeds(terminal->entry->monitor), SRUN_COST);

    terminal_lend();
    if (!terminal->htop) {
        char *node = text_clean(terminal->nodes.at[terminal->chosen]);
        printf(_("A shell on %s, inside job %s and its limits. Type exit to return to sjtop.\n"), node,
               job->id);
        fflush(stdout);
        free(node);
    }
    foreground_run(terminal->app, argv.at, environment.at, true);
    strings_free(&program);
    strings_free(&argv);
    strings_free(&environment);
    node_terminal_clear(terminal);
}

static void start(void *context, size_t index)
{
    struct node_terminal *terminal = context;
    terminal->chosen = index;
    terminal->claim =
        step_claim_start(&(struct step_claim_spec){.slurm = monitor_slurm(terminal->entry->monitor),
                                                   .account = step_account_of(terminal->entry->job),
                                                   .may_use_reserve = true,
                                                   .on_done = claimed,
                                                   .context = terminal});
}

static const char *obstacle(const struct app *app, const struct entry *entry, size_t running)
{
    if (running > 1)
        return _("Unfold the row, and select one running job.");
    if (!entry)
        return _("Only a running job has a node to go to.");
    if (!str_eq(entry->job->user, app_slurm(app)->user))
        return _("sjtop never starts anything in someone else's job.");
    return NULL;
}

struct entry *node_terminal_target(struct app *app, const struct entries *targets)
{
    struct entry *entry = NULL;
    size_t running = 0;
    VEC_EACH (target, targets) {
        if ((*target)->job->state == STATE_RUNNING && (*target)->job->nodes) {
            entry = *target;
            running++;
        }
    }
    const char *refusal = obstacle(app, entry, running);
    if (refusal)
        app_notify(app, STYLE_INFO, "%s", refusal);
    return refusal ? NULL : entry;
}

void node_terminal_open(struct node_terminal *terminal, const struct entries *targets, const char *node,
                        bool htop)
{
    node_terminal_clear(terminal);
    const struct entry *entry = node_terminal_target(terminal->app, targets);
    if (!entry)
        return;
    terminal->entry = monitor_hold(entry->monitor, entry->job);
    terminal->htop = htop;
    hostlist_expand(node ? node : entry->job->nodes, &terminal->nodes);
    if (terminal->nodes.len == 1)
        start(terminal, 0);
    else
        app_choose(terminal->app, _("On which node?"), &terminal->nodes, 0, start, terminal);
}
