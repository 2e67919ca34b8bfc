/* Folds the events of the jobs of one piece of work into one beginning and one end. Pure: no I/O and no
 * clock. A zeroed one knows no work; it owns all that it holds. */
#ifndef SJTOP_MONITOR_WORK_EVENTS_H
#define SJTOP_MONITOR_WORK_EVENTS_H

#include "monitor/events.h"
#include "util/map.h"

struct work_events {
    bool jobs_were_named; /* so no more will come, and one that is alone keeps its own events */
    struct map by_job, by_work;
    VEC(struct work_piece *) pieces;
    VEC(struct piece_job *) jobs;
};

/* One look at all the JOBS that are watched. EVENTS says which of their ends are still to come. */
void work_events_see(struct work_events *work, const struct jobs *jobs, const struct events *events);
/* Returns whether it took EVENT, which is then not to be told. */
bool work_events_fold(struct work_events *work, struct event *event, int64_t now);
/* Moves the end of a piece of work into EVENT, if one is due as of the last look. */
bool work_events_take(struct work_events *work, int64_t now, struct event *event);
bool work_events_are_over(const struct work_events *work);
void work_events_free(struct work_events *work);

#endif
