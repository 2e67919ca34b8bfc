/* The commands of a shell script, cut into words well enough to see what it starts. Nothing is expanded or
 * run. The result owns its strings. */
#ifndef SJTOP_SCRIPT_SHELL_LINES_H
#define SJTOP_SCRIPT_SHELL_LINES_H

#include "util/vec.h"

#include <stdbool.h>

struct shell_command {
    struct strings words; /* without their quotes; never empty */
    int line;
    bool in_background;
    char *here_document; /* or NULL */
};

struct shell_commands {
    VEC_OF(struct shell_command);
};

/* TEXT begins at line FIRST_LINE. */
void shell_read(struct shell_commands *commands, const char *text, int first_line);
void shell_free(struct shell_commands *commands);
/* Whether TEXT has srun, mpirun or the like as a word. */
bool shell_names_launcher(const char *text);

#endif
