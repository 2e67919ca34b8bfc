/* Watches running jobs from the inside: one session for each, shared by its views. A session gets in by the
 * best way that works (one step for all nodes, a step for the node in view, sstat, the nodes' load), keeps
 * the job's `observed` up to date, and lasts a little longer than its last view. */
#ifndef SJTOP_MONITOR_LIVE_H
#define SJTOP_MONITOR_LIVE_H

#include "judge/findings/live_activity.h"
#include "model/live_snapshot.h"
#include "monitor/monitor.h"

enum live_detail { DETAIL_NONE, DETAIL_PROCESSES, DETAIL_THREADS };

struct live;

/* Each open is paired with a close. */
struct live *live_open(struct entry *entry);
void live_close(struct live *live);

/* What to show. It holds until the loop next runs. */
struct live_snapshot live_snapshot_of(struct live *live);
/* What the job is doing now; "unknown" without a sample. The caller frees its sentence. */
struct activity live_activity(const struct live *live);
/* Whether it is still trying to get in, or waiting for some node's first sample. */
bool live_is_starting(const struct live *live);
/* The node in view, as an index into the nodes of the series. It is kept from one view to the next. */
size_t live_node(const struct live *live);
/* Processes come from the node in view, or from all nodes of a small job. */
void live_look_at(struct live *live, size_t node, enum live_detail detail);
bool live_lists_every_node(const struct live *live);
/* Whether, by sstat, a step's few MB could get the job killed. */
bool live_is_short_of_memory(const struct job *job, const struct config *config);
/* What the user must agree to before a step is started, or NULL. */
const char *live_question(const struct live *live);
/* Without a question, this agrees to all that might be asked. */
void live_agree(struct live *live);

#endif
