/* The command of `sjtop watch --exec`, split so that a job's text never becomes code. Variables are
 * expanded before the command starts, which would paste a job's name into the script of sh -c. */
#ifndef SJTOP_CLI_WATCH_EXEC_H
#define SJTOP_CLI_WATCH_EXEC_H

#include "util/vec.h"

/* As words_split, with the event's variables in the environment. In a shell's script, a job's text stays a
 * variable for that shell to read; where that cannot be done, the command is refused. */
char *watch_exec_split(const char *command, struct strings *argv);

#endif
