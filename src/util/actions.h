/* All that a key can do in the dashboard. A key has one meaning, so this one table serves dispatch, the help,
 * the key bar, the menu of ":", the man page and the config's [keys]. The names are public interface. */
#ifndef SJTOP_UTIL_ACTIONS_H
#define SJTOP_UTIL_ACTIONS_H

#include <stdbool.h>

/* Where an action applies. IN_VIEW is only in the views that list it. */
enum action_place { IN_VIEW, IN_TABLE, ON_JOB, CHANGING_JOB, EVERYWHERE, PLACE_COUNT };

/* X(NAME, its name in the config, keys, place, at once, label for the key bar, help)
 *   at once   it starts a program or changes something without a question, so pasted text must not set it off
 */
/* clang-format off */
#define ACTIONS(X) \
    X(HELP,         "help",           "F1 ?",          EVERYWHERE,   false, N_("Help"),     N_("list the keys")) \
    X(MENU,         "menu",           ":",             EVERYWHERE,   false, NULL,           N_("find any action by name")) \
    X(MORE,         "more",           "v",             EVERYWHERE,   false, N_("More"),     N_("show or hide reasons and caveats")) \
    X(OPEN,         "open",           "Enter",         EVERYWHERE,   false, N_("Open"),     N_("open what is selected")) \
    X(BACK,         "back",           "Esc Backspace", EVERYWHERE,   false, N_("Back"),     N_("go back, or clear the filter")) \
    X(UP,           "up",             "Up k",          EVERYWHERE,   false, NULL,           N_("move up")) \
    X(DOWN,         "down",           "Down j",        EVERYWHERE,   false, NULL,           N_("move down")) \
    X(PAGE_UP,      "page-up",        "PgUp",          EVERYWHERE,   false, NULL,           N_("a screen up")) \
    X(PAGE_DOWN,    "page-down",      "PgDn",          EVERYWHERE,   false, NULL,           N_("a screen down")) \
    X(TOP,          "top",            "Home g",        EVERYWHERE,   false, NULL,           N_("to the top")) \
    X(BOTTOM,       "bottom",         "End G f",       EVERYWHERE,   false, N_("Follow"),   N_("to the bottom; a log is then followed")) \
    X(LEFT,         "left",           "Left",          EVERYWHERE,   false, NULL,           N_("move left")) \
    X(RIGHT,        "right",          "Right",         EVERYWHERE,   false, NULL,           N_("move right")) \
    X(NEXT_TAB,     "next-tab",       "Tab",           EVERYWHERE,   false, NULL,           N_("the next tab; 1 to 9 go straight to one")) \
    X(PREVIOUS_TAB, "previous-tab",   "Shift-Tab",     EVERYWHERE,   false, NULL,           N_("the previous tab")) \
    X(SEARCH,       "search",         "F3 /",          EVERYWHERE,   false, N_("Search"),   N_("search for text")) \
    X(NEXT_MATCH,   "next-match",     "n",             EVERYWHERE,   false, NULL,           N_("the next match")) \
    X(LAST_MATCH,   "previous-match", "N",             EVERYWHERE,   false, NULL,           N_("the previous match")) \
    X(REFRESH,      "refresh",        "r Ctrl-L",      EVERYWHERE,   false, NULL,           N_("ask Slurm again now")) \
    X(NEXT_CLUSTER, "next-cluster",   "M",             EVERYWHERE,   false, N_("Next cluster"), N_("with several clusters, show the next")) \
    X(QUIT,         "quit",           "F10 q",         EVERYWHERE,   true,  N_("Quit"),     N_("quit")) \
    X(FILTER,       "filter",         "F4 \\",         IN_TABLE,     false, N_("Filter"),   N_("keep the rows that have some words")) \
    X(SORT,         "sort",           "F6",            IN_TABLE,     false, N_("Sort"),     N_("choose the order; a click on a title does too")) \
    X(SORT_LEFT,    "sort-left",      "<",             IN_TABLE,     false, NULL,           N_("sort by the column to the left")) \
    X(SORT_RIGHT,   "sort-right",     ">",             IN_TABLE,     false, NULL,           N_("sort by the column to the right")) \
    X(INVERT,       "invert",         "I",             IN_TABLE,     false, NULL,           N_("invert the order")) \
    X(TAG,          "tag",            "Space",         IN_TABLE,     false, N_("Tag"),      N_("tag the row, to act on several at once")) \
    X(UNTAG,        "untag",          "T",             IN_TABLE,     false, NULL,           N_("untag all")) \
    X(LOG,          "log",            "o",             ON_JOB,       false, N_("Log"),      N_("open the job's output")) \
    X(FAILED_CHILD, "failed-job",     "c",             ON_JOB,       false, N_("Failed job"), N_("from a workflow's driver, open its job that failed")) \
    X(COPY,         "copy",           "y",             EVERYWHERE,   true,  N_("Copy"),     N_("copy an id, a command, the advice or an address")) \
    X(COMPARE,      "compare",        "=",             ON_JOB,       false, N_("Compare"),  N_("compare the tagged jobs")) \
    X(SAVE,         "save",           "F",             ON_JOB,       true,  NULL,           N_("write the job to one file, for a help desk")) \
    X(EDIT,         "edit",           "e",             CHANGING_JOB, true,  N_("Edit"),     N_("edit its script, in $VISUAL or $EDITOR")) \
    X(RESUBMIT,     "resubmit",       "R",             CHANGING_JOB, false, N_("Resubmit"), N_("submit what is left to do")) \
    X(CANCEL,       "cancel",         "F9 x",          CHANGING_JOB, false, N_("Cancel"),   N_("cancel the job")) \
    X(SIGNAL,       "signal",         "S",             CHANGING_JOB, false, NULL,           N_("send it a signal")) \
    X(HOLD,         "hold",           "h",             CHANGING_JOB, false, NULL,           N_("hold it, so that it does not start")) \
    X(RELEASE,      "release",        "U",             CHANGING_JOB, false, N_("Release"),  N_("release it from a hold")) \
    X(REQUEUE,      "requeue",        "Q",             CHANGING_JOB, false, NULL,           N_("requeue it, without any later edits")) \
    X(SHELL,        "shell",          "s",             CHANGING_JOB, true,  N_("Shell"),    N_("open a shell on its node")) \
    X(HTOP,         "htop",           "t",             CHANGING_JOB, true,  NULL,           N_("run htop on its node")) \
    X(STACKS,       "stacks",         "W",             CHANGING_JOB, false, N_("Stacks"),   N_("see where each rank is, the odd one first")) \
    X(DISMISS,      "dismiss",        "d",             IN_VIEW,      true,  N_("Dismiss"),  N_("dismiss the warning of a job that has ended")) \
    X(DISMISS_ALL,  "dismiss-all",    "D",             IN_VIEW,      true,  NULL,           N_("dismiss all such warnings")) \
    X(FOLD,         "fold",           "F5 + -",        IN_VIEW,      false, N_("Unfold"),   N_("show or hide the jobs of an array or a piece of work")) \
    X(USER,         "user",           "u",             IN_VIEW,      false, N_("User"),     N_("another user's jobs, or everyone's")) \
    X(COLUMNS,      "columns",        "F2",            IN_VIEW,      false, N_("Columns"),  N_("choose the columns")) \
    X(WINDOW,       "window",         "w",             IN_VIEW,      false, N_("Window"),   N_("choose the stretch of time")) \
    X(CHOOSE,       "choose",         "C",             IN_VIEW,      false, N_("Choose"),   N_("choose the jobs to count, as by account")) \
    X(BY_NAME,      "by-name",        "a",             IN_VIEW,      false, N_("By name"),  N_("add the jobs up by name, or list them again")) \
    X(ONLY_FREE,    "free-nodes",     "i",             IN_VIEW,      false, N_("Free"),     N_("list only the nodes that have room, or all again")) \
    X(RUN,          "run-suggestion", "!",             IN_VIEW,      false, N_("Run"),      N_("run a command that is suggested, after seeing it")) \
    X(NEXT_NODE,    "next-node",      "]",             IN_VIEW,      false, N_("Next node"), N_("select the next node")) \
    X(LAST_NODE,    "previous-node",  "[",             IN_VIEW,      false, NULL,           N_("select the previous node")) \
    X(PROBE,        "probe",          "P",             IN_VIEW,      false, NULL,           N_("start the probe where sjtop held back")) \
    X(TREE,         "tree",           "b",             IN_VIEW,      false, N_("Tree"),     N_("show processes under their parents, or as a list")) \
    X(THREADS,      "threads",        "H",             IN_VIEW,      false, N_("Threads"),  N_("show or hide threads")) \
    X(STREAM,       "stderr",         "E",             IN_VIEW,      false, N_("Out/err"),  N_("switch between stdout and stderr")) \
    X(WRAP,         "wrap",           "l",             IN_VIEW,      false, N_("Wrap"),     N_("wrap long lines, or scroll them sideways")) \
    X(PAGER,        "pager",          "p",             IN_VIEW,      true,  N_("Pager"),    N_("open the file in $PAGER")) \
    X(METRIC,       "metric",         "m",             IN_VIEW,      false, N_("Metric"),   N_("the next metric")) \
    X(LOG_SCALE,    "log-scale",      "L",             IN_VIEW,      false, N_("Scale"),    N_("a logarithmic scale, or a linear one")) \
    X(BY_TIME,      "time-axis",      "A",             IN_VIEW,      false, N_("Axis"),     N_("plot against time, or against the step"))
/* clang-format on */

/* The actions of the config's [action NAME] sections are numbered from ACTION_COUNT. */
enum action {
    ACTION_CLICK = -1,
    ACTION_NONE,
#define X(name, ...) ACTION_##name,
    ACTIONS(X)
#undef X
        ACTION_COUNT
};

struct action_kind {
    const char *name;
    const char *keys; /* its default ones, between spaces */
    enum action_place place;
    bool at_once;
    const char *label, *help; /* N_(); without a label it stays off the key bar */
};

extern const struct action_kind action_kinds[ACTION_COUNT];

/* The heading, translated, under which the actions of a place are listed. */
const char *action_place_title(enum action_place place);

#endif
