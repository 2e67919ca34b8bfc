/* The job's cgroup, v1 or v2, found from the probe's own. It owns its strings. */
#ifndef SJTOP_PROBE_CGROUP_H
#define SJTOP_PROBE_CGROUP_H

#include "model/sample.h"

struct cgroup {
    char *member_mark;     /* what /proc/PID/cgroup holds for the job's processes, up to their step's name */
    char *cpuset, *memory; /* directories; NULL where the site does not use that controller */
    bool v2;
    int oom_events; /* an eventfd for v1, or -1 */
    int64_t oom_kills;
};

void cgroup_open(struct cgroup *cgroup);
void cgroup_close(struct cgroup *cgroup);
/* Whether PID is in the job, and then its step's name. Only where there is a member_mark. */
bool cgroup_holds(const struct cgroup *cgroup, int pid, char step[SAMPLE_STEP_SIZE]);
/* The CPUs that the job is confined to; none if it is not. */
size_t cgroup_cpus(const struct cgroup *cgroup, int *cpus, size_t most);
/* Sets those of the sample's memory figures that the cgroup has. */
void cgroup_memory(struct cgroup *cgroup, struct sample *sample);

#endif
