/* What a script's commands request of the allocation, which advice must not take away. */
#ifndef SJTOP_SCRIPT_SUBMISSION_COMMANDS_H
#define SJTOP_SCRIPT_SUBMISSION_COMMANDS_H

#include "script/submission.h"

/* Looks inside quotes and here-documents too, since a launcher may stand there. */
void submission_scan_commands(struct submission *submission, const char *body);
/* After the last scan: counts that could not be read become those that the job asked for. */
void submission_set_counts(struct submission *submission, int32_t nodes, int32_t tasks);

#endif
