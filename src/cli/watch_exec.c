#include "cli/watch_exec.h"

#include <stdlib.h>
#include <string.h>

#include "script/shell_lines.h"
#include "util/buf.h"
#include "util/command_guard.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/words.h"

/* Stands for a job's text while the command is split. The digit after it says for which variable. */
#define MARK COMMAND_MARK

static const char *const text_variables[] = {"SJTOP_JOB_NAME", "SJTOP_MESSAGE", "SJTOP_DETAILS"};

/* Whether a shell would do no more with variables, in place of SCRIPT's marks, than pass them on. */
static bool takes_variables(const char *script)
{
    struct strings words = {0};
    strings_split(&words, script, " \t\n;&|()<>`'\"");
    bool safe = !strstr(script, "((") && !strstr(script, "[[") && !strstr(script, "$[") &&
                !strstr(script, "<<") && !strstr(script, "$(") && !strchr(script, '`');
    VEC_EACH (word, &words)
        safe &= !command_reads_code(*word) && !str_starts(*word, "--wrap");
    strings_free(&words);
    struct shell_commands commands = {0};
    shell_read(&commands, script, 1);
    VEC_EACH (command, &commands)
        safe &= !command_has_marked_program(shell_program(command));
    shell_free(&commands);
    return safe;
}

static const char *variable_at(const char *mark)
{
    size_t index = (size_t)(mark[1] - '0');
    return *mark == MARK && index < COUNT_OF(text_variables) ? text_variables[index] : NULL;
}

/* Replaces each mark with its variable's value, or in a script with its name, quoted to suit the place. */
static void fill_in(char **word, bool is_script)
{
    struct buf out = {0};
    char quote = '\0';
    for (const char *at = *word; *at; at++) {
        const char *name = variable_at(at);
        if (name && is_script) {
            buf_printf(&out, quote == '\'' ? "'\"${%s}\"'" : quote ? "${%s}" : "\"${%s}\"", name);
            at++;
        } else if (name) {
            buf_puts(&out, str_or(getenv(name), ""));
            at++;
        } else {
            if (*at == '\\' && quote != '\'' && at[1] && at[1] != MARK)
                buf_putc(&out, *at++);
            else if (*at == quote)
                quote = '\0';
            else if (!quote && (*at == '\'' || *at == '"'))
                quote = *at;
            buf_putc(&out, *at);
        }
    }
    free(*word);
    *word = buf_take(&out);
}

static char *split_with_marks(const char *command, struct strings *words)
{
    char *values[COUNT_OF(text_variables)];
    for (size_t i = 0; i < COUNT_OF(text_variables); i++) {
        values[i] = xstrdup(str_or(getenv(text_variables[i]), ""));
        setenv(text_variables[i], (char[]){MARK, (char)('0' + i), '\0'}, 1);
    }
    char *error = words_split(command, "--exec", words);
    for (size_t i = 0; i < COUNT_OF(text_variables); i++) {
        setenv(text_variables[i], values[i], 1);
        free(values[i]);
    }
    return error;
}

/* Counts in SCRIPTS those that it could rewrite. */
static bool rewrite_script(void *scripts, char **script)
{
    if (!takes_variables(*script))
        return false;
    fill_in(script, true);
    ++*(size_t *)scripts;
    return true;
}

char *watch_exec_split(const char *command, struct strings *argv)
{
    struct strings words = {0};
    size_t scripts = 0;
    char *error = split_with_marks(command, &words);
    if (!error && words.len && !command_protect(&words, rewrite_script, &scripts))
        error = xstrdup(
            _("--exec would let a job's name or message run as code. Pass it to a script as an argument, "
              "or read the variable inside the code, as in sh -c 'echo \"$SJTOP_MESSAGE\"'."));
    if (!error && !scripts)
        error = words_split(command, "--exec", argv);
    for (size_t i = 0; !error && scripts && i < words.len; i++) {
        fill_in(&words.at[i], false);
        strings_add(argv, words.at[i]);
    }
    strings_free(&words);
    return error;
}
