/* Asks a filesystem for the caller's quotas. Any call here may hang, so only a child makes them. */
#ifndef SJTOP_SOURCE_STORAGE_QUOTA_ASK_H
#define SJTOP_SOURCE_STORAGE_QUOTA_ASK_H

#include "model/storage.h"

struct quota_asker {
    const char *site_command; /* [storage] command, or NULL */
    const char *mount_table;  /* the file that lists the mounts */
    /* Directories on one filesystem ask the same questions, so what each command printed is kept. */
    struct strings commands, outputs;
};

/* Fills in DIRECTORY, which has its path and no quotas. */
void quota_ask(struct quota_asker *asker, struct storage_directory *directory);
void quota_asker_clear(struct quota_asker *asker);

#endif
