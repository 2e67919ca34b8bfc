#include "ui/keys.h"

#include "util/i18n.h"

#include <string.h>

const struct binding common_bindings[] = {
    {"F1 ?", ACTION_HELP, N_("Help"), N_("this help")},
    {"Up k", ACTION_UP, NULL, N_("move up")},
    {"Down j", ACTION_DOWN, NULL, N_("move down")},
    {"PgUp", ACTION_PAGE_UP, NULL, N_("a screen up")},
    {"PgDn", ACTION_PAGE_DOWN, NULL, N_("a screen down")},
    {"Home g", ACTION_TOP, NULL, N_("to the top")},
    {"End G", ACTION_BOTTOM, NULL, N_("to the bottom")},
    {"Enter", ACTION_OPEN, NULL, N_("open the selected row")},
    {"Tab", ACTION_NEXT_TAB, NULL, N_("the next tab; 1 to 9 go straight to one")},
    {"Shift-Tab", ACTION_PREVIOUS_TAB, NULL, N_("the previous tab")},
    {"Left", ACTION_LEFT, NULL, NULL},
    {"Right", ACTION_RIGHT, NULL, NULL},
    {"r Ctrl-L", ACTION_REFRESH, NULL, N_("ask Slurm again now")},
    {"M", ACTION_NEXT_CLUSTER, N_("Next cluster"),
     N_("with several clusters, show the next on History, Cluster and Usage")},
    {"Esc Backspace", ACTION_BACK, N_("Back"), N_("go back")},
    {"F10 q", ACTION_QUIT, N_("Quit"), N_("quit")},
    {0},
};

const struct binding look_bindings[] = {
    {"o", ACTION_LOG, N_("Log"), N_("open the job's output")},
    {"c", ACTION_FAILED_CHILD, N_("Failed job"), N_("from a workflow's driver, open its job that failed")},
    {"y", ACTION_COPY, N_("Copy"),
     N_("copy its id, a suggested command, the advised lines or a notebook's address")},
    {"=", ACTION_COMPARE, N_("Compare"), N_("compare the tagged jobs: what differs, and which size pays")},
    {"F", ACTION_SAVE, NULL, N_("write all that is known of it to one file, for a help desk")},
    {0},
};

const struct binding job_bindings[] = {
    {"e", ACTION_EDIT, N_("Edit"), N_("edit its script, in $VISUAL or $EDITOR")},
    {"R", ACTION_RESUBMIT, N_("Resubmit"),
     N_("submit it again: an array's or a pipeline's failed part, or more links of a chain")},
    {"F9 x", ACTION_CANCEL, N_("Cancel"), N_("cancel the job")},
    {"S", ACTION_SIGNAL, NULL, N_("send it a signal")},
    {"h", ACTION_HOLD, NULL, N_("hold it, so that it does not start")},
    {"U", ACTION_RELEASE, N_("Release"), N_("release it from a hold")},
    {"Q", ACTION_REQUEUE, NULL,
     N_("requeue it: the script runs again as it was submitted, without any later edits")},
    {"s", ACTION_SHELL, N_("Shell"), N_("open a shell on its node")},
    {"t", ACTION_HTOP, NULL, N_("run htop on its node")},
    {"W", ACTION_STACKS, N_("Stacks"), N_("see where each rank is, the odd one first")},
    {0},
};

int bindings_find(const struct binding *bindings, const char *key)
{
    /* Not str_listed: a comma is a key. */
    for (; bindings && bindings->keys; bindings++) {
        for (const char *name = bindings->keys; *name; name += strspn(name, " ")) {
            size_t len = strcspn(name, " ");
            if (strncmp(name, key, len) == 0 && !key[len])
                return bindings->action;
            name += len;
        }
    }
    return ACTION_NONE;
}
