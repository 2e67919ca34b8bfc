/* Counts once the pages that the job's processes share, where no cgroup does. The kernel walks a process's
 * whole memory to tell, so the readings take turns within a budget of time. */
#ifndef SJTOP_PROBE_SHARED_PAGES_H
#define SJTOP_PROBE_SHARED_PAGES_H

#include "model/sample.h"
#include "probe/tasks.h"

struct shared_pages {
    double spent_ms; /* and not yet earned back */
    size_t next, members;
    int64_t changed_at; /* the update in which the number of processes last changed */
};

/* Takes the repeats out of the sample's mem_used_bytes, which must be the sum of resident sets. */
void shared_pages_update(struct shared_pages *pages, struct tasks *tasks, int64_t page_bytes,
                         struct sample *sample);

#endif
