/* Tells whether another job does the same work as a command: the same script, arguments and exported values
 * in the same directory, whatever it asks of the cluster. Pure. */
#ifndef SJTOP_JUDGE_RESUBMIT_COPIES_H
#define SJTOP_JUDGE_RESUBMIT_COPIES_H

#include "model/job.h"
#include "script/directives.h"

/* Whether OTHER is worth fetching the submit line of. OLD has its detail. */
bool copy_may_be(const struct job *old, const struct job *other);
/* LINE was given for OLD, or is to be; its script is at SCRIPT_PATH. Where LINE is NULL, or accounting
 * does not have OTHER's, the same name is enough. */
bool copy_is(const struct job *old, const struct submit_line *line, const char *script_path,
             const struct job *other);

#endif
