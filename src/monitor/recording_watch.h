/* Keeps the summary of a held entry's recording loaded, through a child, for its graphs. */
#ifndef SJTOP_MONITOR_RECORDING_WATCH_H
#define SJTOP_MONITOR_RECORDING_WATCH_H

#include "monitor/monitor.h"
#include "source/recording/recording_summary.h"

struct recording_watch;

/* ENTRY must stay held until recording_watch_close, which takes NULL. */
struct recording_watch *recording_watch_open(struct monitor *monitor, struct entry *entry);
/* NULL until it is loaded, and for a job without a recording. It lasts until the loop next runs. Takes NULL.
 */
const struct recording_summary *recording_watch_summary(const struct recording_watch *recording);
void recording_watch_close(struct recording_watch *recording);

#endif
