#include "probe/cgroup.h"

#include "probe/files.h"
#include "util/str.h"
#include "util/units.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define MOUNT "sys/fs/cgroup"
#define STEP "/step_"
#define NO_LIMIT ((int64_t)1 << 60)

struct memory_files {
    const char *usage, *limit, *peak, *events, *active_file, *inactive_file, *anonymous, *shared;
};

static const struct memory_files v1_files = {"usage_in_bytes", "limit_in_bytes",    "max_usage_in_bytes",
                                             "oom_control",    "total_active_file", "total_inactive_file",
                                             "total_rss",      "total_shmem"};
static const struct memory_files v2_files = {"current",     "max",           "peak", "events",
                                             "active_file", "inactive_file", "anon", "shmem"};

static int open_in(const char *directory, const char *name, int mode)
{
    char *path = xasprintf("%s/%s", directory, name);
    int fd = openat(files_root(), path, mode | O_CLOEXEC);
    free(path);
    return fd;
}

/* v1 counts a kill only in the victim's own cgroup, which goes with its step, but anyone may listen for them.
 */
static void listen_for_oom(struct cgroup *cgroup)
{
    int state = open_in(cgroup->memory, "memory.oom_control", O_RDONLY);
    int control = open_in(cgroup->memory, "cgroup.event_control", O_WRONLY);
    if (state >= 0 && control >= 0) {
        cgroup->oom_events = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
        dprintf(control, "%d %d", cgroup->oom_events, state);
    }
    if (state >= 0)
        close(state);
    if (control >= 0)
        close(control);
}

static void replace(char **field, char *text)
{
    free(*field);
    *field = text;
}

/* LINE is "ID:CONTROLLERS:PATH". The job's cgroup is the parent of the step's, whatever its name. */
static void read_controller(struct cgroup *cgroup, char *line)
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char *step = line ? strstr(line, STEP) : NULL;
    if (!step)
        return;
    *step = '\0';
    bool v2 = !*controllers;
    if (v2 || str_listed(controllers, "freezer"))
        replace(&cgroup->member_mark, xasprintf(":%s:%s" STEP, controllers, line));
    if (v2 || str_listed(controllers, "cpuset"))
        replace(&cgroup->cpuset, xasprintf(MOUNT "/%s%s", controllers, line));
    if (v2 || str_listed(controllers, "memory"))
        replace(&cgroup->memory, xasprintf(MOUNT "/%s%s", controllers, line));
    cgroup->v2 = v2;
}

void cgroup_open(struct cgroup *cgroup)
{
    *cgroup = (struct cgroup){.oom_events = -1};
    for (char *text = file_text("proc/self/cgroup"); text;)
        read_controller(cgroup, strsep(&text, "\n"));
    if (cgroup->memory && !cgroup->v2)
        listen_for_oom(cgroup);
}

void cgroup_close(struct cgroup *cgroup)
{
    free(cgroup->member_mark);
    free(cgroup->cpuset);
    free(cgroup->memory);
    if (cgroup->oom_events >= 0)
        close(cgroup->oom_events);
}

bool cgroup_holds(const struct cgroup *cgroup, int pid, char step[SAMPLE_STEP_SIZE])
{
    char *text = file_line("proc/%d/cgroup", pid);
    char *name = text ? strstr(text, cgroup->member_mark) : NULL;
    if (!name)
        return false;
    name += strlen(cgroup->member_mark);
    str_copy(step, SAMPLE_STEP_SIZE, strsep(&name, "/\n"));
    return true;
}

size_t cgroup_cpus(const struct cgroup *cgroup, int *cpus, size_t most)
{
    /* Not cpuset.cpus.effective: that lists the whole node for a job that is not confined. */
    return cgroup->cpuset ? text_numbers(file_text("%s/cpuset.cpus", cgroup->cpuset), cpus, most) : 0;
}

void cgroup_memory(struct cgroup *cgroup, struct sample *sample)
{
    const char *directory = cgroup->memory;
    const struct memory_files *names = cgroup->v2 ? &v2_files : &v1_files;
    int64_t usage = directory ? file_number("%s/memory.%s", directory, names->usage) : UNKNOWN;
    const char *stat = usage < 0 ? NULL : file_text("%s/memory.stat", directory);
    int64_t active = text_value(stat, names->active_file);
    int64_t inactive = text_value(stat, names->inactive_file);
    if (active < 0 || inactive < 0)
        return;
    /* Shared memory and tmpfs files are on the other lists: they cannot be dropped, so they are real use. */
    int64_t slab = text_value(stat, "slab_reclaimable");
    sample->mem_cache_bytes = MIN_OF(active + inactive + MAX_OF(slab, 0), usage);
    sample->mem_used_bytes = usage - sample->mem_cache_bytes;
    /* v1 charges kernel memory too, most of it cached directory entries, and does not say how much. In v2
     * the counts of cache lag behind the total, so the difference can come out too low. */
    int64_t anonymous = text_value(stat, names->anonymous);
    int64_t shared = text_value(stat, names->shared);
    if (anonymous >= 0 && shared >= 0)
        sample->mem_used_bytes = MAX_OF(anonymous + shared, cgroup->v2 ? sample->mem_used_bytes : 0);
    int64_t limit = file_number("%s/memory.%s", directory, names->limit);
    sample->mem_limit_bytes = limit < NO_LIMIT ? limit : UNKNOWN;
    sample->mem_peak_with_cache_bytes = file_number("%s/memory.%s", directory, names->peak);
    sample->oom_kills = text_value(file_line("%s/memory.%s", directory, names->events), "oom_kill");
    if (cgroup->oom_events >= 0) {
        eventfd_t events = 0;
        cgroup->oom_kills += eventfd_read(cgroup->oom_events, &events) == 0;
        sample->oom_kills = MAX_OF(sample->oom_kills, cgroup->oom_kills);
    }
}
