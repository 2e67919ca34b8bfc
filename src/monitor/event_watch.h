/* Listens to a monitor and finds the events in what it sees: for `sjtop watch`, and for the dashboard's bell.
 */
#ifndef SJTOP_MONITOR_EVENT_WATCH_H
#define SJTOP_MONITOR_EVENT_WATCH_H

#include "monitor/events.h"
#include "monitor/monitor.h"

struct event_watch;

/* It becomes MONITOR's listener. It watches the jobs in scope, or with IDS, which must outlive it, only
 * those; then it holds their entries until the monitor is freed. It wakes the loop every second. */
struct event_watch *event_watch_new(struct monitor *monitor, const struct strings *ids);
/* Before the monitor is freed. Takes NULL. */
void event_watch_free(struct event_watch *event_watch);
/* The next event, for the caller to free. It never blocks. */
bool event_watch_next(struct event_watch *event_watch, struct event *event);
/* Whether there were events, which it drops. False for NULL. */
bool event_watch_rings(struct event_watch *event_watch);
bool event_watch_is_over(const struct event_watch *event_watch);

#endif
