/* A finished usage report as JSON, CSV, an HTML page and a mail. */
#ifndef SJTOP_SHOW_EXPORT_USAGE_EXPORT_H
#define SJTOP_SHOW_EXPORT_USAGE_EXPORT_H

#include <stdio.h>

#include "analysis/usage_report.h"
#include "judge/usage/job_cost.h"
#include "show/export/json.h"

void usage_json(FILE *out, const struct usage_report *report);
/* A row for each member, or for each week of each. */
void usage_csv(FILE *out, const struct usage_report *report, bool by_week);
void usage_html(FILE *out, const struct usage_report *report);
/* Returns NULL or a sentence to be freed, as mail_send. */
char *usage_mail(const struct usage_report *report, const char *to);

/* The key "cost", for `check` and `resubmit`. */
void job_cost_json(struct json *json, const struct job_cost *cost, const struct config *config);

#endif
