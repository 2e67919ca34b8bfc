/* One cluster: how its Slurm is reached, and what has been learnt of it. */
#ifndef SJTOP_SOURCE_SLURM_CLIENT_H
#define SJTOP_SOURCE_SLURM_CLIENT_H

#include "model/site.h"
#include "util/config.h"
#include "util/loop.h"
#include "util/vec.h"

struct slurm {
    char *bridge;         /* the path of sjtop-slurm; NULL when the commands stand in for it */
    bool bridge_required; /* --source libslurm: a failure is reported instead of worked around */
    const char *fallback; /* why the commands stand in, translated; NULL if they do not, or by choice */
    bool bridge_failed;
    bool may_ask_nodes, nodes_unreadable;
    bool has_jobstats;          /* some job's record had its figures */
    int64_t widest_window_s;    /* that accounting has not refused; 0 until it refuses one */
    int accounting_timeouts;    /* each doubles the next timeout */
    char *detail_columns;       /* those of stored.c that this sacct has; NULL until it has been asked */
    char *name;                 /* as -M or SLURM_CLUSTERS gave it, or NULL */
    char *cluster;              /* that name where it is not the local cluster, or NULL */
    char *user;                 /* who runs sjtop */
    int64_t timeout_ms;         /* how long a query may go without a row */
    struct strings environment; /* cleaned of all that would change a command's output or target */

    struct archive *archive; /* its source's, or NULL: it is shown each of the caller's jobs in the queue */

    /* Any answer may replace a part of the site, so keep no pointer into it from one draw to the next. */
    struct site site;
    struct {
        int64_t arrived[SITE_PART_COUNT]; /* in epoch seconds; 0 if it never has */
        char *settings;                   /* what `scontrol show config` last said, or NULL */
        char limits_user[128];
        bool asking_settings, poll_may_kill;
        loop_callback *on_known; /* optional: called once the parts that findings rest on are in, or failed */
        void *context;
    } site_state;
    struct strings silent_nodes; /* see silent_nodes.h */
    int64_t silent_ms;           /* when one was last added */
    char *common_name; /* the user and job name that last had too many runs to read: see few_runs.h */
    int64_t common_name_ms;
    struct name_search *name_search; /* the latest, while it is in use; or NULL */
    struct strings sstat_nodes; /* the lists of nodes that only sstat can ask: older, cloud or dynamic ones */
    int64_t sstat_nodes_ms;     /* when the first was added */
    struct {
        int64_t srun_version;           /* as 2205; srun is never newer than the controller */
        char *aliases;                  /* the nodes that are this host; NULL until asked */
        uint32_t job_of_like_nodes;     /* the last whose nodes are not known to have another architecture */
        uint32_t job_that_takes_copies; /* the last whose nodes are not known to refuse a copy of the probe */
    } probing;
};

/* SOURCE is "auto", "libslurm" or "cli". */
struct slurm *slurm_new(const struct config *config, const char *source, const char *cluster);
void slurm_free(struct slurm *slurm);
/* Uses the commands from now on, for the reason WHY. */
void slurm_drop_bridge(struct slurm *slurm, const char *why);
/* Adds --clusters where -M was given. */
void slurm_add_cluster(const struct slurm *slurm, struct strings *argv);
/* Adds --clusters, or else --local, which saves squeue, sinfo and sprio an RPC. */
void slurm_add_cluster_or_local(const struct slurm *slurm, struct strings *argv);
/* This process's environment without the variables that steer Slurm's commands, as srun needs it. */
void slurm_plain_environment(struct strings *environment);

#endif
