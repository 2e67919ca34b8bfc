/* `sjtop record` inside a job. All that it needs is in the environment, so that ten thousand tasks of an
 * array ask the controller nothing. */
#include "cli/record.h"
#include "source/recording/recorder.h"
#include "source/recording/store.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <signal.h>
#include <unistd.h>

enum { CHECK_MS = 500, MAX_COMPONENTS = 128, MAX_ANCESTORS = 64 };

struct session {
    VEC(struct recorder *) recorders;
    pid_t script;
    struct timer timer;
    bool in_foreground, done;
};

struct process_facts {
    pid_t parent;
    bool lives, is_stepd;
};

static struct process_facts facts_of(pid_t pid)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    struct buf stat = {0};
    struct process_facts facts = {0};
    const char *name_end = buf_read_file(&stat, path, 4 * KIB) == 0 ? strrchr(buf_str(&stat), ')') : NULL;
    if (name_end && strlen(name_end) > 4) {
        facts.lives = name_end[2] != 'Z';
        facts.is_stepd = strstr(stat.data, " (slurmstepd") != NULL;
        facts.parent = (pid_t)strtol(name_end + 4, NULL, 10);
    }
    buf_free(&stat);
    return facts;
}

/* The batch script, or whatever else Slurm started. Without cgroups nothing kills a detached process at the
 * job's end, so the recorder has to notice. */
static pid_t find_script(void)
{
    pid_t pid = getpid();
    for (int i = 0; i < MAX_ANCESTORS && pid > 1; i++) {
        pid_t parent = facts_of(pid).parent;
        if (parent > 0 && facts_of(parent).is_stepd)
            return pid;
        pid = parent;
    }
    return 0;
}

pid_t record_find_script(pid_t *parent)
{
    static bool known;
    static pid_t script;
    static pid_t first_parent;
    if (!known) {
        known = true;
        script = find_script();
        first_parent = getppid();
    }
    if (parent)
        *parent = first_parent;
    return script;
}

static const char *variable_of(const char *name, int64_t component)
{
    char full[80];
    snprintf(full, sizeof full, "%s_HET_GROUP_%d", name, (int)component);
    const char *value = component >= 0 ? getenv(full) : NULL;
    return value || component > 0 ? value : getenv(name);
}

/* COMPONENT is UNKNOWN unless the job is heterogeneous. NULL where the environment makes no sense. */
static struct job *job_from_environment(const struct invocation *call, int64_t component)
{
    const char *array = getenv("SLURM_ARRAY_JOB_ID");
    const char *task = getenv("SLURM_ARRAY_TASK_ID");
    char id[64];
    if (component >= 0)
        snprintf(id, sizeof id, "%.20s+%d", str_or(variable_of("SLURM_JOB_ID", 0), ""), (int)component);
    else if (array && task)
        snprintf(id, sizeof id, "%.20s_%.20s", array, task);
    else
        str_copy(id, sizeof id, getenv("SLURM_JOB_ID"));
    int64_t raw_id = parse_count(variable_of("SLURM_JOB_ID", component));
    int64_t nodes = parse_count(variable_of("SLURM_JOB_NUM_NODES", component));
    struct job *job = raw_id > 0 && raw_id <= UINT32_MAX && nodes <= INT32_MAX ? job_new(id) : NULL;
    if (!job)
        return NULL;
    job->raw_id = (uint32_t)raw_id;
    job->node_count = (int32_t)MAX_OF(nodes, 1);
    job->state = STATE_RUNNING;
    job->start = parse_count(getenv("SLURM_JOB_START_TIME"));
    job->start = job->start > 0 ? job->start : clock_now();
    intern_set(&job->cluster, getenv("SLURM_CLUSTER_NAME"));
    intern_set(&job->nodes, variable_of("SLURM_JOB_NODELIST", component));
    intern_set(&job->user, call->slurm->user);
    intern_set(&job->account, getenv("SLURM_JOB_ACCOUNT"));
    intern_set(&job->partition, getenv("SLURM_JOB_PARTITION"));
    intern_set(&job->qos, getenv("SLURM_JOB_QOS"));
    int64_t gpus = parse_count(getenv("SLURM_GPUS_ON_NODE"));
    if ((getenv("SLURM_GPUS_PER_TASK") || getenv("SLURM_NTASKS_PER_GPU")) && !getenv("SLURM_GPUS") &&
        gpus > 0 && gpus <= INT32_MAX / job->node_count && component < 0) {
        job->gpus = (int32_t)gpus * job->node_count;
        job->detail = xcalloc(1, sizeof *job->detail);
        job->detail->tres_per_task = xstrdup("gres:gpu");
    }
    return job;
}

