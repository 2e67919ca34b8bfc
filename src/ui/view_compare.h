/* Runs side by side. */
#ifndef SJTOP_UI_VIEW_COMPARE_H
#define SJTOP_UI_VIEW_COMPARE_H

#include "ui/app.h"

/* Opens the view on the jobs of TARGETS, or says why not. */
void view_compare_open(struct app *app, const struct entries *targets);

#endif
