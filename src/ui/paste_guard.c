#include "ui/paste_guard.h"

#include "util/loop.h"
#include "util/str.h"

/* A slow line spreads a paste out, so it is looked for this long after a key, and after a stray one. */
enum { LOOK_AHEAD_MS = 30, AFTER_STRAY_MS = 250 };

static bool is_character(const struct key *key)
{
    return *key->text || str_listed("Enter Tab", key->name);
}

void paste_guard_take(struct paste_guard *guard, const struct key *key)
{
    guard->after_text = key->in_burst && is_character(&guard->key);
    guard->key = *key;
}

void paste_guard_note_stray(struct paste_guard *guard)
{
    if (*guard->key.text)
        guard->stray_ms = clock_ms();
}

bool paste_guard_is_text(const struct paste_guard *guard)
{
    if (!*guard->key.text)
        return false;
    /* A q at the end of a burst can harm nothing, and one soon after another key is a user in a hurry. */
    bool quits = str_eq(guard->key.name, "q");
    if ((guard->after_text && !quits) || (guard->stray_ms && clock_ms() - guard->stray_ms < AFTER_STRAY_MS))
        return true;
    const struct key *next = terminal_next_key(LOOK_AHEAD_MS);
    return next && is_character(next) && (next->in_burst || !str_eq(next->name, "q"));
}

bool paste_guard_is_alone(const struct paste_guard *guard)
{
    if (guard->key.in_burst || paste_guard_is_text(guard))
        return false;
    const struct key *next = terminal_next_key(0);
    return !next || !next->in_burst;
}

bool paste_guard_ends_text(const struct paste_guard *guard)
{
    return guard->after_text && str_eq(guard->key.name, "Enter");
}
