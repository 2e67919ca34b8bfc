/* The wide-character curses, wherever this system keeps it. */
#ifndef SJTOP_UI_CURSES_INCLUDE_H
#define SJTOP_UI_CURSES_INCLUDE_H

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#ifdef HAVE_NCURSESW_CURSES_H
#include <ncursesw/curses.h>
#else
#include <curses.h>
#endif

#endif
