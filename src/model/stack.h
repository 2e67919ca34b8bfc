/* Where one process of a job is: what /proc shows, and its main thread's calls if a debugger was attached.
 * A stack owns its frames. */
#ifndef SJTOP_MODEL_STACK_H
#define SJTOP_MODEL_STACK_H

#include "model/sample.h"

enum { STACK_MAX_FRAMES = 40, STACK_TEXT_SIZE = 200 };

/* Why a process has no frames. The numbers go over the wire. */
enum stack_trouble {
    TROUBLE_NONE,
    TROUBLE_NO_TOOL,
    TROUBLE_FORBIDDEN,
    TROUBLE_TIME,
    TROUBLE_MEMORY,
    TROUBLE_STATE, /* stopped, traced, or in a wait that nothing interrupts */
    TROUBLE_FAILED,
    TROUBLE_CALL, /* it sleeps in a system call that a pause would make fail */
    TROUBLE_CONTAINER,
    TROUBLE_COUNT,
};

struct stack {
    char node[SAMPLE_NAME_SIZE];
    int64_t pid, rank; /* the rank may be UNKNOWN */
    int64_t trouble;
    char state[2]; /* R, S, D, T... */
    char program[16];
    char call[24];              /* the system call that it waits in */
    char file[STACK_TEXT_SIZE]; /* which that call is about */
    char wait_channel[48];      /* the kernel's function that it sleeps in */
    char method[12];            /* the tool that gave the frames */
    struct strings frames;      /* the innermost first */
};

struct stacks {
    VEC_OF(struct stack);
};

void stacks_free(struct stacks *stacks);
/* Adds the next outer frame. Of a call to MPI only the call itself is kept, by its C name, since a rank that
 * waits there spins through other inner functions at every look. */
void stack_add_frame(struct stack *stack, const char *name);
/* The MPI call that it is in, or NULL. */
const char *stack_mpi_call(const struct stack *stack);
bool stack_same_frames(const struct stack *a, const struct stack *b);

#endif
