/* Tells the options of srun, mpirun and the like from those of the program that they start, which may have a
 * -n or --mem of its own. */
#ifndef SJTOP_SCRIPT_LAUNCHER_H
#define SJTOP_SCRIPT_LAUNCHER_H

#include "script/shell_lines.h"

struct launcher_option {
    char name[32];     /* with its dashes */
    const char *value; /* NULL for a flag */
    bool certain;      /* false after a word that may have been the program, such as $OPTIONS */
};

/* It points into the command's words. Free it with VEC_FREE. */
struct launch {
    VEC_OF(struct launcher_option);
    const char *launcher; /* its name, or NULL */
    const char *program;  /* NULL if there is no launcher, or it is not certain */
};

struct launch launch_of(const struct shell_command *command);
/* Whether TEXT has srun, mpirun or the like as a word. */
bool launcher_named_in(const char *text);

#endif
