/* The screen that shows where a running job's ranks are. */
#ifndef SJTOP_UI_VIEW_STACKS_H
#define SJTOP_UI_VIEW_STACKS_H

#include "ui/app.h"

/* Opens it for the one running job among TARGETS, and asks whether to attach a debugger. */
void view_stacks_open(struct app *app, const struct entries *targets);

#endif
