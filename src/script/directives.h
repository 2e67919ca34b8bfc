/* A job's options, read as sbatch reads them: from the #SBATCH lines up to a script's first command, or from
 * the command line. Pure. The results own their strings. */
#ifndef SJTOP_SCRIPT_DIRECTIVES_H
#define SJTOP_SCRIPT_DIRECTIVES_H

#include "script/sbatch_options.h"
#include "util/vec.h"

enum directive_fault {
    FAULT_NONE,
    FAULT_UNKNOWN,     /* no such option */
    FAULT_STRAY,       /* a word that is no option and no value */
    FAULT_NO_VALUE,    /* or sbatch would take the next line's option for its value */
    FAULT_EXTRA_VALUE, /* given to a flag */
    FAULT_OPEN_QUOTE,
};

struct directive {
    const struct sbatch_option *option; /* NULL if it is unknown, or a stray word */
    enum directive_fault fault;
    char *word;  /* the option as written, with a value that is joined on */
    char *value; /* without its quotes; NULL if there is none */
    int line;
    int component; /* of a heterogeneous job; 0 otherwise */
    /* Byte offsets in the script. */
    size_t start, end; /* of the option with its value */
    size_t last_word;  /* where the value starts if it is a word of its own, else START */
};

struct directives {
    VEC_OF(struct directive);
    int components;
    int command_line;  /* the line of the first command, where sbatch stops reading; 0 if there is none */
    size_t body_start; /* the offset of that line, or the script's length */
};

/* VERSION is Slurm's, as 2205, or UNKNOWN. A byte order mark and CRs are passed over. */
void directives_read(struct directives *list, const char *script, int version);
/* The one that counts, the last, for an option's long name in the first component. NULL if there is none. */
const struct directive *directives_find(const struct directives *list, const char *name);
const char *directives_value(const struct directives *list, const char *name);
/* Appends shares of LATER's options to ALL, where they override those before them. Free ALL with VEC_FREE. */
void directives_lay_over(struct directives *all, const struct directives *later);
void directives_free(struct directives *list);

/* The command line that accounting keeps, which has lost its quotes: an argument that held a space reads as
 * two. */
struct submit_line {
    struct directives options;
    char *script; /* as it was typed; NULL with --wrap, or for a script on stdin */
    struct strings arguments;
    char *wrapped; /* all that follows --wrap, or NULL */
    /* False where the options may go on: after one that is unknown, after free text that may have held a
     * space, or among the words of --wrap. The script may then be one of the arguments. */
    bool certain;
};

/* TEXT may be NULL, which gives an empty line that is not certain. */
void submit_line_read(struct submit_line *line, const char *text);
/* The same from sbatch's exact ARGV. An option's START and END count its words, and one that is unknown takes
 * no word after it. */
void submit_line_of_words(struct submit_line *line, const struct strings *argv);
/* The script that sbatch makes of --wrap, or NULL without it. */
char *submit_line_wrap_script(const struct submit_line *line);
void submit_line_free(struct submit_line *line);

#endif
