/* Tells the job's processes from the node's others: by cgroup, or else by ancestry and environment. */
#include "probe/files.h"
#include "probe/tasks.h"

#include "model/step.h"
#include "util/str.h"
#include "util/units.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DOUBTS = 2 };

struct search {
    struct tasks *tasks;
    size_t sorted_members, sorted_outsiders;
};

/* ENVIRONMENT, which may be NULL, must be the file that was last read. */
static const char *variable(const char *environment, const char *name)
{
    size_t len = strlen(name);
    for (size_t at = 0; environment && at < file_length(); at += strlen(environment + at) + 1)
        if (strncmp(environment + at, name, len) == 0 && environment[at + len] == '=')
            return environment + at + len + 1;
    return NULL;
}

const char *member_variable(int pid, const char *name)
{
    return variable(file_text("proc/%d/environ", pid), name);
}

void member_describe(struct task *task)
{
    static const char *const rank_names[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                             "SLURM_PROCID"};
    char *words = file_line("proc/%d/cmdline", task->whole.id);
    for (size_t i = 0; words && i < file_length(); i++)
        if (!words[i])
            words[i] = ' ';
    free(task->command);
    task->command =
        xstrndup(str_or(words ? str_trim(words) : NULL, task->whole.name), SAMPLE_COMMAND_SIZE - 1);

    const char *environment = file_text("proc/%d/environ", task->whole.id);
    const char *step = variable(environment, "SLURM_STEP_ID");
    if (!task->step[0])
        str_copy(task->step, sizeof task->step, str_or(step, "batch"));
    /* A batch script has a SLURM_PROCID too, and is no rank. */
    size_t names = COUNT_OF(rank_names) - (parse_count(task->step) < 0);
    /* RANK is torchrun's, and without LOCAL_RANK could be anyone's. */
    for (size_t i = variable(environment, "LOCAL_RANK") ? 0 : 1; i < names; i++) {
        int64_t rank = parse_count(variable(environment, rank_names[i]));
        if (rank >= 0 && rank <= INT_MAX) {
            task->rank = (int)rank;
            return;
        }
    }
}

static const struct task *find_member(const struct search *search, int pid)
{
    const struct tasks *tasks = search->tasks;
    for (size_t i = tasks->members.len; i > search->sorted_members; i--)
        if (tasks->members.at[i - 1].whole.id == pid)
            return &tasks->members.at[i - 1];
    return find_id(pid, tasks->members.at, search->sorted_members, sizeof *tasks->members.at);
}

static bool is_mine(int pid)
{
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "proc/%d", pid);
    return fstatat(files_root(), path, &status, 0) == 0 && status.st_uid == getuid();
}

/* Without cgroups, a step starts below "slurmstepd: [JOB.STEP]"; an orphan keeps only its environment. */
static bool starts_a_step(const struct tasks *tasks, struct task *task)
{
    const char *environment = file_text("proc/%d/environ", task->whole.id);
    const char *node = variable(environment, "SLURMD_NODENAME");
    if (node && !str_eq(node, tasks->node))
        return false;
    bool marked = node && str_eq(variable(environment, "SLURM_JOB_ID"), tasks->job);
    char prefix[64];
    snprintf(prefix, sizeof prefix, "slurmstepd: [%s.", tasks->job);
    char *title = file_line("proc/%d/cmdline", task->parent);
    if (!str_starts(title, prefix))
        return marked;
    title += strlen(prefix);
    str_copy(task->step, sizeof task->step, strsep(&title, "+ ]"));
    return true;
}

/* Slurm's and sjtop's own, whose work is not the job's. */
static bool is_overhead(const struct task *task)
{
    return str_listed("slurmstepd sjtop " PROBE_STEP_NAME, task->whole.name) ||
           str_starts(task->command, "srun --job-name=" PROBE_STEP_NAME) ||
           (str_eq(task->step, "extern") && str_ends(task->command, "sleep 100000000"));
}

static bool admit(struct search *search, int pid)
{
    struct tasks *tasks = search->tasks;
    char step[SAMPLE_STEP_SIZE] = "";
    bool by_cgroup = tasks->cgroup->member_mark != NULL;
    struct task found = {0};
    if (!(by_cgroup ? cgroup_holds(tasks->cgroup, pid, step) : is_mine(pid)) || !task_read(pid, &found))
        return false;
    const struct task *parent = find_member(search, found.parent);
    struct task task = {.whole.id = pid, .parent = found.parent, .started = found.started};
    task.rank = parent ? parent->rank : UNKNOWN;
    memcpy(task.whole.name, found.whole.name, sizeof task.whole.name);
    str_copy(task.step, sizeof task.step, parent && !by_cgroup ? parent->step : step);
    if (!by_cgroup && !parent && !starts_a_step(tasks, &task))
        return false;
    member_describe(&task);
    if (is_overhead(&task)) {
        free(task.command);
        return false;
    }
    VEC_PUSH(&tasks->members, task);
    return true;
}

static void consider(void *context, int pid)
{
    struct search *search = context;
    struct tasks *tasks = search->tasks;
    if (find_id(pid, tasks->members.at, search->sorted_members, sizeof *tasks->members.at))
        return;
    struct outsider *known = find_id(pid, tasks->outsiders.at, search->sorted_outsiders, sizeof *known);
    if (known)
        known->seen = known->doubts == 0 || !admit(search, pid);
    else if (!admit(search, pid))
        VEC_PUSH(&tasks->outsiders, ((struct outsider){pid, DOUBTS + 1, true}));
}

void members_find(struct tasks *tasks)
{
    struct search search = {tasks, tasks->members.len, tasks->outsiders.len};
    file_each_numbered("proc", "", consider, &search);
    size_t kept = 0;
    tasks->doubting = false;
    VEC_EACH (outsider, &tasks->outsiders) {
        int doubts = MAX_OF(outsider->doubts - 1, 0);
        tasks->doubting |= outsider->seen && doubts;
        if (outsider->seen)
            tasks->outsiders.at[kept++] = (struct outsider){outsider->id, doubts, false};
    }
    tasks->outsiders.len = kept;
    if (kept > search.sorted_outsiders || tasks->doubting)
        VEC_SORT(&tasks->outsiders, compare_ids);
    if (tasks->members.len > search.sorted_members)
        VEC_SORT(&tasks->members, compare_ids);
}
