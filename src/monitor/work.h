/* Keeps each entry's place in its work up to date. For the monitor's own files. */
#ifndef SJTOP_MONITOR_WORK_H
#define SJTOP_MONITOR_WORK_H

#include "monitor/monitor.h"

/* After entries have come, gone or got their files. */
void work_regroup(struct monitor *monitor);
/* For a job that is followed alone, fetches the rest of its work if that could change its verdict. */
void work_note_change(struct monitor *monitor, struct entry *entry);
void work_stop(struct monitor *monitor);

#endif
