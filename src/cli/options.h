/* Reads the command line, and explains it. */
#ifndef SJTOP_CLI_OPTIONS_H
#define SJTOP_CLI_OPTIONS_H

#include "cli/command.h"

/* Fills in CALL's command, arguments and options. Returns EXIT_DONE, or EXIT_USAGE after saying why. */
int options_parse(struct invocation *call, int argc, char *const *argv);
void options_help(const struct command *command, struct page *page);
/* What the man page shares with the help. The first ends with NULL, and the second with a zeroed option. */
extern const struct command *const all_commands[];
extern const struct option_spec common_options[];
const char *options_purpose(void);
const char *options_notes(void);
/* "sjtop why JOB" and "-u, --user USER". The caller frees them. */
char *options_usage_of(const struct command *command);
char *options_spell(const struct option_spec *option);

#endif
