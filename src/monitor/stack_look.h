/* One look at where every process of a job is, through a step of its own. A look lives in its owner, zeroed
 * at first, and owns all that it holds until stack_look_clear. */
#ifndef SJTOP_MONITOR_STACK_LOOK_H
#define SJTOP_MONITOR_STACK_LOOK_H

#include "judge/stack_groups.h"
#include "source/slurm/probe.h"
#include "util/loop.h"
#include "util/map.h"

struct node_stacks {
    struct stacks stacks;
    bool heard, whole;
};

struct stack_look {
    bool done;
    char *error; /* no node has answered */
    struct stack_groups groups;
    struct strings notes; /* sentences on what the groups lack, and why */
    struct strings silent_nodes;
    void (*on_cost)(void *context, int cost); /* optional, and set first: the controller was asked */
    void *context;

    struct strings names;
    struct node_stacks *nodes; /* beside the names */
    struct map by_name;
    size_t heard, answered;
    struct slurm *slurm;
    const struct config *config;
    struct job *job;
    struct probe_order order;
    bool awaits_only_heard;
    struct stacks all;
    const char *unattached; /* why no debugger is used */
    struct probe *probe;
    struct timer deadline, late_nodes;
};

/* What the user must agree to before a debugger is attached, to be freed; NULL where the site forbids that.
 */
char *stack_look_question(const struct config *config, const struct job *job);
/* JOB is read only during the call. Without AGREED no debugger is attached. */
void stack_look_start(struct stack_look *look, struct slurm *slurm, const struct config *config,
                      const struct job *job, bool agreed);
/* Ends it at any time. Every process runs on. */
void stack_look_clear(struct stack_look *look);

#endif
