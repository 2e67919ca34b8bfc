/* The queries that fill a queue info, part by part: id, sacctmgr, the whole queue, sprio, sshare and sacct.
 */
#ifndef SJTOP_SOURCE_SLURM_QUEUE_INFO_H
#define SJTOP_SOURCE_SLURM_QUEUE_INFO_H

#include "model/queue_info.h"
#include "source/slurm/query.h"

/* Lives in its owner, who fills in the first four, keeps it while a query is out, and frees FRESH at the end.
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
 * if there is nothing to ask. JOB may be NULL for the groups, the grants and the queue. */
struct query *queue_info_ask(struct slurm *slurm, struct queue_info_request *request, const char *user,
                             const struct job *job);
/* The controller RPCs that one such query costs. */
int queue_info_cost(const struct slurm *slurm, enum queue_info_part part);

#endif
