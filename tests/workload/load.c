/* A workload of known size, for the tests and the demo. Build: cc -O1 -pthread -o load load.c */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <getopt.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define DUTY_PERIOD_S 0.1
#define CHECK_PERIOD_S 0.05
#define STACK_BYTES ((size_t)256 * 1024)

static const char usage[] = "Usage: load [OPTION...]\n"
                            "  --busy N       spin in N threads\n"
                            "  --duty PCT     ...for this share of the time (100)\n"
                            "  --sleepers N   keep N more threads asleep\n"
                            "  --mem MIB      hold this much touched memory\n"
                            "  --grow MIB     ...reached at this many MiB a second, not at once\n"
                            "  --ready FILE   create FILE once the threads run and memory is held\n"
                            "It exits 0 at the first of:\n"
                            "  --seconds S    this much wall time once it has started (3600)\n"
                            "  --cpu S        this much CPU time, over all threads\n"
                            "  --until FILE   FILE exists\n";

static struct {
    double busy, duty, sleepers, mem, grow, seconds, cpu;
    const char *ready, *until;
} plan = {.duty = 100, .seconds = 3600};

static _Noreturn void fail(const char *what)
{
    fprintf(stderr, "load: %s\n", what);
    exit(1);
}

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void nap(double seconds)
{
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    nanosleep(&span, NULL);
}

static void *spin(void *unused)
{
    for (;;) {
        double end = read_clock(CLOCK_MONOTONIC) + DUTY_PERIOD_S * plan.duty / 100;
        /* Reading the clock can be a system call, and this should be user time. */
        while (read_clock(CLOCK_MONOTONIC) < end)
            for (volatile int i = 0; i < 50000; i++)
                continue;
        if (plan.duty < 100)
            nap(DUTY_PERIOD_S * (100 - plan.duty) / 100);
    }
    return unused;
}

static void *doze(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void start_threads(int count, void *(*body)(void *))
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (int i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, &attributes, body, NULL) != 0)
            fail("cannot start a thread");
    }
    pthread_attr_destroy(&attributes);
}

/* Returns whether all of the planned memory is now held. */
static bool take_memory(double elapsed)
{
    static size_t held;
    double due = plan.grow > 0 && plan.grow * elapsed < plan.mem ? plan.grow * elapsed : plan.mem;
    for (; held < (size_t)due; held++) {
        void *block = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED)
            fail("out of memory");
        memset(block, 1, MIB);
    }
    return held == (size_t)plan.mem;
}

static double parse_number(const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end != '\0' || !(value >= 0 && value <= 1e9))
        fail("an option needs a number from 0 to 1e9");
    return value;
}

static void parse_options(int argc, char **argv)
{
    const struct {
        const char *name;
        double *number;
        const char **path;
    } table[] = {
        {"busy", &plan.busy, NULL}, {"duty", &plan.duty, NULL},   {"sleepers", &plan.sleepers, NULL},
        {"mem", &plan.mem, NULL},   {"grow", &plan.grow, NULL},   {"seconds", &plan.seconds, NULL},
        {"cpu", &plan.cpu, NULL},   {"ready", NULL, &plan.ready}, {"until", NULL, &plan.until},
    };
    enum { COUNT = sizeof table / sizeof table[0] };
    struct option options[COUNT + 1] = {0};
    for (int i = 0; i < COUNT; i++)
        options[i] = (struct option){table[i].name, required_argument, NULL, i};

    int found;
    while ((found = getopt_long(argc, argv, "", options, NULL)) >= 0 && found < COUNT) {
        if (table[found].number)
            *table[found].number = parse_number(optarg);
        else
            *table[found].path = optarg;
    }
    if (found >= 0 || optind < argc || plan.duty > 100) {
        fputs(usage, stderr);
        exit(2);
    }
}

static bool is_finished(double elapsed)
{
    return elapsed >= plan.seconds || (plan.cpu > 0 && read_clock(CLOCK_PROCESS_CPUTIME_ID) >= plan.cpu) ||
           (plan.until && access(plan.until, F_OK) == 0);
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    /* Touching memory is work too, which would make one busy thread look like two. */
    take_memory(0);
    double start = read_clock(CLOCK_MONOTONIC);
    start_threads((int)plan.sleepers, doze);
    start_threads((int)plan.busy, spin);
    for (;;) {
        double elapsed = read_clock(CLOCK_MONOTONIC) - start;
        if (take_memory(elapsed) && plan.ready) {
            FILE *file = fopen(plan.ready, "w");
            if (!file || fclose(file) != 0)
                fail("cannot create the --ready file");
            plan.ready = NULL;
        }
        if (is_finished(elapsed))
            return 0;
        /* On a busy machine, a thread that keeps waking would count as one more that wants a CPU. */
        bool must_check = plan.grow > 0 || plan.cpu > 0 || plan.until;
        nap(must_check ? CHECK_PERIOD_S : plan.seconds - elapsed);
    }
}
