/* A text command's live session on one job. */
#ifndef SJTOP_CLI_WATCHER_H
#define SJTOP_CLI_WATCHER_H

#include "cli/command.h"
#include "monitor/live.h"

struct watcher {
    const struct invocation *call;
    struct monitor *monitor;
    struct entry *entry;
    struct live *live;
    bool interrupted;
};

/* JOB is copied. There is one watcher at a time. */
void watcher_open(struct watcher *watcher, const struct invocation *call, const struct job *job);
void watcher_close(struct watcher *watcher);
/* Whether the job runs and nobody has interrupted. The next two return early when that ends. */
bool watcher_goes_on(const struct watcher *watcher);
void watcher_pause(const struct watcher *watcher, int64_t ms);
void watcher_await_figures(const struct watcher *watcher);

/* Watches JOB for a few seconds, which takes a step where one is allowed. The caller frees the sentence. */
struct activity cli_job_activity(const struct invocation *call, const struct job *job);

/* Gives a running JOB Slurm's latest figures, which live_is_short_of_memory needs before a step is started.
 */
void cli_sample_memory(const struct invocation *call, struct job *job);

/* Names the nodes that gave no answer, if any. */
void cli_warn_silent_nodes(const struct slurm *slurm);

/* As cli_find_jobs for the command's argument, and the first job is running. */
int cli_find_running(const struct invocation *call, struct jobs *jobs);
/* Says what to do instead, and returns the exit status. */
int cli_not_running(const struct job *job);

#endif
