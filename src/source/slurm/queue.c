#include "source/slurm/queue.h"

#include "source/archive/archive.h"
#include "util/buf.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

#include <sys/wait.h>

#define SUMMARY(X) \
    X(id, "JobArrayID") \
    X(raw_id, "JobID") \
    X(cluster, "Cluster") \
    X(name, "Name") \
    X(user, "UserName") \
    X(account, "Account") \
    X(partition, "Partition") \
    X(qos, "QOS") \
    X(state, "State") \
    X(reason, "Reason") \
    X(nodes, "NodeList") \
    X(dependency, "Dependency") \
    X(tres, "tres-alloc") \
    X(cpus, "NumCPUs") \
    X(node_count, "NumNodes") \
    X(tasks, "NumTasks") \
    X(priority, "PriorityLong") \
    X(exit_code, "exit_code") \
    X(submit, "SubmitTime") \
    X(eligible, "EligibleTime") \
    X(start, "StartTime") \
    X(end, "EndTime") \
    X(used, "TimeUsed") \
    X(limit, "TimeLimit")

#define AS_INDEX(member, column) AT_##member,
#define AS_NAME(member, column) column,
enum { SUMMARY(AS_INDEX) JOB_DETAILS(AS_INDEX) };
enum { BRIEF_COUNT = AT_std_err + 1 };
/* Every release of squeue leaves a column that it does not know empty, and says so only on stderr. */
static const char *const columns[] = {SUMMARY(AS_NAME) JOB_DETAILS(AS_NAME)};

struct request {
    struct strings ids;
    struct archive *archive;
    const char *caller, *cluster;
    job_sink *on_job;
    query_done *on_done;
    void *context;
};

static const char *present(const char *text)
{
    return str_empty(text) || str_eq(text, "(null)") || strcasecmp(text, "N/A") == 0 ? NULL : text;
}

static int32_t positive(const char *text)
{
    int64_t count = parse_count(text);
    return count > 0 && count < INT32_MAX ? (int32_t)count : UNKNOWN;
}

static char *copy_if_present(const char *text)
{
    return present(text) ? xstrdup(text) : NULL;
}

static void forget(char **text)
{
    free(*text);
    *text = NULL;
}

static struct job_detail *read_detail(const struct job *job, char *const *cells, bool brief)
{
    struct job_detail *detail = xcalloc(1, sizeof *detail);
    detail->brief = brief;
#define X(member, column) \
    detail->member = brief && AT_##member > AT_std_err ? NULL : copy_if_present(cells[AT_##member]);
    JOB_DETAILS(X)
#undef X
    /* squeue makes up the names that were not given, and gets an array's wrong. */
    if (str_eq(detail->std_err, detail->std_out))
        forget(&detail->std_err);
    char *made_up = xasprintf("%s/slurm-%u.out", str_or(detail->work_dir, ""), job->raw_id);
    if (str_eq(detail->std_out, made_up))
        forget(&detail->std_out);
    free(made_up);
    return detail;
}

static void read_exit(struct job *job, const char *text)
{
    /* A wait status, or from Slurm 23.02 on "code:signal". */
    char code[16];
    str_copy(code, sizeof code, text);
    char *signal = strchr(code, ':');
    if (signal)
        *signal++ = '\0';
    int64_t status = parse_count(code);
    if (status < 0 || status > UINT16_MAX)
        return;
    job->exit_code = (int16_t)(signal ? status : WEXITSTATUS((int)status));
    job->exit_signal = (int16_t)(signal ? parse_count(signal) : WTERMSIG((int)status));
}

static void read_summary(struct job *job, char *const *cells)
{
    int32_t raw_id = positive(cells[AT_raw_id]);
    job->raw_id = raw_id > 0 ? (uint32_t)raw_id : job->raw_id;
    job->cluster = intern(present(cells[AT_cluster]));
    job->name = intern(cells[AT_name]);
    job->user = intern(cells[AT_user]);
    job->account = intern(present(cells[AT_account]));
    job->partition = intern(present(cells[AT_partition]));
    job->qos = intern(present(cells[AT_qos]));
    job->nodes = intern(present(cells[AT_nodes]));
    job->dependency = intern(present(cells[AT_dependency]));
    char *folder = work_folder_in(cells[AT_command]);
    folder = folder ? folder : work_folder_in(cells[AT_std_out]);
    job->workflow_folder = intern(folder);
    free(folder);
    /* A job that waits keeps no detail, and only its directory tells Nextflow's runs apart. */
    if (str_starts(job->name, "nf-"))
        job->work_dir = intern(present(cells[AT_work_dir]));
    job->state = state_parse(cells[AT_state]);
    /* To the controller these mean that it will run again; in accounting they name a run that has ended. */
    if (job->state == STATE_REQUEUED || job->state == STATE_RESIZING)
        job->state = job->state == STATE_REQUEUED ? STATE_PENDING : STATE_RUNNING;
    enum job_phase phase = job_phase(job);
    if (phase == PHASE_WAITING || !str_eq(cells[AT_reason], "None"))
        job->reason = intern(present(cells[AT_reason]));
    job->cpus = positive(cells[AT_cpus]);
    job->node_count = positive(cells[AT_node_count]);
    job->tasks = positive(cells[AT_tasks]);
    job_set_tres(job, present(cells[AT_tres]));
    job->priority = parse_count(cells[AT_priority]);
    job->submit = parse_time(cells[AT_submit]);
    job->eligible = parse_time(cells[AT_eligible]);
    job->start = parse_time(cells[AT_start]);
    job->elapsed_s = parse_limit(cells[AT_used]);
    job->limit_s = parse_limit(cells[AT_limit]);
    job->from_controller = true;
    if (phase == PHASE_ENDED) {
        job->accounted = !job->nodes; /* it never ran, so there is nothing to wait for */
        job->end = parse_time(cells[AT_end]);
        read_exit(job, cells[AT_exit_code]);
    }
}

