/* Lends the terminal to another program, such as a pager or a shell, while the loop goes on. */
#ifndef SJTOP_UI_FOREGROUND_H
#define SJTOP_UI_FOREGROUND_H

#include "ui/app.h"

/* When it ends the dashboard comes back, and shows the last that it wrote to stderr if it failed. ENVP may be
 * NULL. With never_kill the program is left to end by itself should sjtop end first. */
void foreground_run(struct app *app, char *const *argv, char *const *envp, bool never_kill);
/* Calls ON_RETURN once, when the program that was just started has ended well. */
void foreground_then(loop_callback *on_return, void *context);
/* For when the app ends. */
void foreground_abandon(void);

#endif
