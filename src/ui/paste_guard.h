/* Tells a key that the user pressed from one that is part of pasted text, where the terminal does not mark
 * pastes. Text arrives in bursts, and holds characters that mean nothing to the dashboard. */
#ifndef SJTOP_UI_PASTE_GUARD_H
#define SJTOP_UI_PASTE_GUARD_H

#include "ui/terminal.h"

#include <stdint.h>

struct paste_guard {
    struct key key;   /* the one being handled */
    bool after_text;  /* it came in a burst with a character before it */
    int64_t stray_ms; /* when a character last did nothing */
};

void paste_guard_take(struct paste_guard *guard, const struct key *key);
/* The key did nothing. */
void paste_guard_note_stray(struct paste_guard *guard);
/* Whether the key is a character among others. It waits a moment to see whether more follow. */
bool paste_guard_is_text(const struct paste_guard *guard);
/* Stricter, for the answer to a question: whether it came in no burst of any keys, and is no such text. */
bool paste_guard_is_alone(const struct paste_guard *guard);
/* Whether the key is an Enter that came in a burst with text, as when a pasted line chooses from a menu. */
bool paste_guard_ends_text(const struct paste_guard *guard);

#endif
