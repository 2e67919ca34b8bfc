/* When the user last looked at a cluster's jobs, which is kept in the state directory. */
#ifndef SJTOP_MONITOR_LAST_LOOK_H
#define SJTOP_MONITOR_LAST_LOOK_H

#include "monitor/monitor.h"

/* Right after the monitor is made. It then keeps what has ended since, for two weeks at most. */
void last_look_load(struct monitor *monitor);
/* Stores the time of the last key, through a child. */
void last_look_save(const struct monitor *monitor);

struct news {
    int64_t since; /* the last look, or 0 */
    int64_t done, failed;
};

/* Of the jobs that have ended since. */
struct news last_look_news(const struct monitors *monitors);

#endif
