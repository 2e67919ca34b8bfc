/* The states of jobs and steps. */
#ifndef SJTOP_MODEL_STATE_H
#define SJTOP_MODEL_STATE_H

#include <stdbool.h>

enum job_phase { PHASE_UNKNOWN, PHASE_WAITING, PHASE_RUNNING, PHASE_ENDED };

/* X(Slurm's long name, its short name, phase). Not JOB_*: slurm.h has those names. */
#define JOB_STATES(X) \
    X(UNKNOWN, "?", UNKNOWN) \
    X(RUNNING, "R", RUNNING) \
    X(CONFIGURING, "CF", RUNNING) \
    X(COMPLETING, "CG", RUNNING) \
    X(SUSPENDED, "S", RUNNING) \
    X(STOPPED, "ST", RUNNING) \
    X(SIGNALING, "SI", RUNNING) \
    X(STAGE_OUT, "SO", RUNNING) \
    X(PENDING, "PD", WAITING) \
    X(REQUEUE_HOLD, "RH", WAITING) \
    X(REQUEUE_FED, "RF", WAITING) \
    X(RESV_DEL_HOLD, "RD", WAITING) \
    X(SPECIAL_EXIT, "SE", WAITING) \
    X(EXPEDITING, "EX", WAITING) \
    X(COMPLETED, "CD", ENDED) \
    X(FAILED, "F", ENDED) \
    X(TIMEOUT, "TO", ENDED) \
    X(OUT_OF_MEMORY, "OOM", ENDED) \
    X(CANCELLED, "CA", ENDED) \
    X(NODE_FAIL, "NF", ENDED) \
    X(PREEMPTED, "PR", ENDED) \
    X(BOOT_FAIL, "BF", ENDED) \
    X(DEADLINE, "DL", ENDED) \
    X(REQUEUED, "RQ", ENDED) \
    X(RESIZING, "RS", ENDED) \
    X(REVOKED, "RV", ENDED)

enum job_state {
#define X(name, brief, phase) STATE_##name,
    JOB_STATES(X)
#undef X
        STATE_COUNT
};

/* Takes either name in any case, "CANCELLED by 1234", and a name that sacct cut ("OUT_OF_ME+"). */
enum job_state state_parse(const char *text);
const char *state_name(enum job_state state);
const char *state_short_name(enum job_state state);
enum job_phase state_phase(enum job_state state);

/* Whether the job has left the queue for good, which a requeued one has not. */
bool state_is_over(enum job_state state);

#endif
