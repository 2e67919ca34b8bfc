/* Listens to a monitor and finds the events in what it sees: for `sjtop watch`, and for the dashboard's bell.
 */
#ifndef SJTOP_MONITOR_EVENT_WATCH_H
#define SJTOP_MONITOR_EVENT_WATCH_H

#include "monitor/events.h"
#include "monitor/monitor.h"

/* The job that `sjtop record --mail` leaves behind, which is no news itself. */
#define MAIL_JOB_NAME "sjtop-mail"

struct lookout;

/* It becomes MONITOR's listener. It watches the jobs in scope, or with IDS, which must outlive it, only
 * those; then it holds their entries until the monitor is freed. It wakes the loop every second. */
struct lookout *lookout_new(struct monitor *monitor, const struct strings *ids);
/* Before the monitor is freed. Takes NULL. */
void lookout_free(struct lookout *lookout);
/* The next event, for the caller to free. It never blocks. */
bool lookout_next(struct lookout *lookout, struct event *event);
/* Whether there were events, which it drops. False for NULL. */
bool lookout_rings(struct lookout *lookout);
bool lookout_is_over(const struct lookout *lookout);

#endif
