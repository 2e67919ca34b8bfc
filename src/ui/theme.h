/* What each style looks like on this terminal. Call these only while curses runs. */
#ifndef SJTOP_UI_THEME_H
#define SJTOP_UI_THEME_H

#include "show/draw/page.h"

void theme_start(const char *name, bool color);
/* Sets the attributes for what is drawn next. */
void theme_use(enum style style, bool selected);

#endif