static bool is_wanted(const struct request *request, const struct job *job)
{
    VEC_EACH (id, &request->ids)
        if (job_id_selects(*id, job->id) || parse_count(*id) == job->raw_id)
            return true;
    return !request->ids.len;
}

/* Logs outside a job's directory may count against another quota. */
static bool logs_elsewhere(char *const *cells)
{
    size_t len = strlen(cells[AT_work_dir]);
    for (int at = AT_std_out; at <= AT_std_err; at++)
        if (*cells[at] == '/' && !str_starts(cells[at], "/dev/") &&
            !(str_starts(cells[at], cells[AT_work_dir]) && cells[at][len] == '/'))
            return true;
    return false;
}

static void take_row(void *context, char *const *cells)
{
    struct request *request = context;
    struct job *job = job_new(cells[AT_id]);
    if (!job)
        return;
    read_summary(job, cells);
    if (request->cluster) /* actions find their cluster by it */
        intern_set(&job->cluster, request->cluster);
    if (!is_wanted(request, job)) {
        job_free(job);
        return;
    }
    /* The list brings the names of the caller's logs along, which would otherwise cost a request a job. */
    bool is_own = str_eq(job->user, request->caller);
    bool keeps_detail = request->ids.len || (is_own && (job->nodes || logs_elsewhere(cells)));
    if (is_own && !job->nodes)
        job->work_dir = intern(present(cells[AT_work_dir]));
    bool is_new = is_own && archive_wants(request->archive, job);
    if (keeps_detail || is_new)
        job->detail = read_detail(job, cells, !request->ids.len);
    if (is_new)
        archive_see(request->archive, job);
    if (!keeps_detail) {
        job_detail_free(job->detail);
        job->detail = NULL;
    }
    request->on_job(request->context, job);
}

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    static const struct query_result nothing_found = {.errors = "", .output = ""};
    request->on_done(request->context, result->status == QUERY_NO_JOB ? &nothing_found : result);
}

static void release(void *context)
{
    struct request *request = context;
    strings_free(&request->ids);
    free(request);
}

/* Slurm is asked for whole arrays, since a task that still waits has no record of its own. */
static char *split_ids(const char *ids, struct strings *each)
{
    struct buf bases = {0};
    struct job_id id;
    for (const char *end; (end = job_id_parse(ids, &id)); ids = end + (*end == ',')) {
        strings_addf(each, "%.*s", (int)(end - ids), ids);
        buf_join(&bases, ",", format_count(id.base).text);
    }
    return buf_take(&bases);
}

struct query *queue_jobs(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                         query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.caller = slurm->user,
                                .archive = slurm->archive,
                                .cluster = slurm->name,
                                .on_job = on_job,
                                .on_done = on_done,
                                .context = context};
    char *bases = split_ids(filter->ids, &request->ids);

    struct query_spec spec = query_table(columns, *bases ? COUNT_OF(columns) : BRIEF_COUNT);
    strings_add_all(&spec.bridge, "jobs", str_or(filter->user, ""), str_or(filter->partition, ""), bases,
                    NULL);
    strings_add_all(&spec.command, "squeue", "--all", "--states=all", "--noconvert", "--sort=i", NULL);
    slurm_add_cluster_or_local(slurm, &spec.command);
    query_add_format(&spec);
    if (filter->user)
        strings_addf(&spec.command, "--user=%s", filter->user);
    if (filter->partition)
        strings_addf(&spec.command, "--partition=%s", filter->partition);
    if (*bases)
        strings_addf(&spec.command, "--jobs=%s", bases);
    free(bases);
    spec.on_row = take_row;
    spec.on_done = take_end;
    spec.context = request;
    spec.release = release;
    return query_start(slurm, &spec);
}

int queue_cost(const struct slurm *slurm)
{
    return slurm->bridge ? 1 : 2;
}
