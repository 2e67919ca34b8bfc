/* Work that a script starts with & and does not wait for. Slurm kills it when the script ends. */
#ifndef SJTOP_SCRIPT_BACKGROUND_H
#define SJTOP_SCRIPT_BACKGROUND_H

#include "script/shell_lines.h"

/* The first background command after which nothing keeps the script alive, or NULL. A monitor that runs
 * beside foreground work is none. */
const struct shell_command *background_unwaited(const struct shell_commands *commands);

#endif
