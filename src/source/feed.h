/* Something that is asked of Slurm again and again, within the request budget, and with back-off when it
 * fails. A feed lives in its owner, who fills in the first part, starts it, and stops it before going away.
 */
#ifndef SJTOP_SOURCE_FEED_H
#define SJTOP_SOURCE_FEED_H

#include "source/slurm/query.h"
#include "util/loop.h"

enum feed_rank { RANK_VIEW, RANK_USAGE, RANK_LIST };

struct feed {
    /* Starts the query, whose on_done must call feed_done. NULL means that there is nothing to ask this time.
     */
    struct query *(*ask)(void *context);
    void *context;
    int cost;            /* controller RPCs a query, at most 6; 0 for sacct and sacctmgr */
    int64_t interval_ms; /* the least time between two; 0 to ask until it has worked once */
    enum feed_rank rank; /* views leave it zero */

    /* For the owner to read. */
    int64_t answered_at; /* epoch seconds of the last good answer; 0 before the first */
    enum query_status status;
    char *error; /* why the last try failed, or NULL */

    struct feeds *feeds;
    struct query *query; /* in flight */
    int64_t due_ms, asked_ms;
    int failures;
    bool urgent;
};

/* The feeds that share one budget. */
struct feeds;

struct feeds *feeds_new(void);
void feeds_free(struct feeds *feeds);
/* How many RPCs a minute may be spent, and how many of those are kept for the job list. */
void feeds_set_allowance(struct feeds *feeds, int per_minute, int for_list);
/* Starts what is due now, without waiting for the loop. */
void feeds_serve(struct feeds *feeds);
/* Counts RPCs that cannot wait, such as srun's and scancel's. */
void feeds_charge(struct feeds *feeds, int cost);

/* Counts RPCs if the budget allows them and no view waits for it, and says whether it did. */
bool feeds_try_charge(struct feeds *feeds, int cost, bool urgent);

/* The first query counts as asked for by the user, and goes first. */
void feed_start(struct feeds *feeds, struct feed *feed);
/* Asks again as soon as the budget allows, dropping a query in flight. */
void feed_refresh(struct feed *feed);
/* Asks again after DELAY_MS, unless it would anyway; this does not go first. */
void feed_ask_in(struct feed *feed, int64_t delay_ms);
/* Returns whether the query worked. */
bool feed_done(struct feed *feed, const struct query_result *result);
/* Cancels its query. Harmless on a feed that never started. */
void feed_stop(struct feed *feed);

#endif
