/* The terminal, through curses: keys in, pages out, and its settings given back on every way out. */
#ifndef SJTOP_UI_TERMINAL_H
#define SJTOP_UI_TERMINAL_H

#include "show/draw/page.h"
#include "ui/theme.h"

struct key {
    char name[12]; /* as bindings name it ("F3", "Enter", "a"); "Click", "WheelUp" and "WheelDown" for the
                      mouse */
    char text[8];  /* what it types, if anything */
    int x, y;
    bool pasted;   /* the terminal said so; such a key always has text */
    bool in_burst; /* it came with the key before it, faster than anyone types */
};

struct terminal_setup {
    const char *theme;
    bool color, mouse;
    void (*on_key)(void *context, const struct key *key);
    void (*on_quit)(void *context, int signal); /* asked to end by a signal, or the terminal is gone */
    void *context;
};

/* Returns NULL, or a sentence on why the terminal cannot be used, which the caller frees. */
char *terminal_open(const struct terminal_setup *setup);
void terminal_close(void);
/* Gives the terminal to another program, and takes it back. In between, nothing is read or painted. */
void terminal_lend(void);
void terminal_reclaim(void);
bool terminal_is_ours(void);

/* The key after the one being handled, if it comes within WAIT_MS; or NULL. It is still delivered. */
const struct key *terminal_next_key(int wait_ms);
/* Counts input that is already waiting as a burst: it was typed before what is about to be shown. */
void terminal_mark_typeahead(void);

int terminal_width(void);
int terminal_height(void);
void terminal_begin(void);
/* Puts up to COUNT of PAGE's lines, from FIRST on, on the screen from row Y. */
void terminal_put(const struct page *page, size_t first, int count, int y);
void terminal_flush(void);
void terminal_repaint_all(void);
/* After that, or a resize, until the next flush. */
bool terminal_wants_paint(void);
void terminal_bell(void);

/* Asks the user's terminal to put TEXT on its clipboard (OSC 52), which works over ssh too. */
void terminal_copy(const char *text);

#endif
