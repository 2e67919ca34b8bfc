/* Keeps the story of a held entry loaded, through a child, and its job's findings in step with it. */
#ifndef SJTOP_MONITOR_RECORDING_WATCH_H
#define SJTOP_MONITOR_RECORDING_WATCH_H

#include "monitor/monitor.h"
#include "source/recording/recording_summary.h"

struct chronicle;

/* ENTRY must stay held until chronicle_close, which takes NULL. */
struct chronicle *chronicle_open(struct monitor *monitor, struct entry *entry);
/* NULL until it is loaded, and for a job without a recording. It lasts until the loop next runs. Call
 * it before judging the job: it restores what a live probe has since written over. */
const struct story *chronicle_story(struct chronicle *chronicle);
void chronicle_close(struct chronicle *chronicle);

#endif
