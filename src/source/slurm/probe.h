/* Starts sjtop-probe inside a job, as one overlapping step, and reads its samples. It needs only the loop.
 * A probe frees itself after on_end, so its owner must forget the pointer there. No callback runs before
 * probe_start returns. */
#ifndef SJTOP_SOURCE_SLURM_PROBE_H
#define SJTOP_SOURCE_SLURM_PROBE_H

#include "model/job.h"
#include "source/slurm/client.h"
#include "wire/sample.h"

enum { PROBE_COST = 2 }; /* controller RPCs to start a step; its end costs one more for each node */

enum probe_end {
    PROBE_ENDED,     /* it sent samples, and then the job ended or the step was lost */
    PROBE_REFUSED,   /* the step did not start: another try, or fewer nodes, may work */
    PROBE_OLD_SLURM, /* before 22.05 a step holds up the job's next one, so none was started */
    PROBE_UNUSABLE,  /* forbidden, past its share of steps, missing, or unable to run on those nodes */
};

struct probe_spec {
    /* Read only during probe_start. It needs key, raw_id, user, node_count and state; nodes, gpus and detail
     * help.
     */
    const struct job *job;
    const char *nodes;      /* a folded list of some of the job's nodes; NULL for all */
    bool here;              /* no step: this process is inside the job, and only its node is sampled */
    bool despite_old_slurm; /* the user has agreed to it */
    bool despite_silence;   /* of the job's only node, a moment ago */
    bool may_use_reserve;   /* of sjtop's share of the job's steps: see step_share.h */
    struct probe_order order;
    sample_sink *on_sample; /* may call probe_stop */
    sample_other_line
        *on_line; /* optional: a checked line that is no part of a sample; may call probe_stop */
                  /* WHY is one translated sentence, safe to print, that lasts only for the call. */
    void (*on_end)(void *context, enum probe_end end, const char *why);
    void (*on_step)(void *context, int cost); /* optional: the controller was asked that many times */
    void *context;
};

struct probe;

/* Why no step may be started on that many of JOB's nodes, to be freed; NULL if one may. */
char *probe_forbidden(const struct slurm *slurm, const struct config *config, const struct job *job,
                      int64_t node_count);
/* Never NULL: whatever goes wrong, probe_forbidden included, arrives through on_end. Where the nodes do not
 * share the probe's directory, it is sent to them. SLURM must outlive the probe; with here, it and the job
 * may be NULL. */
struct probe *probe_start(struct slurm *slurm, const struct config *config, const struct probe_spec *spec);
void probe_set_order(struct probe *probe, const struct probe_order *order);
/* No more callbacks. The step ends by itself, with status 0, as it does if this process dies. Takes NULL. */
void probe_stop(struct probe *probe);

#endif
