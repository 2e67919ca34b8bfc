/* What became of each task of an array, and the one event that sums it up. A zeroed digest is empty. */
#ifndef SJTOP_MONITOR_DIGEST_H
#define SJTOP_MONITOR_DIGEST_H

#include "monitor/events.h"
#include "util/map.h"

struct task_fate;

struct digest {
    struct map by_key;
    VEC(struct task_fate *) fates;
    size_t unfinished, unaccounted;
};

/* Takes a task or a range of them. A later look replaces an earlier one, but a RECALLED one only an earlier
 * run. */
void digest_see(struct digest *digest, const struct observation *observation, bool recalled);
/* EVENT has its id and name, and gets the rest. */
void digest_tell(struct digest *digest, struct event *event);
/* Such as "2 COMPLETED, 1 FAILED". The caller frees it. */
char *digest_list_states(const int64_t by_state[STATE_COUNT]);
void digest_free(struct digest *digest);

#endif
