#include "script/positional.h"

#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

struct scan {
    struct positional_use use;
    size_t optional; /* the lowest that has a default or is tested for, or 0 */
    int function_depth;
    bool in_quotes, awaits_body, sets_anew;
    bool in_command;      /* in $(...) within double quotes, where single ones count again */
    const char *here_end; /* the word that ends a here-document which starts on the next line */
    size_t here_len;
};

static bool follows(const char *start, const char *at, const char *text)
{
    size_t len = strlen(text);
    return (size_t)(at - start) >= len && strncmp(at - len, text, len) == 0;
}

/* AT is a dollar sign. */
static void take_parameter(struct scan *scan, const char *script, const char *at)
{
    bool braced = at[1] == '{';
    const char *name = at + 1 + braced;
    size_t digits = MIN_OF(strspn(name, DIGITS), braced ? 4U : 1U);
    size_t number = braced ? strtoul(name, NULL, 10) : (size_t)(*name - '0');
    scan->use.takes_any |= *name == '@' || *name == '*' || (braced && *name == '!');
    if (!digits || !number)
        return;
    const char *sign = name + digits + (name[digits] == ':');
    if ((braced && *sign && strchr("-+=", *sign)) || follows(script, at, "-n \"") ||
        follows(script, at, "-z \""))
        scan->optional = scan->optional ? MIN_OF(scan->optional, number) : number;
    scan->use.highest = MAX_OF(scan->use.highest, number);
}

/* AT is a newline. Returns the one after the document. */
static const char *skip_here_document(struct scan *scan, const char *at)
{
    for (bool ended = false; *at && !ended;) {
        at += 1 + strspn(at + 1, "\t");
        size_t len = strcspn(at, "\n");
        ended = len == scan->here_len && strncmp(at, scan->here_end, len) == 0;
        at += len;
    }
    scan->here_end = NULL;
    return at;
}

/* Outside quotes. Returns the last character that it has dealt with, or the end. */
static const char *take_syntax(struct scan *scan, const char *at, bool starts_word)
{
    if (*at == '\'')
        return strchrnul(at + 1, '\'');
    if (*at == '#' && starts_word)
        return at + strcspn(at, "\n") - 1;
    if (*at == '\n' && scan->here_end)
        return skip_here_document(scan, at);
    if (str_starts(at, "<<<"))
        return at + 2;
    if (str_starts(at, "<<")) {
        scan->here_end = at + 2 + strspn(at + 2, "- '\"\\");
        scan->here_len = strcspn(scan->here_end, " '\"\n;|&>)");
    }
    scan->awaits_body |=
        (str_starts(at, "()") && at[-1] != '=') || (starts_word && str_starts(at, "function "));
    if (*at == '{' && (scan->awaits_body || scan->function_depth)) {
        scan->function_depth++;
        scan->awaits_body = false;
    }
    scan->function_depth -= *at == '}' && scan->function_depth;
    if (starts_word && !scan->function_depth) {
        scan->use.takes_any |= str_starts(at, "shift") || str_starts(at, "getopts");
        scan->sets_anew |=
            str_starts(at, "set ") && (at[4] != '-' || str_starts(at + 4, "-- ")) && at[4] != '+';
    }
    return at;
}

struct positional_use positional_use_of(const char *script)
{
    const char *body = script ? strchrnul(script, '\n') : NULL;
    if (!body || !memmem(script, (size_t)(body - script), "sh", 2))
        return (struct positional_use){.takes_any = true};
    struct scan scan = {0};
    for (const char *at = body; *at; at += *at != '\0') {
        if (*at == '\\')
            at++;
        else if (*at == '"')
            scan.in_quotes = !scan.in_quotes;
        else if (scan.in_quotes && (str_starts(at, "$(") || *at == ')'))
            scan.in_command = *at == '$';
        else if (*at == '$' && !scan.function_depth)
            take_parameter(&scan, script, at);
        else if (!scan.in_quotes || (*at == '\'' && scan.in_command))
            at = take_syntax(&scan, at, strchr(" \t\n;&|", at[-1]) != NULL);
    }
    scan.use.needed = scan.optional ? scan.optional - 1 : scan.use.highest;
    return scan.sets_anew ? (struct positional_use){.takes_any = true} : scan.use;
}
