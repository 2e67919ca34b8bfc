#include "util/command_guard.h"

#include "util/alloc.h"
#include "util/str.h"

#include <stdlib.h>
#include <string.h>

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
    return word && strchr(word, COMMAND_MARK);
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

bool command_reads_code(const char *program)
{
    return is_one_of(INTERPRETERS " " EVALUATORS, program);
}

bool command_has_marked_program(char *const *words)
{
    return is_marked(*program_of(words));
}

bool command_protect(struct strings *words, script_rewriter *rewrite, void *context)
{
    char *const *program = program_of(words->at);
    bool safe = !command_has_marked_program(words->at);
    bool evaluates = false;
    VEC_EACH (word, words) {
        /* Elsewhere a name may be just a word, unless options follow as in xterm -e sh -c. */
        bool runs = word == program || (word[1] && *word[1] == '-') || is_one_of("ssh", *word);
        char **code = runs && is_one_of(INTERPRETERS, *word) ? marked_code(word) : NULL;
        if (code)
            safe &= rewrite && !evaluates && is_one_of(SHELLS, *word) && *code[-1] == '-' &&
                    strchr(code[-1], 'c') && rewrite(context, code);
        /* flock -c and sbatch --wrap take a shell's command line too. */
        evaluates |= (runs && is_one_of(EVALUATORS, *word)) || str_starts(*word, "--wrap") ||
                     (is_one_of("flock", words->at[0]) && str_listed("-c --command", *word));
        safe &= !(evaluates && is_marked(*word));
    }
    return safe;
}