/* One task orders the mail for its whole array, and a requeued job has ordered it already. */
static bool orders_mail(const struct invocation *call)
{
    const char *first_task = getenv("SLURM_ARRAY_TASK_MIN");
    return cli_option(call, "mail") && parse_count(getenv("SLURM_RESTART_COUNT")) <= 0 &&
           (!first_task || str_eq(first_task, getenv("SLURM_ARRAY_TASK_ID")));
}

static void check(void *context)
{
    struct session *session = context;
    bool trying = false;
    VEC_EACH (recorder, &session->recorders)
        trying |= !recorder_gave_up(*recorder);
    session->done |= !trying || !facts_of(session->script).lives;
    timer_start(&session->timer, CHECK_MS, check, session);
}

/* Slurm's SIGTERM comes some time before its SIGKILL, and some scripts ask for one as a warning and go on. */
static void terminated(void *context)
{
    struct session *session = context;
    VEC_EACH (recorder, &session->recorders)
        recorder_flush(*recorder);
    session->done |= session->in_foreground;
}

static void warn(const char *sentence)
{
    cli_warn("%s", sentence);
}

static int record(const struct invocation *call, const struct jobs *jobs, pid_t script)
{
    static struct session session; /* the signal handler outlives this call */
    session = (struct session){.script = script, .in_foreground = cli_option(call, "foreground") != NULL};
    loop_on_signal(SIGTERM, terminated, &session);
    if (!orders_mail(call))
        record_release_script();
    bool mails = orders_mail(call) && store_take_role(&call->config, jobs->at[0], ROLE_MAIL);
    if (!store_take_role(&call->config, jobs->at[0], ROLE_RECORD)) {
        free(mails ? record_order_mail(call, jobs->at[0], true) : NULL);
        cli_warn(_("Job %s is being recorded already."), jobs->at[0]->id);
        return EXIT_DONE;
    }
    VEC_EACH (job, jobs)
        VEC_PUSH(&session.recorders, recorder_start(&(struct recorder_setup){.config = &call->config,
                                                                             .slurm = call->slurm,
                                                                             .job = *job,
                                                                             .on_its_node = job == jobs->at,
                                                                             .on_trouble = warn}));
    char *error = mails ? record_order_mail(call, jobs->at[0], true) : NULL;
    record_release_script();
    if (error)
        recorder_note(session.recorders.at[0], error);
    free(error);
    if (call->config_error)
        recorder_note(session.recorders.at[0], call->config_error);
    store_prune_if_due(&call->config, clock_now());
    check(&session);
    loop_until(&session.done);
    timer_stop(&session.timer);
    int status = recorder_has_samples(session.recorders.at[0]) ? EXIT_DONE : EXIT_FAILED;
    VEC_EACH (recorder, &session.recorders)
        recorder_stop(*recorder);
    VEC_FREE(&session.recorders);
    return status;
}

int record_own_job(const struct invocation *call)
{
    if (parse_count(getenv("SLURM_PROCID")) > 0) /* under srun, one task is enough */
        return EXIT_DONE;
    pid_t parent = 0;
    pid_t script = record_find_script(&parent);
    if (!script && !getenv("SLURMD_NODENAME"))
        return record_named_job(call, getenv("SLURM_JOB_ID"));
    if (!script)
        script = parent;

    struct jobs jobs = {0};
    int64_t components = MIN_OF(parse_count(getenv("SLURM_HET_SIZE")), MAX_COMPONENTS);
    for (int64_t i = 0; i < MAX_OF(components, 1); i++) {
        struct job *job = job_from_environment(call, components > 0 ? i : UNKNOWN);
        if (job)
            jobs_add(&jobs, job);
    }
    int status = EXIT_DONE;
    if (!jobs.len)
        status = cli_fail(_("SLURM_JOB_ID does not name a job."));
    else if (record_detach(call, orders_mail(call)))
        status = record(call, &jobs, script);
    jobs_free(&jobs);
    return status;
}
