/* The feeds that keep parts of a cluster's site fresh while a view is open.
 * A watch lives in its view, zeroed at first, and must be stopped before the view goes away. */
#ifndef SJTOP_SOURCE_SITE_WATCH_H
#define SJTOP_SOURCE_SITE_WATCH_H

#include "model/site.h"
#include "source/source.h"
#include "util/loop.h"

struct site_watch {
    struct site_feed {
        struct feed feed; /* its error says why the part is missing or old */
        struct site_watch *watch;
        enum site_part part;
        bool forced; /* it is asked for although it is fresh */
    } parts[SITE_PART_COUNT];
    struct slurm *slurm;
    char *user;
    bool once; /* set it first: each part is asked for until it has come, and not for long at a time */
};

/* PARTS is a sum of SITE_BITs; one that is still fresh costs nothing. USER, whose limits are wanted, may be
 * NULL for the caller. With saved data nothing is asked. Call it again to add parts. */
void site_watch_start(struct site_watch *watch, const struct source *source, unsigned parts,
                      const char *user);
/* Asks for PART again as soon as the budget allows, if it is watched. */
void site_watch_refresh(struct site_watch *watch, enum site_part part);
/* Whether each watched part has arrived, or failed. */
bool site_watch_is_done(const struct site_watch *watch);
/* Why a watched part is missing, or NULL. */
const char *site_watch_error(const struct site_watch *watch);
void site_watch_stop(struct site_watch *watch);

#endif
