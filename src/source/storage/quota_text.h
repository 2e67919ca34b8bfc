/* Reads what the programs that know quotas print. Each adds the quotas that have a limit, and skips what it
 * cannot read. */
#ifndef SJTOP_SOURCE_STORAGE_QUOTA_TEXT_H
#define SJTOP_SOURCE_STORAGE_QUOTA_TEXT_H

#include "model/storage.h"

/* Adds QUOTA if it has a limit. */
void quotas_add(struct quotas *quotas, struct quota quota);

/* The first row of `lfs quota`, or of `quota --raw-grace`. KIND gives the scope and the owner. */
void quota_read_columns(const char *text, struct quota kind, int64_t now, struct quotas *quotas);
/* The rows of `mmlsquota -Y` that hold in FILESET, which is NULL if it is unknown. */
void quota_read_gpfs(const char *text, const char *fileset, struct quotas *quotas);
/* Lines of SCOPE BYTES_USED BYTES_LIMIT FILES_USED FILES_LIMIT, from a site's own command. */
void quota_read_site(const char *text, struct quotas *quotas);

#endif
