/* Reads what `scontrol show` and `sacctmgr show qos` print about the cluster. Only administrators write the
 * values in it. */
#ifndef SJTOP_SOURCE_SLURM_SITE_TEXT_H
#define SJTOP_SOURCE_SLURM_SITE_TEXT_H

#include "model/site.h"

/* Replaces PART of SITE with what TEXT holds. Of the limits on single users, only USER's are kept. */
void site_read(struct site *site, enum site_part part, const char *text, const char *user);
/* Adds the records of `scontrol show assoc_mgr`. */
void limits_read(struct limits *limits, const char *text, const char *user);
/* Adds a line of Name|Flags|UsageFactor|LimitFactor, of which the last may be missing. */
void qos_rules_read(struct site *site, char *line);

#endif
