/* Keys and what they do. One table of bindings drives dispatch, the help screen and the function-key bar. */
#ifndef SJTOP_UI_KEYS_H
#define SJTOP_UI_KEYS_H

#include <stdbool.h>

enum action {
    ACTION_NONE,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_TOP,
    ACTION_BOTTOM,
    ACTION_LEFT, /* unless the view uses them, these two change tabs */
    ACTION_RIGHT,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_CLICK,
    ACTION_NEXT_TAB,
    ACTION_PREVIOUS_TAB,
    ACTION_HELP,
    ACTION_REFRESH,
    ACTION_NEXT_CLUSTER,
    ACTION_QUIT,
    ACTION_LOG,
    ACTION_COPY,
    ACTION_FAILED_CHILD,
    ACTION_SAVE,
    ACTION_COMPARE,
    ACTION_EDIT, /* from here on they change something */
    ACTION_RESUBMIT,
    ACTION_CANCEL,
    ACTION_SIGNAL,
    ACTION_HOLD,
    ACTION_RELEASE,
    ACTION_REQUEUE,
    ACTION_SHELL,
    ACTION_HTOP,
    ACTION_STACKS,
    ACTION_OWN, /* a view numbers its own actions from here */
};

/* Taken by the app: F1 ? F9 F10 q j k g G r x S h U Q s t W e R o y c F, the digits, Tab, Enter, Esc and the
 * moving keys.
 */
struct binding {
    const char *keys; /* names between spaces, the first for the bar: "F3 /", "Space", "Enter", "PgUp" */
    int action;
    const char *label; /* N_(): a word for the bar, or NULL to stay off it */
    const char *help;  /* N_() */
};

struct input {
    int action;
    int line, column; /* of a click, on the view's page */
};

/* The keys that work everywhere, those that look at a job, and those that act on it. */
extern const struct binding common_bindings[], look_bindings[], job_bindings[];

/* What the key of that name does in BINDINGS, which may be NULL. */
int bindings_find(const struct binding *bindings, const char *key);

#endif
