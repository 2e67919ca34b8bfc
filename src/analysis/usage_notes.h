/* Says what a usage report lacks, and why. */
#ifndef SJTOP_ANALYSIS_USAGE_NOTES_H
#define SJTOP_ANALYSIS_USAGE_NOTES_H

#include "analysis/usage_report.h"

/* Once its balances are listed, while its site is still watched. */
void usage_notes_on_budgets(struct usage_report *report);
/* Once all has arrived. */
void usage_notes_on_jobs(struct usage_report *report);

#endif
