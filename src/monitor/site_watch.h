/* The dashboard's one site, kept across views, and the feeds that keep its parts fresh while a view is open.
 * A watch lives in its view, zeroed at first, and must be stopped before the view goes away. */
#ifndef SJTOP_MONITOR_SITE_WATCH_H
#define SJTOP_MONITOR_SITE_WATCH_H

#include "model/site.h"
#include "monitor/monitor.h"

struct site_watch {
    struct site_feed {
        struct feed feed; /* its error says why the part is missing or old */
        struct site_watch *watch;
        enum site_part part;
    } parts[SITE_PART_COUNT];
    struct slurm *slurm;
    char *user;
};

/* Never NULL. Any answer may replace a part, so keep no pointer into it from one draw to the next. */
const struct site *site_shared(void);
/* Grows whenever a part is replaced. */
uint64_t site_shared_revision(void);
/* When PART last arrived, in epoch seconds; 0 if it never has. */
int64_t site_shared_at(enum site_part part);

/* PARTS is a sum of SITE_BITs; one that is still fresh costs nothing. USER, whose limits are wanted, may be
 * NULL for the caller. With saved data nothing is asked. Call it again to add parts. */
void site_watch_start(struct site_watch *watch, struct monitor *monitor, unsigned parts, const char *user);
/* Asks for PART again as soon as the budget allows, if it is watched. */
void site_watch_refresh(struct site_watch *watch, enum site_part part);
/* Whether each watched part has arrived, or failed. */
bool site_watch_settled(const struct site_watch *watch);
void site_watch_stop(struct site_watch *watch);

#endif
