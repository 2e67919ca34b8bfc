/* Reads the command line, and explains it. */
#ifndef SJTOP_CLI_OPTIONS_H
#define SJTOP_CLI_OPTIONS_H

#include "cli/command.h"

/* Fills in CALL's command, arguments and options. Returns EXIT_DONE, or EXIT_USAGE after saying why. */
int options_parse(struct invocation *call, int argc, char *const *argv);
void options_help(const struct command *command, struct page *page);

#endif
