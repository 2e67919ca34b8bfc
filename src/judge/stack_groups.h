/* Groups the processes of a job that are in the same place, the odd ones first. Pure. The groups point into
 * the stacks, and own the rest. */
#ifndef SJTOP_JUDGE_STACK_GROUPS_H
#define SJTOP_JUDGE_STACK_GROUPS_H

#include "model/stack.h"

struct stack_group {
    VEC(const struct stack *) members; /* by rank */

    char *who;   /* "rank 17 on cn04", "63 ranks" */
    char *where; /* "in MPI_Allreduce", "in read() of /scratch/x" */
    struct strings nodes;
    bool files_differ;
};

struct stack_groups {
    VEC_OF(struct stack_group);
};

void stack_groups_of(struct stack_groups *groups, const struct stacks *stacks);
/* The first groups in one sentence, which the caller frees. */
char *stack_groups_summary(const struct stack_groups *groups);
void stack_groups_free(struct stack_groups *groups);

#endif
