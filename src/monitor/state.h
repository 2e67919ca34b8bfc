/* The inside of the monitor, for the files that make it up: entries.c keeps the table, and each of refresh.c,
 * accounts.c, sampler.c, files.c and focus.c runs the feeds that fill one part of it. */
#ifndef SJTOP_MONITOR_STATE_H
#define SJTOP_MONITOR_STATE_H

#include "analysis/job_files.h"
#include "analysis/relatives.h"
#include "monitor/monitor.h"
#include "source/site_watch.h"
#include "util/map.h"

enum { MAX_AWAY_S = 14 * DAY };

struct monitor {
    struct source *source;
    struct job_filter scope; /* its strings are interned */
    int64_t keep_ended_s;    /* 0: only while the controller has them */
    int64_t looked_at;       /* before the user was last away, or 0; what ended since is kept too */
    bool without_list;

    struct entries entries;
    struct map by_key;
    uint64_t revision, totals_revision;
    struct totals totals;
    monitor_listener *listener;
    void *listener_context;
    int64_t key_ms;
    const char *last_reason; /* interned */
    bool last_reason_is_final;

    struct feed queue, follow;
    uint32_t round;
    int64_t listed_at;

    struct feed accounting;
    int64_t catch_up_since; /* jobs may have ended unseen since then; 0 if none can have */
    bool catching_up;
    int64_t accounting_wait_ms;

    struct feed usage;
    struct entries sampling; /* held while their queries run */
    bool sstat_paid;         /* the round is one job, whose sstat the feed has paid for */
    bool user_waits;         /* for this round, which may so use the reserve */
    int64_t round_ms, steps_paused_until_ms;
    int steps_failures;       /* of accounting, to name the steps */
    int64_t messages_paid_ms; /* when the messages sent to nodes so far will have been earned */
    bool loads_once;
    int once_rpcs; /* what is left for sstat */
    int64_t once_messages;
    size_t jobs_to_sample; /* as of the last round */
    struct feed steps;

    struct log_quota
        logs; /* for the jobs that come at once, so it is renewed whenever none is left to read */
    struct file_loader loader;
    struct entries loading; /* beside the loader's jobs, and held */
    struct timer files_timer;
    int64_t files_asked_ms;
    size_t files_loaded;
    struct site_watch site;

    struct relatives relatives; /* of a job that is followed alone */

    struct feed detail;
    struct entry *focus;
    VEC(struct live *) sessions;
};

/* Takes JOB, from the controller or from accounting. Returns its entry, or NULL if it was of no use. */
struct entry *entries_take(struct monitor *monitor, struct job *job);
struct entry *entries_add(struct monitor *monitor, struct job *job);
/* For a job that the controller no longer lists. */
void entries_note_gone(struct monitor *monitor, struct entry *entry);
void entries_changed(struct monitor *monitor, struct entry *entry, enum job_state before);
/* Frees the entries that nobody needs any more, or with ALL every one. */
void entries_sweep(struct monitor *monitor, bool all);

/* By its account and state: Slurm has seen to the rest of the scope. */
bool scope_takes(const struct monitor *monitor, const struct job *job);
void refresh_start(struct monitor *monitor);
/* Sets the allowance and the list's rhythm from the source, the number of running jobs and the keys. */
void refresh_set_pace(struct monitor *monitor);
/* Asks about the directories of the caller's jobs, where the last answer is old. */
void refresh_storage(const struct monitor *monitor);
void accounts_start(struct monitor *monitor);
/* Asks accounting about the jobs that have ended, if any lacks its record. */
void accounts_check(struct monitor *monitor);
void sampler_start(struct monitor *monitor);
/* Whether samples come from the nodes, at no cost to the controller. */
bool sampler_asks_nodes(const struct monitor *monitor);
/* Samples each job once, as far as RPCS and the cap on messages go, and waits. */
void sampler_run_once(struct monitor *monitor, int rpcs);
void sampler_focus(struct monitor *monitor);
void sampler_stop(struct monitor *monitor);
/* Whether it ended after the user last looked. */
bool entry_is_unseen(const struct entry *entry);
/* Whether its row was drawn just now. */
bool entry_is_shown(const struct entry *entry);
/* Notes that ENTRY has changed, before it is judged. */
void files_note(struct monitor *monitor, struct entry *entry);
void files_check(struct monitor *monitor, int64_t delay_ms);
void files_stop(struct monitor *monitor);

void focus_fetch(struct monitor *monitor);
/* Ends every live session at once. */
void live_stop_all(struct monitor *monitor);

#endif
