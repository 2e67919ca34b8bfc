#include "probe/shared_pages.h"

#include "probe/files.h"
#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#include <math.h>
#include <time.h>

#define TIME_SHARE 0.001
#define BURST_MS 250
#define SMALLEST (8 * MIB)
#define LARGEST (32 * GIB) /* a longer walk could hold up the process's own allocations */
enum { REREAD_AFTER = 5 }; /* updates */

static double own_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool is_worth_reading(const struct task *task, int64_t page_bytes)
{
    return task->resident_pages * page_bytes >= SMALLEST && task->resident_pages * page_bytes <= LARGEST;
}

static void read_shares(struct shared_pages *pages, struct task *task, int64_t update)
{
    double before_ms = own_cpu_ms();
    const char *text = file_line("proc/%d/smaps_rollup", task->whole.id);
    int64_t resident = text_value(text, "Rss:");
    int64_t own = text_value(text, "Pss:");
    task->repeated_bytes = own >= 0 && resident > own ? (resident - own) * KIB : 0;
    task->shares_read_at = update;
    pages->spent_ms += own_cpu_ms() - before_ms;
}

/* Until its turn comes, a fork is taken to share what its parent holds: a false peak would stay for good. */
static int64_t repeated_bytes(const struct tasks *tasks, const struct task *task, int64_t page_bytes)
{
    if (task->shares_read_at)
        return MIN_OF(task->repeated_bytes, task->resident_pages * page_bytes);
    const struct task *parent = find_id(task->parent, tasks->members.at, tasks->members.len, sizeof *parent);
    bool is_fork = parent && str_eq(parent->command, task->command);
    return is_fork ? MIN_OF(task->resident_pages, parent->resident_pages) * page_bytes : 0;
}

void shared_pages_update(struct shared_pages *pages, struct tasks *tasks, int64_t page_bytes,
                         struct sample *sample)
{
    size_t large = 0;
    VEC_EACH (task, &tasks->members)
        large += is_worth_reading(task, page_bytes);
    sample->mem_resident_bytes = sample->mem_used_bytes;
    pages->spent_ms = fmax(pages->spent_ms - TIME_SHARE * (double)MIN_OF(sample->span_ms, HOUR * 1000), 0);
    if (large != pages->members)
        pages->changed_at = tasks->updates;
    pages->members = large;
    if (large < 2)
        return;

    for (size_t i = 0; i < tasks->members.len && pages->spent_ms < BURST_MS; i++) {
        struct task *task = &tasks->members.at[pages->next++ % tasks->members.len];
        if (is_worth_reading(task, page_bytes) && (task->shares_read_at < pages->changed_at ||
                                                   tasks->updates - task->shares_read_at >= REREAD_AFTER))
            read_shares(pages, task, tasks->updates);
    }
    VEC_EACH (task, &tasks->members)
        if (is_worth_reading(task, page_bytes))
            sample->mem_used_bytes -= repeated_bytes(tasks, task, page_bytes);
}
