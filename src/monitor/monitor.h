/* What is known about each job now, kept fresh within the request budget. The monitor owns its entries and
 * their jobs. An entry and its job keep their addresses, but the loop may free an entry that is not held. */
#ifndef SJTOP_MONITOR_MONITOR_H
#define SJTOP_MONITOR_MONITOR_H

#include "model/job.h"
#include "source/feed.h"
#include "source/slurm/filter.h"
#include "source/source.h"

struct monitor;

struct entry {
    struct monitor *monitor;
    struct job *job;
    /* Of the job's assessment, what a list needs. */
    const char *note; /* the worst finding in a few words, or NULL */
    float cpu_pct, mem_pct;
    enum severity severity; /* as a row shows it */
    uint8_t ending;         /* an enum ending */
    bool dismissed;         /* the user has seen its warning */
    uint8_t waits_for;      /* facts that some finding waits for, as in job_facts */
    bool tagged;            /* by the user, in the list */
    int64_t measured_at;    /* when a running job's figures were taken, or UNKNOWN */
    int64_t seen_at;        /* when elapsed_s was true */
    uint32_t revision;      /* grows whenever the job's record or usage changes */
    /* The monitor's own. */
    uint32_t round;
    const char *key;
    struct observed *recorded; /* while it runs */
    int64_t tried_ms, shown_ms, files_due_ms;
    uint16_t holds;
    uint8_t files_stage, line_tries;
    uint8_t related_in; /* the state in which its relatives were last asked for */
    bool own, wants_line, watched, in_scope, queued, followed;
};

struct entries {
    VEC_OF(struct entry *);
};

/* SOURCE must outlive it, and has one monitor at a time. SCOPE is copied; with its since, the list has the
 * jobs that ended after that as well. Without a scope there is no list, and only the held jobs are followed.
 */
struct monitor *monitor_new(struct source *source, const struct job_filter *scope);
void monitor_free(struct monitor *monitor);
const struct config *monitor_config(const struct monitor *monitor);
struct slurm *monitor_slurm(const struct monitor *monitor);
struct source *monitor_source(const struct monitor *monitor);
/* The budget that every other query must share. */
struct feeds *monitor_feeds(struct monitor *monitor);

/* In no order; those not in_scope are there only because they are held. */
const struct entries *monitor_entries(const struct monitor *monitor);
/* Grows whenever an entry comes, goes or changes. */
uint64_t monitor_revision(const struct monitor *monitor);
struct entry *monitor_find(const struct monitor *monitor, const char *id);
/* Keeps an entry for JOB, made from a copy if there is none, and follows it to its end, in scope or not. */
struct entry *monitor_hold(struct monitor *monitor, const struct job *job);
void monitor_release(struct monitor *monitor, struct entry *entry);
/* For the held entry that the user looks at, or NULL: fetches its detail and steps, and samples it first. */
void monitor_focus(struct monitor *monitor, struct entry *entry);
/* Judges the job again, after a change to what was observed of it. */
void monitor_reassess(struct monitor *monitor, struct entry *entry);
/* Reads its files again after DELAY_MS. */
void monitor_reread(struct monitor *monitor, struct entry *entry, int64_t delay_ms);
/* Whether it counts as one: not if a later job took over, nor if it is a driver that a rule's failure ended.
 */
bool entry_is_failure(const struct entry *entry);
/* Whether the list shows it. A failure that the user has not seen outstays the others. */
bool entry_is_listed(const struct entry *entry);
/* Whether facts that bear on it are still to come. */
bool entry_is_loading(const struct entry *entry);
/* A row on screen is sampled before the others. */
void monitor_note_shown(struct entry *entry);
/* The job's run time, ticking between refreshes. */
int64_t entry_elapsed(const struct entry *entry, int64_t now);

/* Calls LISTENER after an entry appeared (BEFORE is STATE_UNKNOWN) or changed. There is one listener. */
typedef void monitor_listener(void *context, struct entry *entry, enum job_state before);
void monitor_listen(struct monitor *monitor, monitor_listener *listener, void *context);

const struct job_filter *monitor_scope(const struct monitor *monitor);
void monitor_set_user(struct monitor *monitor, const char *user);
/* Asks for the list again at once, as after an action. */
void monitor_refresh(struct monitor *monitor);
/* Once this has been called, going without it for [refresh] idle_after slows everything down. */
void monitor_note_key(struct monitor *monitor);
/* Since the last key; 0 where there are no keys. */
int64_t monitor_idle_ms(const struct monitor *monitor);

/* Of the jobs in scope; a range of array tasks counts as its tasks. */
struct totals {
    int64_t running, waiting, ended;
    int64_t troubled, failed; /* those with a warning that was not dismissed, an array counting once: the
                                 failed, and the others */
    int64_t done_unseen, failed_unseen; /* of those that ended since the last look */
    int64_t checkable, checked;         /* the user's own running jobs, and those of them that have figures */
};

const struct totals *monitor_totals(struct monitor *monitor);
/* The job of a workflow that failed last while DRIVER ran, if that is a workflow's driver and has failed; or
 * NULL. */
struct entry *monitor_failed_child(const struct monitor *monitor, const struct entry *driver);

/* Adds the entries of ENTRY's work. */
void monitor_work_of(const struct entry *entry, struct entries *out);
/* Whether jobs that could change a held one's verdict are being fetched. */
bool monitor_awaits_work(const struct monitor *monitor);

/* One for each cluster on show. The list owns them. */
struct monitors {
    VEC_OF(struct monitor *);
};

/* These do for each what the functions above do for one, and add up the results. */
void monitors_free(struct monitors *monitors);
void monitors_note_key(const struct monitors *monitors);
uint64_t monitors_revision(const struct monitors *monitors);
struct totals monitors_totals(const struct monitors *monitors);
/* The listed job that most needs the user, or NULL if none does. */
const struct entry *monitors_worst(const struct monitors *monitors);
/* That of JOB's cluster. */
struct monitor *monitors_of_job(const struct monitors *monitors, const struct job *job);

/* Whether sstat would tell this user about the job. */
bool monitor_can_sample(const struct monitor *monitor, const struct job *job);
/* For a command that asks once: serves the loop until the list is in, with as much usage as the opening burst
 * buys. */
void monitors_load_once(const struct monitors *monitors, bool with_usage);

/* After that, for a search: fetches the comments and arguments of the jobs in the queue. */
void monitor_load_details(struct monitor *monitor);

/* For their ages and errors. */
const struct feed *monitor_queue_feed(const struct monitor *monitor);
const struct feed *monitor_accounting_feed(const struct monitor *monitor);
const struct feed *monitor_usage_feed(const struct monitor *monitor);
const struct feed *monitor_detail_feed(const struct monitor *monitor);

#endif
