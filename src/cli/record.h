/* The parts of `sjtop record`. */
#ifndef SJTOP_CLI_RECORD_H
#define SJTOP_CLI_RECORD_H

#include "cli/command.h"

/* For main, before anything can go wrong. True when this is `sjtop record` in a batch script: stderr is then
 * shut, and the exit status must be 0, since not even a mistyped option may end a job under `set -e`. */
bool record_hush(char *const *argv);

/* Records the job that this process is in. */
int record_own_job(const struct invocation *call);
/* Records a job from outside, once it runs. */
int record_named_job(const struct invocation *call, const char *argument);

/* Unless --foreground was given, goes on in a process that no shell waits for and no hang-up reaches, and
 * returns false in the one that should now exit. */
bool record_detach(const struct invocation *call);
/* Submits a small job that mails the report once JOB has ended, or all of its array if WHOLE_ARRAY. Returns
 * NULL, or a sentence to be freed. */
char *record_order_mail(const struct invocation *call, const struct job *job, bool whole_array);

#endif
