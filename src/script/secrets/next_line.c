/* Values that stand apart from their names, as JSON, YAML and XML allow. */
#include "script/secrets/scan.h"

#include "util/str.h"

#include <strings.h>

/* What stands before AT on its line, if that is only indentation, a list's dash or a quote. */
static bool leads_line(const struct scan *scan, const char *at, size_t *indent)
{
    const char *start = at - (at > scan->text && is_one_of(at[-1], "'\"<"));
    for (*indent = 0; start > scan->text && is_one_of(start[-1], " \t-"); start--)
        ++*indent;
    return start == scan->text || start[-1] == '\n';
}

/* The next line that holds anything, or NULL if more than a comment is left of this one. */
static const char *line_after(const char *at)
{
    const char *line = NULL;
    for (const char *end = at + strnlen(at, SCAN_REACH); at < end; line = ++at) {
        at += strspn(at, " \t\r");
        at += str_starts(at, "# ") && isspace((unsigned char)at[-1]) ? strcspn(at, "\n") : 0;
        if (*at != '\n')
            break;
    }
    return line;
}

/* Past the sign of "value": X, or NULL. */
static const char *after_value_key(const char *at)
{
    at += strspn(at, "'\"");
    if (strncasecmp(at, "value", 5) != 0)
        return NULL;
    at = skip_gap(at + 5 + strspn(at + 5, "'\""));
    return is_one_of(*at, ":=") ? skip_gap(at + 1) : NULL;
}

/* A word before a colon is another key, and one before more words is a sentence or a statement. */
static void take_if_alone(struct scan *scan, const char *at, enum certainty certainty)
{
    const char *keyed = after_value_key(at);
    at = keyed ? keyed : at;
    struct span value = value_at(at);
    const char *end = value.at + value.len;
    const char *next = skip_gap(end + strspn(end, "'\""));
    if (value.len && (value.at > at || (end[-1] != ':' && !span_holds(value, "("))) &&
        (!*next || is_one_of(*next, "\r\n#,)]}<")))
        scan_take(scan, value, certainty);
}

/* YAML's | and >: every line that is indented further is part of the value. */
static void take_block(struct scan *scan, const char *line, size_t indent, enum certainty certainty)
{
    while (line && strspn(line, " \t") > indent) {
        const char *at = skip_gap(line);
        struct span text = {at, strcspn(at, "\r\n")};
        if (!str_starts(at, "-----"))
            scan_take(scan, text,
                      span_holds(text, " ") && certainty < SURELY_SECRET ? MAYBE_SECRET : certainty);
        line = line_after(at + text.len);
    }
}

bool scan_next_line(struct scan *scan, struct span name, const char *after, enum certainty certainty)
{
    const char *at = skip_gap(after);
    bool is_block = after[-1] == ':' && is_one_of(*at, "|>");
    const char *line =
        line_after(is_block ? at + 1 + strspn(at + 1, "+-123456789") : at + is_one_of(*at, "[("));
    if (!line)
        return false;
    size_t indent = 0;
    bool is_key = leads_line(scan, name.at, &indent);
    if (is_block) {
        take_block(scan, is_key ? line : NULL, indent, certainty);
        return true;
    }
    bool in_json = after[-1] == ':' && is_one_of(name.at[name.len], "'\"");
    bool is_quoted = is_one_of(*skip_gap(line), "'\"");
    bool is_deeper = strspn(line, " \t-") > indent;
    if (after[-1] != '>' && !(in_json && is_quoted) &&
        !(is_key && is_deeper && (after[-1] == ':' || is_quoted)))
        return true;
    const char *first = line + strspn(line, " \t");
    bool is_item = str_starts(first, "- ") || *at == '[';
    if (!is_item)
        take_if_alone(scan, first, certainty);
    /* Lists are mostly of names: secrets, tokens. */
    for (; is_item && line &&
           (*at == '[' ? is_one_of(*skip_gap(line), "'\"") : str_starts(skip_gap(line), "- "));
         line = line_after(line + strcspn(line, "\n")))
        take_if_alone(scan, line + strspn(line, " \t-"), MAYBE_SECRET);
    return true;
}

void scan_name_then_value(struct scan *scan, struct span name, enum certainty certainty)
{
    const char *at = name.at + name.len;
    at = after_value_key(at + strspn(at, "'\", \t\r\n"));
    if (at && scan_follows(scan, name.at, 1, "name key"))
        scan_take(scan, value_at(at), certainty);
}
