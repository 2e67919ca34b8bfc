/* Turns what is seen of jobs, again and again, into events that are each told once. Pure: no I/O and no
 * clock. */
#ifndef SJTOP_MONITOR_EVENTS_H
#define SJTOP_MONITOR_EVENTS_H

#include "judge/findings/rules.h"
#include "model/job.h"

/* X(kind, its name: public interface) */
#define EVENT_KINDS(X) \
    X(BEGIN, "begin") \
    X(END, "end") \
    X(FAIL, "fail") \
    X(REQUEUE, "requeue") \
    X(TIME_50, "time-50") \
    X(TIME_80, "time-80") \
    X(TIME_90, "time-90") \
    X(WARNING, "warning") \
    X(DIGEST, "digest")

enum event_kind {
#define X(kind, name) EVENT_##kind,
    EVENT_KINDS(X)
#undef X
        EVENT_KIND_COUNT
};

/* It owns its strings. */
struct event {
    enum event_kind kind;
    char *id, *name; /* of the job; for a digest, of the array */
    enum job_state state;
    int exit_code, exit_signal;
    const char *code;            /* the finding of a warning, or NULL */
    int64_t tasks, failed_tasks; /* of a digest; otherwise UNKNOWN */
    enum work_kind work_kind;    /* where it is told as part of a piece of work */
    uint32_t work_id;
    bool is_carried_on;       /* the end of a chain's link that a later one has taken over */
    char *headline, *details; /* translated: one sentence, and any number of lines that end with a newline */
};

/* One look at a job. */
struct observation {
    const struct job *job;
    int64_t elapsed_s, now;
    const struct findings *findings; /* may be NULL */
    bool alone;                      /* a task that was asked for by itself, and so is no part of a digest */
    bool final;                      /* accounting will add nothing, and its facts are in */
    enum ending ending;
};

struct events;

/* What happened before SINCE is no news, but with EVERY_END a job's end is. */
struct events *events_new(int64_t since, bool every_end);
void events_free(struct events *events);
void events_see(struct events *events, const struct observation *observation);
/* Moves the next event that is due into EVENT, for the caller to free. An end waits a little for accounting.
 */
bool events_take(struct events *events, int64_t now, struct event *event);
/* Whether JOB's end, or its array's digest, is still to be taken. */
bool events_owe_end(const struct events *events, const struct job *job);
/* Whether every job that was seen has ended, and all is told. */
bool events_are_over(const struct events *events);

/* The controller forgets tasks. This names, once, an array whose digest is about to be due, or gives 0, so
 * that accounting's ended records of it can be given to events_recall. */
uint32_t events_ending_array(struct events *events, int64_t now);
/* After sjtop was stopped, the ends that wait for accounting get their whole time again. */
void events_restart_waits(struct events *events, int64_t now);
void events_recall(struct events *events, const struct observation *observation);

const char *event_kind_name(enum event_kind kind);
void event_free(struct event *event);

#endif
