/* The dashboard: a stack of screens and jobs, with the header, tabs and key bar around the one on top. */
#ifndef SJTOP_UI_APP_H
#define SJTOP_UI_APP_H

#include "ui/view.h"

struct app_setup {
    const struct config *config;
    struct monitors monitors;
    const char *file;                  /* the saved file on show, instead of a cluster */
    const struct strings *own_command; /* starts another sjtop with the same settings */
    bool readonly, ascii, color, verbose;
};

/* It starts with nothing on its stack. */
struct app *app_new(const struct app_setup *setup);
/* Takes over the terminal until the user quits or leaves the last level, frees APP, and returns the exit
 * status. */
int app_run(struct app *app);

const struct config *app_config(const struct app *app);
/* Whether it draws without block characters. */
bool app_is_ascii(const struct app *app);
const struct monitors *app_monitors(const struct app *app);
/* That of JOB's cluster. Whatever acts on a job takes this, and keeps it. */
struct monitor *app_monitor_of(const struct app *app, const struct job *job);
/* These three are of the cluster on top: the open job's, or the one that the screens show. */
struct monitor *app_monitor(const struct app *app);
struct source *app_source(const struct app *app);
/* NULL when a saved file is on show. */
struct slurm *app_slurm(const struct app *app);

/* Whether keys may change jobs. */
bool app_may_act(const struct app *app);
/* Whether the key being handled seems part of pasted text, in which case the user is told so. A key that asks
 * no question, but starts a program or changes something, must then do nothing. */
bool app_refuses_key(struct app *app);

/* The key for ACTION, to name in a message. */
struct label app_key(const struct app *app, int action);

/* These put a level on the stack; Esc takes it off, and the one below comes back as it was. */
void app_open_screens(struct app *app);
/* TAB is NULL for the one that fits the job's state. JOB is copied if the monitor lacks it. */
void app_open_job(struct app *app, const struct job *job, const struct view *tab);
/* VIEW's open is not called: SELF is its state, which its close frees. */
void app_open_view(struct app *app, const struct view *view, void *self);

/* Where the shell and htop keys go, for the job on top. NODE is copied. */
void app_select_node(struct app *app, const char *node);
/* A message above the key bar, until the next key. */
void app_notify(struct app *app, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void app_clear_notice(struct app *app);

/* Dialogs. There is one at a time, and it goes unanswered if the view whose state is CONTEXT closes. Text is
 * copied. */
typedef void dialog_text(void *context, const char *text);
typedef void dialog_choice(void *context, size_t index);
/* ON_TEXT gets the text at Enter. With AS_TYPED it gets it after every key instead, and "" at Esc. */
void app_prompt(struct app *app, const char *label, const char *text, bool as_typed, dialog_text *on_text,
                void *context);
/* ON_YES runs only after a 'y' that was pressed by itself, once the question was on the screen. */
void app_confirm(struct app *app, const char *question, loop_callback *on_yes, void *context);
/* A question, the command that it is about, and any remarks. */
void app_confirm_lines(struct app *app, const struct strings *lines, loop_callback *on_yes, void *context);
/* Lets the question that was just opened take an "e" too, for ON_EDIT with the same context. */
void app_allow_edit(struct app *app, loop_callback *on_edit);
void app_choose(struct app *app, const char *title, const struct strings *items, size_t first,
                dialog_choice *on_choice, void *context);

#endif
