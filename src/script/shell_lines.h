/* The commands of a shell script, cut into words well enough to see what it starts. Nothing is expanded or
 * run. The result owns its strings. */
#ifndef SJTOP_SCRIPT_SHELL_LINES_H
#define SJTOP_SCRIPT_SHELL_LINES_H

#include "util/vec.h"

#include <stdbool.h>

struct shell_command {
    struct strings words;      /* without their quotes, and with $(...) as written; never empty */
    struct strings redirected; /* what follows each <, >, 2> and the like, which is not among the words */
    struct strings inner;      /* what may be commands in turn: quoted text, and the inside of $(...) */
    char *here_document;       /* or NULL */
    const char *reads, *overwrites; /* among those redirected: after <, and after > or 1>; or NULL */
    bool conditional;               /* in a condition, loop, group or function, or after && or || */
    bool names_function;            /* it begins a function's definition */
    bool cut_short;                 /* a space follows the backslash that was to continue its line */
    int line;                       /* of its first word */
    bool in_background;             /* an & ends it, or the pipeline, list, group or loop that holds it */
};

struct shell_commands {
    VEC_OF(struct shell_command);
};

/* TEXT begins at line FIRST_LINE. */
void shell_read(struct shell_commands *commands, const char *text, int first_line);
void shell_free(struct shell_commands *commands);
/* The word at *TEXT without its quotes, to be freed. Moves *TEXT past it. */
char *shell_word(const char **text);
/* The word that names what COMMAND runs, past assignments, keywords, "time" and the like; else its last. */
char *const *shell_program(const struct shell_command *command);

#endif
