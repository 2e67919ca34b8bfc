/* The use of each of the job's cores, counting the job's own work alone. It owns its lists. */
#ifndef SJTOP_PROBE_CORES_H
#define SJTOP_PROBE_CORES_H

#include "probe/tasks.h"

enum { TIME_USER, TIME_SYSTEM, TIME_IOWAIT, TIME_KINDS };

struct core {
    int id; /* first, for sorting and searching */
    int physical;
    int64_t totals[TIME_KINDS]; /* ticks, from /proc/stat */
    double used[TIME_KINDS];    /* the share of the last span */
};

struct cores {
    VEC(struct core) list; /* by id */
    bool pinned;
};

/* CPUS is how many the job has here, which matters where no cgroup says which. */
void cores_open(struct cores *cores, const struct cgroup *cgroup, int64_t cpus);
/* Sets the sample's cores and CPU figures. SPAN is the ticks since the last call. */
void cores_update(struct cores *cores, const struct tasks *tasks, double span, struct sample *sample);
void cores_free(struct cores *cores);

#endif
