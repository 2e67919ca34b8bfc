/* Why a job failed: its log, its record and its script, joined into one cause. Pure. */
#ifndef SJTOP_JUDGE_FAILURE_FAILURE_H
#define SJTOP_JUDGE_FAILURE_FAILURE_H

#include "judge/findings/efficiency.h"
#include "model/cause.h"
#include "model/log_excerpt.h"
#include "util/config.h"

/* All but CONFIG may be NULL. The caller frees the cause, which is NULL without evidence. A job that
 * completed or still runs has one only if its log ends in a fatal error, which sets ends_log, or if one of
 * its steps failed. */
struct cause *failure_cause(const struct job *job, const struct efficiency *figures, const char *script,
                            const struct log_excerpt *excerpt, const struct config *config);
/* The same. It also sets *SETUP to the failure of a module or an environment that the job went on after, or
 * to NULL. The caller frees that too. */
struct cause *failure_cause_and_setup(const struct job *job, const struct efficiency *figures,
                                      const char *script, const struct log_excerpt *excerpt,
                                      const struct config *config, struct cause **setup);
/* A sentence on why there is no cause, which the caller frees. Either may be NULL. */
char *failure_no_cause(const struct job *job, const struct log_excerpt *excerpt);
/* Whether FILE was read and holds JOB's output: it is not older, and no later job has written over it. */
bool failure_log_is_of(const struct job *job, const struct excerpt_file *file);

#endif
