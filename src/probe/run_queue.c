#include "probe/run_queue.h"

#include "probe/files.h"
#include "util/alloc.h"
#include "util/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Shares of the span. A thread that ran for nearly all of it cannot have waited, and is not read. */
#define RAN_THROUGHOUT 0.9
#define WAITED_MUCH 0.2
enum { MIN_READ = 128, MIN_READ_A_CPU = 4 }; /* threads, where only some of a process's are */

/* The threads that waited much. */
struct waiters {
    double wanted, waited; /* in CPUs */
    size_t core_count, job_cores;
    bool unbound; /* they may use as many cores as the job may, so no more of them need be read */
    bool cores[SAMPLE_MAX_CORES]; /* on which any of them may run */
};

/* Returns how many cores the status file allows, and adds them to WAITERS if that is not NULL. */
static size_t allowed_cores(const char *status, struct waiters *waiters)
{
    static const char key[] = "Cpus_allowed_list:\t";
    static int ids[SAMPLE_MAX_CORES];
    const char *list = status ? strstr(status, key) : NULL;
    size_t count = list ? text_numbers(list + strlen(key), ids, COUNT_OF(ids)) : 0;
    for (size_t i = 0; waiters && i < count && ids[i] < SAMPLE_MAX_CORES; i++) {
        waiters->core_count += !waiters->cores[ids[i]];
        waiters->cores[ids[i]] = true;
    }
    return count;
}

/* The probe itself is bound to nothing, so it may run wherever the job may. */
static bool has_few_cores(struct waiters *waiters, int64_t cpus)
{
    if (!waiters->job_cores)
        waiters->job_cores = allowed_cores(file_line("proc/self/status"), NULL);
    return (int64_t)waiters->core_count < cpus && waiters->core_count < waiters->job_cores;
}

/* The share of the span; NAN if the kernel does not say. */
static double read_delay(int pid, struct thread *thread, const struct sample *sample)
{
    const char *text = file_line("proc/%d/task/%d/schedstat", pid, thread->id);
    const char *second = text ? strchr(text, ' ') : NULL;
    int64_t before = thread->delay_ns;
    thread->delay_ns = second ? strtoll(second, NULL, 10) + 1 : 0;
    if (!second)
        return NAN;
    return before ? fmax((double)(thread->delay_ns - before) / 1e6 / (double)sample->span_ms, 0) : 0;
}

static bool is_awake(const struct thread *thread)
{
    return ticks_sum(thread->recent) > 0 || thread->state == 'R';
}

/* Of a process with far more awake threads than CPUs, one in this many is read and stands for the rest. */
static uint32_t one_in_of(const struct task *task, int64_t cpus)
{
    int64_t awake = 0;
    VEC_EACH (thread, &task->threads)
        awake += is_awake(thread);
    uint32_t one_in = 1;
    while (awake / (2 * (int64_t)one_in) >= MAX_OF(MIN_READ, MIN_READ_A_CPU * cpus))
        one_in *= 2;
    return one_in;
}

/* The ids are mixed first, because threads are often bound to cores in turn. */
static bool is_chosen(const struct thread *thread, uint32_t one_in)
{
    return (((uint32_t)thread->id * 2654435761U) >> 16) % one_in == 0;
}

static double waited_share(int pid, struct thread *thread, uint32_t one_in, double span,
                           const struct sample *sample, struct waiters *waiters)
{
    double ran = (double)ticks_sum(thread->recent) / span;
    if ((ran > RAN_THROUGHOUT && ran < 2) || !is_chosen(thread, one_in)) {
        thread->delay_ns = 0;
        return 0;
    }
    if (!is_awake(thread))
        return 0;
    double waited = read_delay(pid, thread, sample);
    if (!(waited > 0))
        return waited;
    waited = fmin(waited, fmax(1 - ran, 0));
    if (waited > WAITED_MUCH && !waiters->unbound &&
        allowed_cores(file_line("proc/%d/task/%d/status", pid, thread->id), waiters)) {
        waiters->wanted += one_in * (ran + waited);
        waiters->waited += one_in * waited;
        waiters->unbound = !has_few_cores(waiters, sample->cpus);
    }
    return one_in * waited;
}

void run_queue_update(struct tasks *tasks, double span, struct sample *sample)
{
    struct waiters waiters = {0};
    double sum = 0;
    bool unread = false;
    VEC_EACH (task, &tasks->members) {
        struct thread *threads = task->threads.len ? task->threads.at : &task->whole;
        uint32_t one_in = one_in_of(task, sample->cpus);
        for (size_t i = 0; i < MAX_OF(task->threads.len, 1); i++) {
            double waited = waited_share(task->whole.id, &threads[i], one_in, span, sample, &waiters);
            unread |= isnan(waited);
            sum += fmax(waited, 0);
        }
    }
    /* A thread may just have ended; or the kernel was built without these counts. */
    if (unread && !file_line("proc/self/schedstat"))
        return;
    sample->cpus_waiting = sum;
    bool bound = !waiters.unbound && waiters.wanted > (double)waiters.core_count + 0.5;
    sample->cpus_waiting_bound = bound ? waiters.waited : 0;
}
