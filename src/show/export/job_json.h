/* A job as one item of the "jobs" array that `list` and `report` share. */
#ifndef SJTOP_SHOW_EXPORT_JOB_JSON_H
#define SJTOP_SHOW_EXPORT_JOB_JSON_H

#include "judge/findings/assess.h"
#include "show/export/json.h"

/* Writes the keys into an object that the caller has opened, and may add to. ADVICE, sbatch options, may be
 * NULL. */
void job_json_keys(struct json *json, const struct job *job, const struct assessment *assessment,
                   const struct strings *advice);

#endif
