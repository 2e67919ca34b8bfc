/* The parts of `sjtop record`. */
#ifndef SJTOP_CLI_RECORD_H
#define SJTOP_CLI_RECORD_H

#include "cli/command.h"
#include <sys/types.h>

/* Set for the job that sends the mail, where a script asked for it: a chain's next link will ask for its own.
 */
#define MAIL_BY_SCRIPT_VARIABLE "SJTOP_MAIL_BY_SCRIPT"

/* For main, before anything can go wrong. True when this is `sjtop record` in a batch script: stderr is then
 * shut, and the exit status must be 0, since not even a mistyped option may end a job under `set -e`. It
 * returns in a detached process, so that the script waits for no config file in a slow home directory. */
bool record_silence_output(char *const *argv);

/* Records the job that this process is in. */
int record_own_job(const struct invocation *call);
/* Records a job from outside, once it runs. */
int record_named_job(const struct invocation *call, const char *argument);

/* Unless --foreground was given, goes on in a process that no shell waits for and no hang-up reaches, and
 * returns false in the one that should now exit. */
bool record_detach(const struct invocation *call, bool awaits_mail);
/* The process that record_detach left behind waits a little for this, with AWAITS_MAIL. */
void record_release_script(void);
/* What Slurm started and this process descends from; 0 where no slurmstepd is in sight, as in salloc's shell
 * or a container, and then the parent goes in *PARENT. The first answer is kept, for a detached process. */
pid_t record_find_script(pid_t *parent);
/* Submits a small job that mails the report once JOB has ended, or all of its array if WHOLE_ARRAY. Returns
 * NULL, or a sentence to be freed. */
char *record_order_mail(const struct invocation *call, const struct job *job, bool whole_array);

#endif
