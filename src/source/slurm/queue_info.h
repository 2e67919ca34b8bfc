/* The queries that fill a queue info, part by part: id, sacctmgr, the whole queue, sprio, sshare and sacct.
 */
#ifndef SJTOP_SOURCE_SLURM_QUEUE_INFO_H
#define SJTOP_SOURCE_SLURM_QUEUE_INFO_H

#include "model/queue_info.h"
#include "source/slurm/query.h"

struct queue_info_subject {
    const char *user;
    const char *cluster;   /* its name in accounting; NULL for any */
    const struct job *job; /* may be NULL for the groups and the grants */
};

/* Lives in its owner, who fills in the first four, keeps it while a query is out, and clears it at the end.
 */
struct queue_info_request {
    struct queue_info *queue_info;
    enum queue_info_part part;
    query_done *on_done;
    void *context;

    struct queue_info fresh;
    char user[128];
    uint32_t raw_id;
};

/* On success, just before on_done, replaces that part of the queue info. Returns NULL, and never calls back,
 * if there is nothing to ask. */
struct query *queue_info_ask(struct slurm *slurm, struct queue_info_request *request,
                             const struct queue_info_subject *subject);
void queue_info_request_clear(struct queue_info_request *request);
/* The controller RPCs that one such query costs. */
int queue_info_cost(const struct slurm *slurm, enum queue_info_part part);
/* For text commands: asks for PARTS, a sum of 1 << part, all at once, and waits. A part that fails stays
 * unknown. */
void queue_info_load(struct slurm *slurm, struct queue_info *queue_info, unsigned parts,
                     const struct queue_info_subject *subject);

#endif
