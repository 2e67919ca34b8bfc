/* The quotas that bear on a script, or on the user's work as a whole. */
#ifndef SJTOP_ANALYSIS_STORAGE_CHECK_H
#define SJTOP_ANALYSIS_STORAGE_CHECK_H

#include "model/finding.h"
#include "source/source.h"

/* Asks about the directories that SCRIPT, submitted from here, would run in and write its logs to. With
 * FINDINGS, also adds storage-full if one is known to be full; they stay in the order of their lines. */
void storage_check_script(const struct source *source, const char *script, struct findings *findings);
/* Adds storage-full for each quota that is known to be used up. */
void storage_check_all(const struct source *source, struct findings *findings);

#endif
