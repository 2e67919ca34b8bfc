#include "probe/waits.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe/files.h"
#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

/* As the kernel cuts their names. */
#define LAUNCHERS \
    "srun mpirun mpiexec mpiexec.hydra mpirun.openmpi mpiexec.openmpi orterun orted prterun prted " \
    "hydra_pmi_proxy hydra_bstrap_pr torchrun pt_elastic"
#define SHELLS "sh bash dash zsh ksh csh tcsh slurm_script time timeout"

enum subject { OF_NOTHING, OF_DESCRIPTOR, OF_PATH }; /* the first argument, and the second */

#define CALL(name, subject) \
    { \
        SYS_##name, #name, subject \
    }
static const struct {
    long number;
    const char *name;
    enum subject subject;
} calls[] = {
    CALL(read, OF_DESCRIPTOR),
    CALL(readv, OF_DESCRIPTOR),
    CALL(pread64, OF_DESCRIPTOR),
    CALL(write, OF_DESCRIPTOR),
    CALL(writev, OF_DESCRIPTOR),
    CALL(pwrite64, OF_DESCRIPTOR),
    CALL(fsync, OF_DESCRIPTOR),
    CALL(fdatasync, OF_DESCRIPTOR),
    CALL(flock, OF_DESCRIPTOR),
    CALL(fcntl, OF_DESCRIPTOR),
    CALL(ioctl, OF_DESCRIPTOR),
    CALL(getdents64, OF_DESCRIPTOR),
    CALL(recvfrom, OF_DESCRIPTOR),
    CALL(recvmsg, OF_DESCRIPTOR),
    CALL(sendto, OF_DESCRIPTOR),
    CALL(sendmsg, OF_DESCRIPTOR),
    CALL(connect, OF_NOTHING),
    CALL(accept4, OF_NOTHING),
    CALL(openat, OF_PATH),
    CALL(unlinkat, OF_PATH),
    CALL(close, OF_NOTHING),
    CALL(futex, OF_NOTHING),
    CALL(nanosleep, OF_NOTHING),
    CALL(clock_nanosleep, OF_NOTHING),
    CALL(ppoll, OF_NOTHING),
    CALL(pselect6, OF_NOTHING),
    CALL(epoll_pwait, OF_NOTHING),
    CALL(wait4, OF_NOTHING),
    CALL(rt_sigsuspend, OF_NOTHING),
    CALL(rt_sigtimedwait, OF_NOTHING),
    CALL(io_getevents, OF_NOTHING),
#ifdef SYS_semtimedop
    CALL(semop, OF_NOTHING),
    CALL(semtimedop, OF_NOTHING),
#endif
#ifdef SYS_epoll_pwait2
    CALL(epoll_pwait2, OF_NOTHING),
#endif
#ifdef SYS_io_uring_enter
    CALL(io_uring_enter, OF_NOTHING),
#endif
#ifdef SYS_newfstatat
    CALL(newfstatat, OF_PATH),
#endif
#ifdef SYS_accept
    CALL(accept, OF_NOTHING),
#endif
#ifdef SYS_poll /* newer architectures have only the forms above */
    CALL(poll, OF_NOTHING),
    CALL(select, OF_NOTHING),
    CALL(epoll_wait, OF_NOTHING),
    CALL(pause, OF_NOTHING),
#endif
};

static void name_descriptor(struct stack *stack, unsigned long long descriptor)
{
    char path[64];
    snprintf(path, sizeof path, "proc/%d/fd/%llu", (int)stack->pid, descriptor);
    ssize_t len = readlinkat(files_root(), path, stack->file, sizeof stack->file - 1);
    stack->file[MAX_OF(len, 0)] = '\0';
    if (*stack->file != '/') /* pipe:[123] */
        stack->file[strcspn(stack->file, ":")] = '\0';
}

static void name_path(struct stack *stack, unsigned long long address)
{
    char path[64];
    snprintf(path, sizeof path, "proc/%d/mem", (int)stack->pid);
    int fd = openat(files_root(), path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t len = pread(fd, stack->file, sizeof stack->file - 1, (off_t)address);
    stack->file[MAX_OF(len, 0)] = '\0';
    close(fd);
}

/* Where Yama forbids attaching, it hides the system call too, and only the wait channel is left. */
static void read_wait(struct stack *stack)
{
    const char *channel = file_line("proc/%d/wchan", (int)stack->pid);
    str_copy(stack->wait_channel, sizeof stack->wait_channel,
             channel && !str_eq(channel, "0") ? channel : "");
    stack->wait_channel[strcspn(stack->wait_channel, ".\n")] = '\0';
    const char *text = file_line("proc/%d/syscall", (int)stack->pid);
    char *rest = NULL;
    long number = text ? strtol(text, &rest, 10) : UNKNOWN;
    if (!text || rest == text)
        return;
    unsigned long long first = strtoull(rest, &rest, 16);
    unsigned long long second = strtoull(rest, NULL, 16);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].number != number)
            continue;
        str_copy(stack->call, sizeof stack->call, calls[i].name);
        if (calls[i].subject == OF_DESCRIPTOR)
            name_descriptor(stack, first);
        else if (calls[i].subject == OF_PATH)
            name_path(stack, second);
    }
}

/* Whether its children do the work. */
static bool only_starts_others(const struct tasks *tasks, const struct task *task)
{
    if (str_listed(LAUNCHERS, task->whole.name))
        return true;
    bool has_child = false;
    VEC_EACH (other, &tasks->members) {
        if (other->parent == task->whole.id && other->rank != task->rank)
            return true;
        has_child |= other->parent == task->whole.id && other->whole.state != 'Z';
    }
    return has_child && (str_listed(SHELLS, task->whole.name) ||
                         str_starts(file_line("proc/%d/wchan", task->whole.id), "do_wait"));
}

/* Such as a data loader's workers, which would make every rank look like several. */
static bool helps_a_rank(const struct tasks *tasks, const struct task *task)
{
    for (size_t depth = 0; task && task->rank >= 0 && depth < tasks->members.len; depth++) {
        int rank = task->rank;
        task = find_id(task->parent, tasks->members.at, tasks->members.len, sizeof *task);
        if (task && task->rank == rank && !only_starts_others(tasks, task))
            return true;
    }
    return false;
}

void waits_list(const struct tasks *tasks, struct stacks *stacks)
{
    VEC_EACH (task, &tasks->members) {
        if (stacks->len >= SAMPLE_MAX_PROCESSES || task->whole.state == 'Z' ||
            only_starts_others(tasks, task) || helps_a_rank(tasks, task))
            continue;
        struct stack stack = {.pid = task->whole.id, .rank = task->rank, .state = {task->whole.state}};
        str_copy(stack.program, sizeof stack.program, task->whole.name);
        if (task->whole.state != 'R')
            read_wait(&stack);
        VEC_PUSH(stacks, stack);
    }
}
