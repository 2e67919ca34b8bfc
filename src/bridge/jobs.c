/* The query "jobs USERS PARTITIONS IDS", where "" means any. Jobs asked for by id get the detail columns too.
 */
#include "bridge/bridge.h"

#include "model/job_id.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Exported by libslurm, but not declared in slurm.h. */
#if SLURM_SINCE(24, 5)
#define reason_name slurm_job_state_reason_string
#else
#define reason_name slurm_job_reason_string
#endif
extern const char *reason_name(enum job_state_reason reason);
extern const char *slurm_job_state_string(uint32_t state);

static uint32_t raw_id(const slurm_job_info_t *job)
{
#if SLURM_SINCE(26, 5)
    return job->step_id.job_id;
#else
    return job->job_id;
#endif
}

static void put_id(const slurm_job_info_t *job)
{
    if (job->array_task_str)
        bridge_cell("%u_[%s]", job->array_job_id, job->array_task_str);
    else if (job->array_task_id != NO_VAL)
        bridge_cell("%u_%u", job->array_job_id, job->array_task_id);
    else if (job->het_job_id)
        bridge_cell("%u+%u", job->het_job_id, job->het_job_offset);
    else
        bridge_number(raw_id(job));
}

static void put_user(uid_t uid)
{
    /* A lookup may go to LDAP, and a queue holds thousands of jobs of a few hundred users. */
    static struct {
        uid_t uid;
        char name[64];
    } seen[1024];
    size_t slot = uid % COUNT_OF(seen);
    if (!seen[slot].name[0] || seen[slot].uid != uid) {
        const struct passwd *user = getpwuid(uid);
        seen[slot].uid = uid;
        str_copy(seen[slot].name, sizeof seen[slot].name, user ? user->pw_name : format_count(uid).text);
    }
    bridge_text(seen[slot].name);
}

static int64_t time_used(const slurm_job_info_t *job, time_t now)
{
    uint32_t state = job->job_state & JOB_STATE_BASE;
    if (!job->start_time || state == JOB_PENDING)
        return 0;
    if (state == JOB_SUSPENDED)
        return job->pre_sus_time;
    time_t until = state == JOB_RUNNING || !job->end_time ? now : job->end_time;
    int64_t used =
        job->suspend_time ? job->pre_sus_time + until - job->suspend_time : until - job->start_time;
    return MAX_OF(used, 0);
}

static const char summary_titles[] =
    "JobArrayID JobID Cluster Name UserName Account Partition QOS State Reason NodeList Dependency "
    "tres-alloc NumCPUs "
    "NumNodes NumTasks PriorityLong exit_code SubmitTime EligibleTime StartTime EndTime TimeUsed TimeLimit";

static void put_summary(const slurm_job_info_t *job, time_t now)
{
    put_id(job);
    bridge_number(raw_id(job));
    bridge_text(job->cluster);
    bridge_text(job->name);
    put_user(job->user_id);
    bridge_text(job->account);
    bridge_text(job->partition);
    bridge_text(job->qos);
    bridge_text(slurm_job_state_string(job->job_state));
    bridge_text(job->state_desc ? job->state_desc : reason_name((enum job_state_reason)job->state_reason));
    bridge_text(job->nodes);
    bridge_text(job->dependency);
    bridge_text(job->tres_alloc_str ? job->tres_alloc_str : job->tres_req_str);
    bridge_number(job->num_cpus);
    bridge_number(job->num_nodes);
    bridge_number(job->num_tasks);
    bridge_number(job->priority);
    bridge_number(job->exit_code);
    bridge_time(job->submit_time);
    bridge_time(job->eligible_time);
    bridge_time(job->start_time);
    bridge_time(job->end_time);
    bridge_clock(time_used(job, now));
    bridge_minutes(job->time_limit);
}

static const char file_titles[] = "BatchFlag BatchHost Command WorkDir STDOUT STDERR SLUID";

static void put_sluid(const slurm_job_info_t *job)
{
#if SLURM_SINCE(26, 5)
    bridge_text(job->step_id.sluid ? sluid_format(job->step_id.sluid).text : NULL);
#else
    (void)job;
    bridge_text(NULL);
#endif
}

static void put_files(const slurm_job_info_t *job, bool wanted)
{
    const char *const texts[] = {job->batch_host, job->command, job->work_dir, job->std_out, job->std_err};
    bridge_number(job->batch_flag);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        bridge_text(wanted ? texts[i] : NULL);
    put_sluid(job);
}

