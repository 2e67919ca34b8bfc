/* Whether a job will finish: how far its log says it has come, and how fast. Pure. */
#ifndef SJTOP_JUDGE_PROGRESS_PROGRESS_H
#define SJTOP_JUDGE_PROGRESS_PROGRESS_H

#include "model/job.h"
#include "model/log_excerpt.h"
#include "model/progress.h"
#include "util/config.h"

/* HISTORY is brought up to date; it may be NULL for a single look. A job that has ended is judged as of its
 * end, so that remaining_s is the time that it lacked. HEADINGS is NULL, or has the last line
 * that began an epoch in stdout and in stderr, or NULL for each. */
struct job_progress progress_of(const struct job *job, const struct log_excerpt *excerpt, int64_t now,
                                const char *const *headings, const struct config *config,
                                struct progress_history *history);
/* If the last few lines show that the same count has risen, this brings PROGRESS up to date at a small part
 * of the cost. */
bool progress_goes_on(const struct job *job, const struct log_excerpt *excerpt, int64_t now,
                      const struct config *config, struct log_progress *progress);

#endif
