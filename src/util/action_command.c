#include "util/action_command.h"

#include "util/alloc.h"
#include "util/buf.h"
#include "util/command_guard.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/words.h"

#include <stdlib.h>
#include <string.h>

/* words_split refuses braces outside quotes, so a field's pass through it as these. */
#define OPEN COMMAND_MARK
#define CLOSE "\x02"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* The length of the "{name}" at TEXT, or 0. */
static size_t field_len(const char *text)
{
    size_t name = *text == '{' ? strspn(text + 1, LETTERS "_") : 0;
    return name && text[name + 1] == '}' ? name + 2 : 0;
}

const char *action_command_field(const char *word)
{
    const char *brace = strrchr(word, '{');
    if (!brace || !field_len(brace) || brace[field_len(brace)])
        return NULL;
    size_t option = strspn(word, LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return brace == word || (word + option + 1 == brace && word[option] == '=') ? brace : NULL;
}

/* Whether WORD is an option such as -c or -lc, after which a shell or an interpreter takes a program. */
static bool takes_code(const char *program, const char *word)
{
    const char *name = str_base_name(program);
    return (str_ends(name, "sh") || str_starts(name, "python")) && *word == '-' && word[1] != '-' &&
           str_ends(word, "c");
}

static char *check_word(struct strings *words, size_t index)
{
    char *word = words->at[index];
    char *open = strchr(word, OPEN);
    if (!open)
        return NULL;
    char *name = xstrndup(open + 1, strcspn(open + 1, CLOSE));
    *open = '{';
    open[strlen(name) + 1] = open[strlen(name) + 1] ? '}' : '\0';
    bool is_code = !index || (index > 1 && takes_code(words->at[index - 2], words->at[index - 1]));
    char *error = NULL;
    if (!str_listed(ACTION_FIELDS, name))
        error = xasprintf(_("{%s} is no field of a job; write one of: %s."), name, ACTION_FIELDS);
    else if (is_code || action_command_field(word) != open)
        error = xasprintf(
            _("{%s} must be a whole argument, or follow an option's \"=\"; a script can take it as \"$1\"."),
            name);
    free(name);
    return error;
}

/* A job's owner can put any text in these fields, unlike in {node}, which ssh may take. */
static bool keeps_text(const struct strings *words)
{
    struct strings marked = {0};
    VEC_EACH (word, words) {
        const char *field = action_command_field(*word);
        strings_add(&marked, *word);
        if (field && str_listed("{name} {directory} {script} {stdout} {stderr}", field))
            marked.at[marked.len - 1][field - *word] = COMMAND_MARK;
    }
    bool is_safe = !marked.len || command_protect(&marked, NULL, NULL);
    strings_free(&marked);
    return is_safe;
}

char *action_command_split(const char *command, struct strings *words)
{
    char *marked = xstrdup(command);
    for (char *at = marked; *at; at++) {
        size_t len = at > marked && at[-1] == '$' ? 0 : field_len(at);
        if (len) {
            at[0] = OPEN;
            at[len - 1] = *CLOSE;
        }
    }
    char *error = words_split(marked, "command", words);
    for (size_t i = 0; !error && i < words->len; i++)
        error = check_word(words, i);
    if (!error && !keeps_text(words))
        error = xstrdup(
            _("this command would run a job's name or path as code; pass it to a script as an argument."));
    free(marked);
    return error;
}
