/* Reads a job's log for its metrics, on from an earlier look. All of this blocks. The caller frees what is
 * returned. */
#ifndef SJTOP_ANALYSIS_JOB_METRICS_H
#define SJTOP_ANALYSIS_JOB_METRICS_H

#include "model/job.h"
#include "model/log_excerpt.h"

/* With few points, for a verdict. JOB is NULL for a log that the user named. NULL if nothing need be kept. */
struct metrics *job_metrics(const struct job *job, const struct log_excerpt *excerpt);
/* With the points of every metric, for plots. BEFORE is NULL or an earlier result. NULL if the log gives no
 * text. */
struct metrics *job_metrics_detailed(const struct job *job, const struct metrics *before);

#endif