static const char detail_titles[] = "AllocNodes GroupName STDIN Comment cpus-per-task NTPerNode MinCpus "
                                    "MinMemory tres-per-node tres-per-job tres-per-task Feature "
                                    "Licenses Reservation ReqNodes SchedNodes "
                                    "OverSubscribe Exclusive Nice Requeue RestartCnt Deadline";

static void put_short(uint16_t number)
{
    bridge_text(number >= NO_VAL16 ? NULL : format_count(number).text);
}

static void put_sharing(const slurm_job_info_t *job)
{
#if SLURM_SINCE(26, 5)
    static const char *const sharing[] = {"NO", "YES", "OK"};
    static const char *const exclusive[] = {"NO", "NODE", "USER", "MCS", "TOPO"};
    bridge_text(job->oversubscribe < COUNT_OF(sharing) ? sharing[job->oversubscribe] : NULL);
    bridge_text(job->exclusive < COUNT_OF(exclusive) ? exclusive[job->exclusive] : "NO");
#else
    static const char *const sharing[] = {"NO", "YES", "USER", "MCS"};
    bridge_text(job->shared < COUNT_OF(sharing) ? sharing[job->shared] : "OK");
    bridge_text(NULL);
#endif
}

static void put_detail(const slurm_job_info_t *job)
{
    const struct group *group = getgrgid(job->group_id);

    bridge_text(job->alloc_node);
    bridge_text(group ? group->gr_name : NULL);

    bridge_text(job->std_in);

    bridge_text(job->comment);
    put_short(job->cpus_per_task);
    put_short(job->ntasks_per_node);
    put_short(job->pn_min_cpus);
    bridge_cell("%lluM", (unsigned long long)(job->pn_min_memory & ~MEM_PER_CPU));
    bridge_text(job->tres_per_node);
    bridge_text(job->tres_per_job);
    bridge_text(job->tres_per_task);
    bridge_text(job->features);
    bridge_text(job->licenses);
    bridge_text(job->resv_name);
    bridge_text(job->req_nodes);
    bridge_text(job->sched_nodes);
    put_sharing(job);
    bridge_cell("%lld", (long long)job->nice - NICE_OFFSET);
    bridge_number(job->requeue);
    bridge_number(job->restart_cnt);
    bridge_time(job->deadline);
}

static bool in_partitions(const slurm_job_info_t *job, const char *wanted)
{
    char names[1024];
    str_copy(names, sizeof names, job->partition);
    for (char *rest = names; *wanted && rest;)
        if (str_listed(wanted, strsep(&rest, ",")))
            return true;
    return !*wanted;
}

struct uids {
    VEC_OF(uint32_t);
};

static bool find_users(const char *list, struct uids *uids)
{
    struct strings names = {0};
    strings_split(&names, list, ",");
    bool known = names.len || !*list;
    VEC_EACH (name, &names) {
        const struct passwd *user = getpwnam(*name);
        int64_t number = user ? user->pw_uid : parse_count(*name);
        known &= number >= 0 && number < NO_VAL;
        VEC_PUSH(uids, (uint32_t)number);
    }
    strings_free(&names);
    return known;
}

static bool of_users(const slurm_job_info_t *job, const struct uids *uids)
{
    VEC_EACH (uid, uids)
        if (*uid == job->user_id)
            return true;
    return !uids->len;
}

int bridge_jobs(char *const *arguments)
{
    if (!arguments[1] || !arguments[2] || !arguments[3])
        return 2;

    const char *ids = arguments[3];
    static struct uids uids;
    if (!find_users(arguments[1], &uids)) {
        fputs("sjtop-slurm: error: Invalid user\n", stderr);
        return 1;
    }

    job_info_msg_t *answer = NULL;
    struct job_id id;
    const char *rest = job_id_parse(ids, &id);
    int failed = 0;
    if (rest && !*rest)
        failed = slurm_load_job(&answer, id.base, BRIDGE_FLAGS);
    else if (uids.len == 1)
        failed = slurm_load_job_user(&answer, uids.at[0], BRIDGE_FLAGS);
    else
        failed = slurm_load_jobs(0, &answer, BRIDGE_FLAGS);
    if (failed)
        return bridge_fail();

    bridge_titles(summary_titles);
    bridge_titles(file_titles);
    bridge_titles(*ids ? detail_titles : "");
    bridge_end_row();
    time_t now = time(NULL);
    uid_t caller = getuid();
    for (uint32_t i = 0; i < answer->record_count; i++) {
        const slurm_job_info_t *job = &answer->job_array[i];
        if (!of_users(job, &uids) || !in_partitions(job, arguments[2]))
            continue;
        put_summary(job, now);
        put_files(job, *ids || job->nodes || job->user_id == caller);
        if (*ids)
            put_detail(job);
        bridge_end_row();
    }
    return 0;
}
