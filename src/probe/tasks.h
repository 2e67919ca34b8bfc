/* The job's processes and threads on this node, followed through /proc. It owns all that it lists. */
#ifndef SJTOP_PROBE_TASKS_H
#define SJTOP_PROBE_TASKS_H

#include "probe/cgroup.h"

enum { IO_READ, IO_WRITE, IO_DISK_READ, IO_DISK_WRITE, IO_KINDS };

/* CPU time in clock ticks. */
struct ticks {
    int64_t user, system;
};

struct thread {
    int id; /* first, for sorting and searching */
    int core;
    struct ticks total, recent; /* recent: since the last update */
    int64_t delay_ns;           /* its time spent runnable without a CPU when last read; 0 if not known */
    char state, name[16];
    bool fresh; /* read in this update */
};

struct task {
    struct thread whole; /* the process as one; first, for sorting and searching */
    int parent, rank, thread_count;
    int64_t started, resident_pages;
    int64_t repeated_bytes; /* of its resident set, what other processes answer for */
    int64_t shares_read_at; /* the update in which that was read; 0 if never */
    struct ticks reaped;    /* of the children that it has waited for */
    int64_t io[IO_KINDS];
    char step[SAMPLE_STEP_SIZE];
    char *command;
    VEC(struct thread) threads; /* empty while it has only one */
};

struct outsider {
    int id;
    int doubts; /* how many more times to look: a process joins the job a moment after it is forked */
    bool seen;
};

struct tasks {
    const struct cgroup *cgroup;
    const char *job, *node; /* SLURM_JOB_ID and SLURMD_NODENAME */
    VEC(struct task) members;
    /* Since the last update: */
    struct ticks unseen;  /* used by processes that were gone before they could be read */
    int64_t io[IO_KINDS]; /* bytes */
    bool io_known;

    VEC(struct outsider) outsiders;
    int64_t last_pid, updates;
    bool doubting;
};

/* LAST_PID, the kernel's latest, saves a search when no process was born. */
void tasks_update(struct tasks *tasks, int64_t last_pid);
void tasks_free(struct tasks *tasks);
/* Its threads, or itself if it has only one. */
const struct thread *task_threads(const struct task *task, size_t *count);
int64_t ticks_sum(struct ticks ticks);

/* From the environment that the process began with; it lasts until the next file is read. */
const char *member_variable(int pid, const char *name);

/* For tasks.c and members.c. */
int compare_ids(const void *a, const void *b);
/* The item with that id in a sorted array of structs that start with one; or NULL. */
void *find_id(int id, void *items, size_t count, size_t size);
/* Reads the stat file of a process into a zeroed INTO. */
bool task_read(int pid, struct task *into);
/* Adds the job's new processes to the members, with no CPU time as yet. */
void members_find(struct tasks *tasks);
/* Reads its command, step and rank again, as after an exec. */
void member_describe(struct task *task);

#endif
