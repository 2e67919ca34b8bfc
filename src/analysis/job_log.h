/* Reads a job's log and has it judged, in the child of analysis/job_files, and brings the result back. */
#ifndef SJTOP_ANALYSIS_JOB_LOG_H
#define SJTOP_ANALYSIS_JOB_LOG_H

#include "model/job.h"
#include "model/log_excerpt.h"
#include "source/archive/archive_files.h"
#include "source/source.h"

/* JOB has its script and what was observed. The caller frees the result. */
struct log_verdict *job_log_judge(const struct source *source, const struct job *job,
                                  const struct log_excerpt *excerpt);
/* The same after reading it, which blocks. ARCHIVE, unless NULL, keeps the looks at a running job. */
struct log_verdict *job_log_read(const struct source *source, const struct job *job,
                                 struct archive_files *archive);
/* For a log whose reader did not come back. */
struct log_verdict *job_log_unread(const struct source *source, const struct job *job,
                                   enum excerpt_status why);
/* For a log that the user named, with no job. SCRIPT may be NULL. */
struct log_verdict *job_log_named(const struct log_excerpt *excerpt, const char *script,
                                  const struct config *config);
/* The findings that such a log shows by itself. */
void verdict_of_log(const struct log_verdict *log, const struct config *config, struct findings *out);
/* These take and give NULL. */
void pack_log_verdict(const struct log_verdict *log);
struct log_verdict *unpack_log_verdict(const char **from);

/* For a running notebook, adds the command for an ssh tunnel to it, and then its address there. */
void notebook_commands(const struct job *job, struct strings *out);

#endif
