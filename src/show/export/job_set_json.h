/* The parts of `sjtop report --json` that are about many jobs, and the reasons behind advice. Each writes
 * keys into an object that the caller has opened. */
#ifndef SJTOP_SHOW_EXPORT_JOB_SET_JSON_H
#define SJTOP_SHOW_EXPORT_JOB_SET_JSON_H

#include "show/export/json.h"
#include "show/pages/array_page.h"

/* "totals" and "names". */
void job_set_json_keys(struct json *json, const struct job_set *set);
void array_json_keys(struct json *json, const struct array_report *report);
/* "saving" and "advice_notes". */
void sizing_json_keys(struct json *json, const struct sizing *sizing);
void strings_json(struct json *json, const char *key, const struct strings *list);

#endif
