/* A queue info, and the feeds that keep its parts fresh while a view is open. It lives in its view, zeroed at
 * first, and must be stopped before the view goes away. */
#ifndef SJTOP_MONITOR_QUEUE_WATCH_H
#define SJTOP_MONITOR_QUEUE_WATCH_H

#include "monitor/monitor.h"
#include "source/slurm/queue_info.h"

struct queue_watch {
    struct queue_info queue_info;
    uint64_t revision; /* grows whenever a part is replaced */
    struct queue_watch_feed {
        struct feed feed;
        struct queue_info_request request;
        struct queue_watch *queue_watch;
    } parts[QUEUE_INFO_PART_COUNT];
    struct slurm *slurm;
    const struct job *job;
};

/* Starts those of PARTS, a sum of 1 << part, that are not running yet. JOB must outlive the queue watch; it
 * may be NULL if only the queue is wanted. */
void queue_watch_start(struct queue_watch *queue_watch, struct monitor *monitor, unsigned parts,
                       const struct job *job);
/* Asks for PART again as soon as the budget allows, if it was started. */
void queue_watch_refresh(struct queue_watch *queue_watch, enum queue_info_part part);
void queue_watch_stop(struct queue_watch *queue_watch);

#endif
