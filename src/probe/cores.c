#include "probe/cores.h"

#include "probe/files.h"
#include "util/units.h"

/* How far the kernel's count for the job's cores may be from that for its processes: a share of one core, and
 * of each core, for interrupts and rounding. More is someone else's work, and less is clock ticks that a
 * virtual or tickless CPU has lost. */
#define SLACK 0.10
#define SLACK_A_CORE 0.02

void cores_open(struct cores *cores, const struct cgroup *cgroup, int64_t cpus)
{
    int *ids = xcalloc(SAMPLE_MAX_CORES, sizeof *ids);
    size_t count = cgroup_cpus(cgroup, ids, SAMPLE_MAX_CORES);
    *cores = (struct cores){.pinned = count > 0};
    if (!cores->pinned)
        count = (size_t)MIN_OF(MAX_OF(cpus, 1), SAMPLE_MAX_CORES);
    for (size_t i = 0; i < count; i++) {
        struct core *core = VEC_ADD(&cores->list);
        core->id = core->physical = cores->pinned ? ids[i] : (int)i;
        if (cores->pinned)
            text_numbers(file_line("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", core->id),
                         &core->physical, 1);
    }
    free(ids);
}

void cores_free(struct cores *cores)
{
    VEC_FREE(&cores->list);
}

static struct core *find_core(const struct cores *cores, int id)
{
    return find_id(id, cores->list.at, cores->list.len, sizeof *cores->list.at);
}

static double busy(const double used[TIME_KINDS])
{
    return used[TIME_USER] + used[TIME_SYSTEM];
}

/* Returns how many cores' worth the kernel counted, whoever did the work; NAN if it does not say. */
static double read_kernel(struct cores *cores, double span)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, COLUMNS };
    double sum = 0;
    size_t found = 0;
    for (char *text = file_text("proc/stat"); text && (text = strstr(text, "\ncpu"));) {
        struct core *core = find_core(cores, (int)strtol(text + strlen("\ncpu"), &text, 10));
        if (!core)
            continue;
        int64_t columns[COLUMNS];
        for (int i = 0; i < COLUMNS; i++)
            columns[i] = strtoll(text, &text, 10);
        int64_t now[TIME_KINDS] = {columns[USER] + columns[NICE], columns[SYSTEM], columns[IOWAIT]};
        for (int kind = 0; kind < TIME_KINDS; kind++) {
            core->used[kind] = (double)MAX_OF(now[kind] - core->totals[kind], 0) / span;
            core->totals[kind] = now[kind];
        }
        sum += busy(core->used);
        found++;
    }
    return found == cores->list.len ? sum : NAN;
}

struct work {
    int core;
    double used[TIME_KINDS];
};

struct works {
    VEC_OF(struct work);
};

static int busiest_first(const void *a, const void *b)
{
    return COMPARE(busy(((const struct work *)b)->used), busy(((const struct work *)a)->used));
}

static void list_work(const struct tasks *tasks, double span, struct works *works)
{
    struct ticks rest = tasks->unseen;
    VEC_EACH (task, &tasks->members) {
        size_t count = 0;
        const struct thread *threads = task_threads(task, &count);
        struct ticks ended = task->whole.recent;
        for (const struct thread *thread = threads; thread < threads + count; thread++) {
            struct work work = {thread->core,
                                {(double)thread->recent.user / span, (double)thread->recent.system / span}};
            if (thread->state == 'D' && busy(work.used) < 1)
                work.used[TIME_IOWAIT] = 1 - busy(work.used);
            if (busy(work.used) > 0 || thread->state == 'D')
                VEC_PUSH(works, work);
            ended.user -= thread->recent.user;
            ended.system -= thread->recent.system;
        }
        if (ticks_sum(ended) > (int64_t)(SLACK * span)) {
            rest.user += MAX_OF(ended.user, 0);
            rest.system += MAX_OF(ended.system, 0);
        }
    }
    /* Threads and processes that have ended ran somewhere, on one core at a time. */
    double left = (double)ticks_sum(rest) / span;
    double user_share = left > 0 ? (double)rest.user / (double)ticks_sum(rest) : 0;
    for (int i = 0; i < left && i < SAMPLE_MAX_CORES; i++) {
        double part = MIN_OF(left - i, 1);
        VEC_PUSH(works, ((struct work){UNKNOWN, {part * user_share, part * (1 - user_share)}}));
    }
    VEC_SORT(works, busiest_first);
}

static struct core *least_loaded(const struct cores *cores)
{
    struct core *least = cores->list.at;
    VEC_EACH (core, &cores->list)
        if (busy(core->used) + core->used[TIME_IOWAIT] < busy(least->used) + least->used[TIME_IOWAIT])
            least = core;
    return least;
}

static void deal_threads(struct cores *cores, const struct tasks *tasks, double span)
{
    struct works works = {0};
    list_work(tasks, span, &works);
    VEC_EACH (core, &cores->list)
        memset(core->used, 0, sizeof core->used);
    VEC_EACH (work, &works) {
        struct core *core = cores->pinned ? find_core(cores, work->core) : NULL;
        /* A thread is seen only where it ran last, so one that does not fit there has moved. */
        if (!core || busy(core->used) + busy(work->used) > 1 + SLACK)
            core = least_loaded(cores);
        for (int kind = 0; kind < TIME_KINDS; kind++)
            core->used[kind] += work->used[kind];
    }
    VEC_FREE(&works);
}

static int siblings_together(const void *left, const void *right)
{
    const struct core_use *a = left;
    const struct core_use *b = right;
    return a->physical != b->physical ? COMPARE(a->physical, b->physical) : COMPARE(a->id, b->id);
}

static struct core_use in_percent(const struct core *core)
{
    double scale = 100 / MAX_OF(busy(core->used), 1);
    int all = (int)(busy(core->used) * scale + 0.5);
    int system = (int)(core->used[TIME_SYSTEM] * scale + 0.5);
    int iowait = (int)MIN_OF(core->used[TIME_IOWAIT] * 100 + 0.5, 100 - all);
    return (struct core_use){(uint16_t)core->id, (uint16_t)core->physical, (uint8_t)(all - system),
                             (uint8_t)system, (uint8_t)iowait};
}

void cores_update(struct cores *cores, const struct tasks *tasks, double span, struct sample *sample)
{
    int64_t own = ticks_sum(tasks->unseen);
    VEC_EACH (task, &tasks->members)
        own += ticks_sum(task->whole.recent);
    sample->cpus_busy = (double)own / span;
    sample->pinned = cores->pinned;
    double slack = SLACK + SLACK_A_CORE * (double)cores->list.len;
    double counted = cores->pinned ? read_kernel(cores, span) : NAN;
    if (!(fabs(counted - sample->cpus_busy) <= slack)) {
        deal_threads(cores, tasks, span);
    } else if (counted > sample->cpus_busy) {
        /* The little that is over is not the job's either. */
        VEC_EACH (core, &cores->list) {
            core->used[TIME_USER] *= sample->cpus_busy / counted;
            core->used[TIME_SYSTEM] *= sample->cpus_busy / counted;
        }
    }
    VEC_EACH (core, &cores->list)
        VEC_PUSH(&sample->cores, in_percent(core));
    VEC_SORT(&sample->cores, siblings_together);
}
