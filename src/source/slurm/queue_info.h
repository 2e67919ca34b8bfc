/* The queries that fill a standing, part by part: id, sacctmgr, the whole queue, sprio, sshare and sacct. */
#ifndef SJTOP_SOURCE_SLURM_QUEUE_INFO_H
#define SJTOP_SOURCE_SLURM_QUEUE_INFO_H

#include "model/queue_info.h"
#include "source/slurm/query.h"

struct standing_subject {
    const char *user;
    const char *cluster;   /* its name in accounting; NULL for any */
    const struct job *job; /* may be NULL for the groups and the grants */
};

/* Lives in its owner, who fills in the first four, keeps it while a query is out, and clears it at the end.
 */
struct standing_request {
    struct standing *standing;
    enum standing_part part;
    query_done *on_done;
    void *context;

    struct standing fresh;
    char user[128];
    uint32_t raw_id;
};

/* On success, just before on_done, replaces that part of the standing. Returns NULL, and never calls back, if
 * there is nothing to ask. */
struct query *standing_ask(struct slurm *slurm, struct standing_request *request,
                           const struct standing_subject *subject);
void standing_request_clear(struct standing_request *request);
/* The controller RPCs that one such query costs. */
int standing_cost(const struct slurm *slurm, enum standing_part part);
/* For text commands: asks for PARTS, a sum of 1 << part, all at once, and waits. A part that fails stays
 * unknown. */
void standing_load(struct slurm *slurm, struct standing *standing, unsigned parts,
                   const struct standing_subject *subject);

#endif
