/* A standing, and the feeds that keep its parts fresh while a view is open. It lives in its view, zeroed at
 * first, and must be stopped before the view goes away. */
#ifndef SJTOP_MONITOR_QUEUE_WATCH_H
#define SJTOP_MONITOR_QUEUE_WATCH_H

#include "monitor/monitor.h"
#include "source/slurm/queue_info.h"

struct inquiry {
    struct standing standing;
    uint64_t revision; /* grows whenever a part is replaced */
    struct inquiry_feed {
        struct feed feed;
        struct standing_request request;
        struct inquiry *inquiry;
    } parts[STANDING_PART_COUNT];
    struct slurm *slurm;
    const struct job *job;
};

/* Starts those of PARTS, a sum of 1 << part, that are not running yet. JOB must outlive the inquiry; it may
 * be NULL if only the queue is wanted. */
void inquiry_start(struct inquiry *inquiry, struct monitor *monitor, unsigned parts, const struct job *job);
/* Asks for PART again as soon as the budget allows, if it was started. */
void inquiry_refresh(struct inquiry *inquiry, enum standing_part part);
void inquiry_stop(struct inquiry *inquiry);

#endif
