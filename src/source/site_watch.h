/* The feeds that keep parts of a cluster's site, and of a queue info, fresh while they are wanted.
 * A watch lives in its view, zeroed at first, and must be stopped before the view goes away. */
#ifndef SJTOP_SOURCE_SITE_WATCH_H
#define SJTOP_SOURCE_SITE_WATCH_H

#include "model/site.h"
#include "source/slurm/queue_info.h"
#include "source/source.h"
#include "util/loop.h"

/* The parts of the queue info are numbered after those of the site. */
enum {
    WATCH_QUEUE = SITE_PART_COUNT + QUEUE_INFO_QUEUE,
    WATCH_PART_COUNT = SITE_PART_COUNT + QUEUE_INFO_PART_COUNT
};

struct site_watch {
    struct site_feed {
        struct feed feed; /* its error says why the part is missing or old */
        struct site_watch *watch;
        unsigned part;
        struct queue_info_request request;
        bool forced; /* it is asked for although it is fresh */
    } parts[WATCH_PART_COUNT];
    struct queue_info queue_info;
    uint64_t revision; /* grows whenever a part is replaced */
    const struct job *job;
    struct slurm *slurm;
    char *user;
    bool once;        /* set it first: each part is asked for until it has come, and not for long at a time */
    bool for_command; /* or this: each is asked for at once, outside the budget, as a text command's are */
};

/* PARTS is a sum of SITE_BITs; one that is still fresh costs nothing. USER, whose limits are wanted, may be
 * NULL for the caller. With saved data nothing is asked. Call it again to add parts. */
void site_watch_start(struct site_watch *watch, const struct source *source, unsigned parts,
                      const char *user);
/* The same for PARTS of the queue info, a sum of 1 << part. They are about the user of the call above, and
 * about JOB, which may be NULL and must outlive the watch. */
void site_watch_queue(struct site_watch *watch, const struct source *source, unsigned parts,
                      const struct job *job);
/* Asks for PART again as soon as the budget allows, if it is watched. */
void site_watch_refresh(struct site_watch *watch, unsigned part);
/* Whether each watched part has arrived, or failed. */
bool site_watch_is_done(const struct site_watch *watch);
/* For text commands: serves the loop until then, and returns the error below. */
const char *site_watch_wait(const struct site_watch *watch);
/* Why a watched part of the site is missing, or NULL. */
const char *site_watch_error(const struct site_watch *watch);
void site_watch_stop(struct site_watch *watch);

#endif
