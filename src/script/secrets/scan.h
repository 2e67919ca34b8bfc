/* One pass over a text in search of secrets: what the files of this folder share. */
#ifndef SJTOP_SCRIPT_SECRETS_SCAN_H
#define SJTOP_SCRIPT_SECRETS_SCAN_H

#include "script/secrets/secrets.h"

#include <ctype.h>

/* No rule looks further along a line, so a very long one costs no more than its length. */
enum { SCAN_REACH = 4096 };

#define AUTHORIZATION_SCHEMES "bearer basic token digest negotiate apikey api-key key bot oauth jwt"

/* A piece of the text. */
struct span {
    const char *at;
    size_t len;
};

struct scan {
    struct secrets *secrets;
    const char *text;
    char *masked; /* a copy of the text to overwrite, or NULL while only learning */
    size_t count;
    struct span last_hidden;
};

/* How surely a name or a place says that its value is secret. */
enum certainty {
    NOT_SECRET,
    MAYBE_LICENSE, /* "license": if the value looks like a product key */
    MAYBE_SECRET,  /* "key": if the value looks like a password */
    LIKELY_SECRET, /* "token": unless it is a small number or a file */
    SURELY_SECRET, /* "password" */
};

static inline bool is_alnum(char letter)
{
    return isascii(letter) && isalnum((unsigned char)letter);
}

static inline bool is_name_letter(char letter)
{
    return is_alnum(letter) || letter == '_' || letter == '-';
}

static inline bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

/* secrets.c */
void scan_hide(struct scan *scan, struct span secret);
/* So that it is masked wherever it stands. */
void scan_remember(struct scan *scan, struct span secret);
/* A variable that was used as a secret, whatever its name. */
void scan_note_variable(struct scan *scan, struct span name);
bool scan_knows_variable(const struct scan *scan, struct span name);

/* words.c. Lists have spaces between their words and are in lower case; a span matches in either case. */
bool span_listed(struct span span, const char *list);
bool span_holds(struct span span, const char *text);
size_t span_count(struct span span, int (*is_kind)(int));
/* Past spaces, continued lines and colour codes. */
const char *skip_gap(const char *at);
/* Whether one of the last few words before AT on its line is in LIST. */
bool scan_follows(const struct scan *scan, const char *at, int words, const char *list);
enum certainty name_certainty(struct span name);

/* values.c */
/* The value that starts at AT, without its quotes. */
struct span value_at(const char *at);
bool value_is_secret(struct span value, enum certainty certainty);
/* Hides and remembers VALUE, a piece of the text, if it is secret. */
void scan_take(struct scan *scan, struct span value, enum certainty certainty);
/* NAME=VALUE, "NAME": VALUE, --NAME VALUE and the like. */
void scan_named(struct scan *scan, struct span name);

/* next_line.c */
/* NAME's sign ends at AFTER. Returns false if its value is on the same line. */
bool scan_next_line(struct scan *scan, struct span name, const char *after, enum certainty certainty);
/* name: NAME, and then value: VALUE. */
void scan_name_then_value(struct scan *scan, struct span name, enum certainty certainty);

/* commands.c: the arguments of PROGRAM, if it is one that takes a password. */
bool is_known_program(struct span word);
void scan_command(struct scan *scan, struct span program);

/* forms.c: addresses, headers and key blocks that start with WORD. */
void scan_forms(struct scan *scan, struct span word);

/* shape.c */
bool looks_random(struct span word);
bool is_issued_key(struct span word);
void scan_shapes(struct scan *scan, size_t len);

#endif
