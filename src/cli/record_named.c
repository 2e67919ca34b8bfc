/* `sjtop record JOB`, from outside the job. The monitor says when each run of it begins and ends. */
#include "cli/record.h"
#include "cli/watcher.h"
#include "monitor/digest.h"
#include "monitor/monitor.h"
#include "source/recording/recorder.h"
#include "source/recording/store.h"
#include "source/slurm/probe.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* Each is an srun on the login node. */
enum { MAX_JOBS = 16, SLOWER_WHILE_RECORDING = 6 };

struct followed {
    struct entry *entry;
    struct recorder *recorder;
    int64_t start;
};

static void warn(const char *sentence)
{
    cli_warn("%s", sentence);
}

/* False once there is nothing more to record of it. */
static bool follow(const struct invocation *call, struct followed *followed, bool *sampled)
{
    const struct job *job = followed->entry->job;
    if (followed->recorder && (job_phase(job) != PHASE_RUNNING || job->start != followed->start)) {
        recorder_stop(followed->recorder);
        followed->recorder = NULL;
    }
    if (!followed->recorder && job->state == STATE_RUNNING) {
        followed->start = job->start;
        followed->recorder = recorder_start(&(struct recorder_setup){
            .config = &call->config, .slurm = call->slurm, .job = job, .on_trouble = warn});
    }
    *sampled |= followed->recorder && recorder_has_samples(followed->recorder);
    return !state_is_over(job->state) && !(followed->recorder && recorder_gave_up(followed->recorder));
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

/* Drops the jobs that have a recorder, and returns how many are left. With TAKE, this process becomes theirs.
 */
static size_t drop_recorded(const struct invocation *call, struct jobs *jobs, bool take)
{
    for (size_t i = jobs->len; i-- > 0;) {
        if (take ? store_take_role(&call->config, jobs->at[i], ROLE_RECORD)
                 : !store_role_is_taken(&call->config, jobs->at[i], ROLE_RECORD))
            continue;
        job_free(jobs->at[i]);
        VEC_REMOVE(jobs, i);
    }
    return jobs->len;
}

static int record(const struct invocation *call, struct jobs *jobs)
{
    static bool stopped;
    record_release_script();
    if (cli_option(call, "mail"))
        store_take_role(&call->config, jobs->at[0], ROLE_MAIL);
    if (!drop_recorded(call, jobs, true))
        return EXIT_DONE;
    loop_on_signal(SIGTERM, set_flag, &stopped);
    if (cli_option(call, "foreground"))
        loop_on_signal(SIGINT, set_flag, &stopped);
    struct config config = call->config;
    struct source *source = source_new(&config, call->slurm, NULL);
    struct monitor *monitor = monitor_new(source, NULL);
    struct followed followed[MAX_JOBS] = {{0}};
    for (size_t i = 0; i < jobs->len; i++)
        followed[i].entry = monitor_hold(monitor, jobs->at[i]);
    store_prune_if_due(&call->config, clock_now());
    /* The probe tells more than sstat could. */
    config.refresh_usage = 365 * DAY;
    bool sampled = false;
    while (!stopped) {
        bool going = false;
        bool waiting = false;
        for (size_t i = 0; i < jobs->len; i++) {
            going |= follow(call, &followed[i], &sampled);
            waiting |= !followed[i].recorder || !recorder_is_sampling(followed[i].recorder);
        }
        if (!going)
            break;
        double every_s = call->config.refresh_jobs * (waiting ? 1 : SLOWER_WHILE_RECORDING);
        if (every_s < config.refresh_jobs)
            monitor_refresh(monitor);
        config.refresh_jobs = every_s;
        loop_step();
    }
    for (size_t i = 0; i < jobs->len; i++)
        recorder_stop(followed[i].recorder);
    monitor_free(monitor);
    source_free(source);
    return sampled ? EXIT_DONE : cli_fail(_("Nothing was recorded."));
}

/* NULL, or why it is no use to start, to be freed. */
static char *refusal(const struct invocation *call, const struct jobs *jobs, const char *argument)
{
    if (!jobs->len)
        return xasprintf(_("Job %s has ended, so there is nothing left to record."), argument);
    VEC_EACH (each, jobs) {
        if ((*each)->key.kind == ID_RANGE || jobs->len > MAX_JOBS)
            return xasprintf(
                _("From outside, an array can be recorded only as up to %d tasks that have started. "
                  "Name one, or put \"sjtop record\" in its script."),
                MAX_JOBS);
        struct job running = **each;
        running.state = STATE_RUNNING;
        char *why = probe_forbidden(call->slurm, &call->config, &running, running.node_count);
        if (why)
            return why;
        cli_sample_memory(call, *each);
        if (live_is_short_of_memory(*each, &call->config))
            return xstrdup(
                _("The job is almost out of memory, and the probe would count against its limit."));
    }
    char *probe = path_of_helper("sjtop-probe");
    char *directory = store_directory(&call->config);
    int error = directory ? path_make_dirs(directory) : ENOENT;
    if (!error && access(directory, W_OK | X_OK) != 0)
        error = errno;
    char *why = NULL;
    if (!probe)
        why = xstrdup(_("sjtop-probe is not installed. Run make install again."));
    else if (error)
        why = xasprintf(_("Cannot write recordings to %s: %s. Set another [history] dir."),
                        str_or(directory, "~"), strerror(error));
    free(directory);
    free(probe);
    return why;
}

int record_named_job(const struct invocation *call, const char *argument)
{
    struct jobs jobs = {0};
    int status = cli_find_jobs(call, argument, &jobs);
    if (status != EXIT_DONE)
        return status;
    while (jobs.len && state_is_over(jobs.at[jobs.len - 1]->state))
        job_free(jobs.at[--jobs.len]);
    char *id = cli_job_id(argument);
    char *error = refusal(call, &jobs, id);
    if (!error && cli_option(call, "mail") && !store_role_is_taken(&call->config, jobs.at[0], ROLE_MAIL))
        error = record_order_mail(call, jobs.at[0], !strchr(id, '_'));
    if (error) {
        status = cli_fail("%s", error);
    } else if (!drop_recorded(call, &jobs, false)) {
        cli_warn(_("Job %s is being recorded already."), id);
    } else {
        if (isatty(STDERR_FILENO))
            cli_warn(_("Recording job %s until it ends; see it with: sjtop report %s"), id, id);
        if (record_detach(call, false))
            status = record(call, &jobs);
    }
    free(error);
    free(id);
    jobs_free(&jobs);
    return status;
}
