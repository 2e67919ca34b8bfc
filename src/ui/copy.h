/* The key that copies a job's id, or what its view offers, to the clipboard of the user's terminal. */
#ifndef SJTOP_UI_COPY_H
#define SJTOP_UI_COPY_H

#include "ui/app.h"

/* TEXTS, which it takes over, are the choices; with only one, nothing is asked. */
void copy_offer(struct app *app, struct strings *texts);

#endif
