#include "cli/watch_exec.h"

#include <stdlib.h>
#include <string.h>

#include "script/shell_lines.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/words.h"

/* Stands for a job's text while the command is split. The digit after it says for which variable. */
#define MARK '\x01'

#define SHELLS "sh bash dash ash ksh mksh zsh"
/* Their first argument is a program, or names one. */
#define INTERPRETERS \
    SHELLS " csh tcsh fish python pypy ipython perl ruby node nodejs php lua tclsh expect R Rscript julia " \
           "octave matlab awk gawk mawk sed"
/* They hand any of their arguments to a shell or another interpreter. */
#define EVALUATORS \
    "ssh rsh mosh pdsh clush su sg runuser watch script parallel tmux screen eval trap let source sqlite " \
    "psql mysql"
/* They run the first of their words that is no option, number or assignment. */
#define WRAPPERS "env nice ionice nohup setsid timeout stdbuf time command exec sudo xargs srun busybox"

static const char *const text_variables[] = {"SJTOP_JOB_NAME", "SJTOP_MESSAGE", "SJTOP_DETAILS"};

/* Whether WORD is one of PROGRAMS, with any directory and version. */
static bool is_one_of(const char *programs, const char *word)
{
    const char *base = str_base_name(word);
    size_t len = strlen(base);
    while (len && strchr("0123456789.", base[len - 1]))
        len--;
    char *name = xstrndup(base, len);
    bool listed = len && str_listed(programs, name);
    free(name);
    return listed;
}

static bool is_marked(const char *word)
{
    return word && strchr(word, MARK);
}

/* The word that names what runs, past wrappers and their options; or the NULL that ends WORDS. */
static char *const *program_of(char *const *words)
{
    for (bool wrapped = false; *words; words++) {
        bool is_setting = (*words)[strcspn(*words, "=\x01")] == '=';
        bool is_wrapper = is_one_of(WRAPPERS, *words);
        bool is_option = wrapped && strchr("-0123456789", **words) && !is_marked(*words);
        if (!is_setting && !is_wrapper && !is_option)
            break;
        wrapped |= is_wrapper;
    }
    return words;
}

/* The marked word that the interpreter at WORDS would read as code, or NULL. */
static char **marked_code(char **words)
{
    for (char **word = words + 1; *word; word++) {
        if (word[1] && str_listed("-o +o -O -W -X -F -v -I", *word)) {
            word++; /* its value */
        } else if (is_marked(*word)) {
            return word;
        } else if (**word != '-' && !str_listed("-e -E --eval", str_or(word[1], "none"))) {
            break;
        }
    }
    return NULL;
}

/* Whether a shell would do no more with variables, in place of SCRIPT's marks, than pass them on. */
static bool takes_variables(const char *script)
{
    struct strings words = {0};
    strings_split(&words, script, " \t\n;&|()<>`'\"");
    bool safe = !strstr(script, "((") && !strstr(script, "[[") && !strstr(script, "$[") &&
                !strstr(script, "<<") && !strstr(script, "$(") && !strchr(script, '`');
    VEC_EACH (word, &words)
        safe &= !is_one_of(INTERPRETERS " " EVALUATORS, *word) && !str_starts(*word, "--wrap");
    strings_free(&words);
    struct shell_commands commands = {0};
    shell_read(&commands, script, 1);
    VEC_EACH (command, &commands)
        safe &= !is_marked(*program_of(shell_program(command)));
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

/* Rewrites the scripts of shells, and counts them. False if a job's text would still be code. */
static bool protect(struct strings *words, size_t *scripts)
{
    char *const *program = program_of(words->at);
    bool safe = !is_marked(*program);
    bool evaluates = false;
    VEC_EACH (word, words) {
        /* Elsewhere a name may be just a word, unless options follow as in xterm -e sh -c. */
        bool runs = word == program || (word[1] && *word[1] == '-') || is_one_of("ssh", *word);
        char **code = runs && is_one_of(INTERPRETERS, *word) ? marked_code(word) : NULL;
        if (code && !evaluates && is_one_of(SHELLS, *word) && *code[-1] == '-' && strchr(code[-1], 'c') &&
            takes_variables(*code)) {
            fill_in(code, true);
            ++*scripts;
        } else if (code) {
            safe = false;
        }
        /* flock -c and sbatch --wrap take a shell's command line too. */
        evaluates |= (runs && is_one_of(EVALUATORS, *word)) || str_starts(*word, "--wrap") ||
                     (is_one_of("flock", words->at[0]) && str_listed("-c --command", *word));
        safe &= !(evaluates && is_marked(*word));
    }
    return safe;
}

char *watch_exec_split(const char *command, struct strings *argv)
{
    struct strings words = {0};
    size_t scripts = 0;
    char *error = split_with_marks(command, &words);
    if (!error && words.len && !protect(&words, &scripts))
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
