#include "model/cause.h"

#include "util/alloc.h"
#include "util/str.h"

const char *cause_code_name(enum cause_code code)
{
#define X(name, text) text,
    static const char *const names[] = {CAUSE_CODES(X)};
#undef X
    return names[code];
}

const char *cause_side_name(enum cause_side side)
{
    static const char *const names[] = {
        [SIDE_UNKNOWN] = "unknown", [SIDE_USER] = "user", [SIDE_SITE] = "site"};
    return names[side];
}

struct cause *cause_copy(const struct cause *cause)
{
    if (!cause)
        return NULL;
    struct cause *copy = xmalloc(sizeof *copy);
    *copy = *cause;
#define X(member) copy->member = cause->member ? xstrdup(cause->member) : NULL;
    CAUSE_STRINGS(X)
#undef X
    memset(&copy->evidence, 0, sizeof copy->evidence);
    VEC_EACH (line, &cause->evidence) {
        struct evidence own = *line;
        own.file = xstrdup(line->file);
        own.text = xstrdup(line->text);
        VEC_PUSH(&copy->evidence, own);
    }
    return copy;
}

void cause_free(struct cause *cause)
{
    if (!cause)
        return;
#define X(member) free(cause->member);
    CAUSE_STRINGS(X)
#undef X
    VEC_EACH (line, &cause->evidence) {
        free(line->file);
        free(line->text);
    }
    VEC_FREE(&cause->evidence);
    free(cause);
}

const struct evidence *cause_main_evidence(const struct cause *cause)
{
    for (size_t i = 0; cause && i < cause->evidence.len; i++)
        if (cause->evidence.at[i].is_main)
            return &cause->evidence.at[i];
    return NULL;
}

bool cause_is_last_lines(const struct cause *cause)
{
    return cause && cause->code == CAUSE_PROGRAM_ERROR && cause->side == SIDE_UNKNOWN && !*cause->remedy;
}

bool cause_same_group(const struct cause *a, const struct cause *b)
{
    return a && b ? a->code == b->code && str_eq(a->group, b->group) : a == b;
}
