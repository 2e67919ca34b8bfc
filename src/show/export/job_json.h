/* A job as one item of the "jobs" array that `list` and `report` share. */
#ifndef SJTOP_SHOW_EXPORT_JOB_JSON_H
#define SJTOP_SHOW_EXPORT_JOB_JSON_H

#include "analysis/verdict.h"
#include "show/export/json.h"

/* Into an object that the caller has opened. */
void job_json_keys(struct json *json, const struct verdict *verdict);

/* The keys "progress" and "metrics". Both of the last two may be NULL. */
void log_json_progress(struct json *json, const struct job_progress *progress, const struct metrics *metrics);
void job_json_progress(struct json *json, const struct job *job);

#endif
