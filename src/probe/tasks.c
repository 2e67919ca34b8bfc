#include "probe/tasks.h"

#include "probe/files.h"
#include "util/str.h"
#include "util/units.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_USER = 14,
    STAT_SYSTEM,
    STAT_REAPED_USER,
    STAT_REAPED_SYSTEM,
    STAT_THREADS = 20,
    STAT_STARTED = 22,
    STAT_RESIDENT = 24,
    STAT_CORE = 39,
};

static const bool is_wanted[STAT_CORE + 1] = {
    [STAT_PARENT] = true,      [STAT_USER] = true,          [STAT_SYSTEM] = true,
    [STAT_REAPED_USER] = true, [STAT_REAPED_SYSTEM] = true, [STAT_THREADS] = true,
    [STAT_STARTED] = true,     [STAT_RESIDENT] = true,      [STAT_CORE] = true};

/* Sleeping threads are read once in this many updates, unless CPU time is unaccounted for. */
enum { FULL_ROUND = 15, ROUNDING_TICKS = 3, FEW_PROCESSES = 64 };

int compare_ids(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

void *find_id(int id, void *items, size_t count, size_t size)
{
    return count ? bsearch(&id, items, count, size, compare_ids) : NULL;
}

int64_t ticks_sum(struct ticks ticks)
{
    return ticks.user + ticks.system;
}

const struct thread *task_threads(const struct task *task, size_t *count)
{
    *count = MAX_OF(task->threads.len, 1);
    return task->threads.len ? task->threads.at : &task->whole;
}

static bool parse_stat(char *text, int id, struct task *into)
{
    const char *name = text ? strchr(text, '(') : NULL;
    char *rest = name ? strrchr(name, ')') : NULL; /* the last: a name may hold anything */
    if (!rest || strlen(rest) < 4)
        return false;
    *rest = '\0';
    into->whole.id = id;
    str_copy(into->whole.name, sizeof into->whole.name, name + 1);
    into->whole.state = rest[2];
    rest += 3;
    int64_t fields[STAT_CORE + 1] = {0};
    for (int i = STAT_PARENT; i <= STAT_CORE && *rest; i++) {
        if (is_wanted[i])
            fields[i] = strtoll(rest, &rest, 10);
        else
            rest = strchrnul(rest + 1, ' ');
    }
    into->whole.core = (int)fields[STAT_CORE];
    into->whole.total = (struct ticks){fields[STAT_USER], fields[STAT_SYSTEM]};
    into->reaped = (struct ticks){fields[STAT_REAPED_USER], fields[STAT_REAPED_SYSTEM]};
    into->parent = (int)fields[STAT_PARENT];
    into->thread_count = (int)fields[STAT_THREADS];
    into->started = fields[STAT_STARTED];
    into->resident_pages = fields[STAT_RESIDENT];
    return true;
}

bool task_read(int pid, struct task *into)
{
    return parse_stat(file_line("proc/%d/stat", pid), pid, into);
}

static void advance(struct thread *thread, const struct thread *now)
{
    struct ticks before = thread->total;
    int64_t delay_ns = thread->delay_ns;
    *thread = *now;
    thread->delay_ns = delay_ns;
    thread->recent.user = MAX_OF(now->total.user - before.user, 0);
    thread->recent.system = MAX_OF(now->total.system - before.system, 0);
    thread->fresh = true;
}

/* One pass over a process's threads. */
struct listing {
    struct task *task;
    char path[32];
    int directory;
    size_t sorted; /* the threads that were known before it */
};

static void read_thread(const struct listing *listing, struct thread *thread)
{
    struct task now = {0};
    if (parse_stat(file_line_in(listing->directory, "%d/stat", thread->id), thread->id, &now))
        advance(thread, &now.whole);
}

static void list_thread(void *context, int tid)
{
    struct listing *listing = context;
    struct task *task = listing->task;
    struct thread *thread = find_id(tid, task->threads.at, listing->sorted, sizeof *thread);
    if (!thread) {
        thread = VEC_ADD(&task->threads);
        thread->id = tid;
    }
    if (!thread->fresh)
        read_thread(listing, thread);
}

static void read_all_threads(struct listing *listing)
{
    struct task *task = listing->task;
    file_each_numbered(listing->path, "", list_thread, listing);
    size_t kept = 0;
    VEC_EACH (thread, &task->threads)
        if (thread->fresh)
            task->threads.at[kept++] = *thread;
    task->threads.len = kept;
    VEC_SORT(&task->threads, compare_ids);
}

/* Reading every thread is most of what htop costs. Those that were at work usually explain all of the
 * process's CPU time, and then the others are known to have slept. */
static void update_threads(struct task *task, bool every_thread)
{
    struct listing listing = {.task = task, .sorted = task->threads.len};
    snprintf(listing.path, sizeof listing.path, "proc/%d/task", task->whole.id);
    listing.directory = openat(files_root(), listing.path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int64_t unexplained = ticks_sum(task->whole.recent);
    VEC_EACH (thread, &task->threads) {
        bool active = ticks_sum(thread->recent) || thread->state == 'R' || thread->state == 'D';
        thread->recent = (struct ticks){0};
        thread->fresh = false;
        if (active)
            read_thread(&listing, thread);
        unexplained -= ticks_sum(thread->recent);
    }
    bool same_count = (size_t)task->thread_count == task->threads.len;
    bool doubt = every_thread || unexplained > ROUNDING_TICKS + ticks_sum(task->whole.recent) / 100;
    bool all_found = true;
    VEC_EACH (thread, &task->threads) {
        if (same_count && doubt && !thread->fresh)
            read_thread(&listing, thread);
        all_found &= thread->fresh;
    }
    /* Listing them is needed only where some have come or gone. */
    if (!same_count || (doubt && !all_found))
        read_all_threads(&listing);
    if (listing.directory >= 0)
        close(listing.directory);
}

static void update_io(struct tasks *tasks, struct task *task)
{
    static const char *const keys[IO_KINDS] = {"rchar:", "wchar:", "read_bytes:", "write_bytes:"};
    const char *text = file_line("proc/%d/io", task->whole.id);
    for (int kind = 0; text && kind < IO_KINDS; kind++) {
        int64_t total = text_value(text, keys[kind]);
        total = MAX_OF(total, task->io[kind]);
        tasks->io[kind] += total - task->io[kind];
        task->io[kind] = total;
        tasks->io_known = true;
    }
}

static void update_task(struct tasks *tasks, struct task *task, bool every_thread)
{
    struct task now = {0};
    task->whole.fresh = false;
    if (!task_read(task->whole.id, &now) || now.started != task->started)
        return;
    if (now.thread_count > 1 && !task->threads.len && task->thread_count)
        VEC_PUSH(&task->threads, task->whole); /* what it has used so far was its first thread's */
    bool renamed = !str_eq(now.whole.name, task->whole.name);
    bool reaped = ticks_sum(now.reaped) != ticks_sum(task->reaped);
    advance(&task->whole, &now.whole);
    tasks->unseen.user += now.reaped.user - task->reaped.user;
    tasks->unseen.system += now.reaped.system - task->reaped.system;
    task->reaped = now.reaped;
    task->parent = now.parent;
    task->thread_count = now.thread_count;
    task->resident_pages = now.resident_pages;
    if (renamed)
        member_describe(task);
    if (now.thread_count > 1)
        update_threads(task, every_thread);
    else
        VEC_FREE(&task->threads);
    if (every_thread || reaped || ticks_sum(task->whole.recent) || task->whole.state != 'S' ||
        tasks->members.len <= FEW_PROCESSES)
        update_io(tasks, task);
}

static void task_free(struct task *task)
{
    free(task->command);
    VEC_FREE(&task->threads);
}

/* Linux adds a process's totals to its parent's when it is reaped, where they must not count again. */
static void discount(struct tasks *tasks, const struct task *gone)
{
    const struct task *heir = gone;
    for (size_t depth = 0; heir && !heir->whole.fresh && depth < tasks->members.len; depth++)
        heir = find_id(heir->parent, tasks->members.at, tasks->members.len, sizeof *heir);
    if (!heir)
        return;
    tasks->unseen.user -= gone->whole.total.user + gone->reaped.user;
    tasks->unseen.system -= gone->whole.total.system + gone->reaped.system;
    for (int kind = 0; kind < IO_KINDS; kind++)
        tasks->io[kind] -= gone->io[kind];
}

void tasks_update(struct tasks *tasks, int64_t last_pid)
{
    bool every_thread = tasks->updates++ % FULL_ROUND == 0;
    if (last_pid < 0 || last_pid != tasks->last_pid || tasks->doubting)
        members_find(tasks);
    tasks->last_pid = last_pid;
    tasks->unseen = (struct ticks){0};
    memset(tasks->io, 0, sizeof tasks->io);
    VEC_EACH (task, &tasks->members)
        update_task(tasks, task, every_thread);
    VEC_EACH (task, &tasks->members)
        if (!task->whole.fresh)
            discount(tasks, task);
    size_t kept = 0;
    VEC_EACH (task, &tasks->members) {
        if (task->whole.fresh)
            tasks->members.at[kept++] = *task;
        else
            task_free(task);
    }
    tasks->members.len = kept;
    tasks->unseen = (struct ticks){MAX_OF(tasks->unseen.user, 0), MAX_OF(tasks->unseen.system, 0)};
    for (int kind = 0; kind < IO_KINDS; kind++)
        tasks->io[kind] = MAX_OF(tasks->io[kind], 0);
}

void tasks_free(struct tasks *tasks)
{
    VEC_EACH (task, &tasks->members)
        task_free(task);
    VEC_FREE(&tasks->members);
    VEC_FREE(&tasks->outsiders);
}
