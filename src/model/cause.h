/* Why a job failed, with the lines that show it. A cause owns its strings. */
#ifndef SJTOP_MODEL_CAUSE_H
#define SJTOP_MODEL_CAUSE_H

#include "util/cause_codes.h"
#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum cause_code {
#define X(name, text) CAUSE_##name,
    CAUSE_CODES(X)
#undef X
        CAUSE_COUNT
};

enum cause_side { SIDE_UNKNOWN, SIDE_USER, SIDE_SITE };

struct evidence {
    char *file, *text;
    int64_t line;   /* from 1; UNKNOWN past the unread middle of a large log */
    int64_t offset; /* of the line, in bytes */
    bool in_stderr; /* in a file of its own */
    bool is_main;   /* exactly one is */
};

/* X(member). Only the last three may be NULL. */
#define CAUSE_STRINGS(X) \
    X(brief)   /* for a list, 30 columns at most: "no Python package 'torch'" */ \
    X(group)   /* the same for tasks that failed alike, whatever their numbers and paths: "disk full" */ \
    X(message) /* what happened */ \
    X(summary) /* what of that the brief leaves unsaid; may be empty */ \
    X(remedy)  /* what to do */ \
    X(subject) /* the file, command or package that it is about */ \
    X(link) \
    X(script_text)

struct cause {
    enum cause_code code;
    enum cause_side side;
#define X(member) char *member;
    CAUSE_STRINGS(X)
#undef X
    int script_line;               /* of the batch script, whose text is script_text; 0 if unknown */
    bool ends_log;                 /* the log ends in this fatal error: no real output follows it */
    VEC(struct evidence) evidence; /* in the order of the log; none if only the record shows it */
};

/* As in JSON: never translated. */
const char *cause_code_name(enum cause_code code);
const char *cause_side_name(enum cause_side side);

/* These take NULL. */
struct cause *cause_copy(const struct cause *cause);
void cause_free(struct cause *cause);
/* The line to open the log on, or NULL. */
const struct evidence *cause_main_evidence(const struct cause *cause);
/* Whether it only quotes the last lines of a log that names no error. */
bool cause_is_last_lines(const struct cause *cause);
/* Whether two tasks failed alike. */
bool cause_same_group(const struct cause *a, const struct cause *b);

#endif
