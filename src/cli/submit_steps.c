/* What `sjtop submit` does before and after sbatch. */
#include "cli/submit.h"

#include "analysis/script_check.h"
#include "judge/resubmit/record_check.h"
#include "script/as_submitted.h"
#include "source/archive/submitted.h"
#include "source/slurm/runs.h"
#include "util/child.h"
#include "util/str.h"
#include "util/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK_TIMEOUT_MS = 3000, REMEMBER_WAIT_MS = 1500, STEP_LIFE_S = 20, MAX_CLOCK_ERROR_S = 5 };

typedef void step(const struct sbatch_call *call, struct source *source);

static const char *clusters_of(const struct sbatch_call *call, const struct directives *script)
{
    const char *typed = str_or(directives_value(&call->line.options, "clusters"),
                               directives_value(&call->line.options, "cluster"));
    const char *written = str_or(directives_value(script, "clusters"), directives_value(script, "cluster"));
    return str_or(typed, str_or(getenv("SLURM_CLUSTERS"), written));
}

_Noreturn static void become(step *run, const struct sbatch_call *call, int output)
{
    int null = open("/dev/null", O_RDWR);
    dup2(output, STDOUT_FILENO);
    dup2(null, STDIN_FILENO);
    dup2(null, STDERR_FILENO);
    child_reset_inherited();
    alarm(STEP_LIFE_S);
    struct config config;
    struct directives script;
    config_init(&config);
    free(config_load(&config, NULL));
    directives_read(&script, str_or(call->script, ""), UNKNOWN);
    run(call, source_new(&config, slurm_new(&config, config.slurm_source, clusters_of(call, &script)), NULL));
    _exit(fflush(stdout) != 0);
}

/* Gathers in OUTPUT what RUN writes in time. Returns its process, which may go on, or -1. */
static pid_t run_apart(step *run, const struct sbatch_call *call, int64_t timeout_ms, struct buf *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    pid_t pid = fork();
    if (pid == 0)
        become(run, call, ends[1]);
    close(ends[1]);
    char bytes[4096];
    ssize_t got = 0;
    int64_t until_ms = clock_ms() + timeout_ms;
    while (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, (int)MAX_OF(until_ms - clock_ms(), 0)) > 0 &&
           (got = read(ends[0], bytes, sizeof bytes)) > 0)
        buf_add(output, bytes, (size_t)got);
    close(ends[0]);
    return pid;
}

/* Writes the cluster's name, and then a line for each warning, after a mark of its severity. */
static void check(const struct sbatch_call *call, struct source *source)
{
    struct buf text = {0};
    char *wrapped = call->line.wrapped ? xasprintf("#!/bin/sh\n%s\n", call->line.wrapped) : NULL;
    bool adds_line = script_as_submitted(str_or(wrapped, call->script), &call->line.options, &text);
    const char *cluster = str_or(source->slurm->cluster, "");
    struct script_check check = {.source = source,
                                 .text = text.data,
                                 .len = text.len,
                                 .user = source->slurm->user,
                                 .offline = strchr(cluster, ',') || str_eq(cluster, "all")};
    while (!script_check_update(&check))
        loop_step();
    puts(str_or(site_setting(source->site, "ClusterName"), ""));
    VEC_EACH (finding, &check.findings) {
        if (finding->severity < SEVERITY_WARNING)
            continue;
        printf("%c%s", finding->severity == SEVERITY_CRITICAL ? '!' : ' ',
               wrapped ? "--wrap" : text_clean(str_or(call->line.script, "-")));
        if (!wrapped && finding->line > 2 * adds_line)
            printf(":%d", finding->line - adds_line);
        printf(": %s: %s: %s\n", severity_name(finding->severity), finding->code,
               text_clean(finding->message));
    }
    free(wrapped);
}

bool submit_check(struct sbatch_call *call)
{
    struct buf output = {0};
    bool critical = false;
    pid_t pid = run_apart(check, call, CHECK_TIMEOUT_MS, &output);
    if (pid > 0) /* not awaited: on a dead filesystem it outlives the signal */
        kill(pid, SIGKILL);
    char *rest = output.data;
    const char *cluster = strsep(&rest, "\n");
    call->cluster = rest && *cluster ? xstrdup(cluster) : NULL;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;) {
        critical |= *line == '!';
        cli_warn("%s", line + 1);
    }
    buf_free(&output);
    return critical;
}

/* Under --quiet sbatch prints no id. This is the one new job of the right name, or 0. */
static uint32_t find_new_job(const struct sbatch_call *call, struct slurm *slurm)
{
    struct directives script;
    struct sbatch_request request;
    struct runs_answer queue = {0};
    directives_read(&script, str_or(call->script, ""), UNKNOWN);
    sbatch_request_make(&request, &call->line, &script);
    const char *name = str_or(directives_value(&request.options, "job-name"), request.default_name);
    if (directives_find(&request.options, "test-only") || !directives_find(&request.options, "quiet") ||
        !runs_wait(slurm, RUNS_QUEUED, &(struct job_filter){.user = slurm->user}, &queue))
        return 0;
    uint32_t found = 0;
    VEC_EACH (job, &queue.jobs) {
        if ((*job)->submit < call->began - MAX_CLOCK_ERROR_S || !str_eq((*job)->name, name))
            continue;
        if (found && found != (*job)->key.base)
            return 0;
        found = (*job)->key.base;
    }
    return found;
}

static void remember(const struct sbatch_call *call, struct source *source)
{
    if (!source->archive)
        return;
    uint32_t id = call->id ? (uint32_t)parse_count(call->id) : find_new_job(call, source->slurm);
    if (id)
        archive_submitted(source->archive, &(struct submitted){.cluster = call->cluster,
                                                               .id = id,
                                                               .began = call->began,
                                                               .words = &call->words,
                                                               .environment = environ,
                                                               .directory = call->directory,
                                                               .script_path = call->script_path,
                                                               .script = call->script});
    while (archive_write_now(source->archive))
        loop_step();
}

/* Nothing else has the exact words, so on a slow home the writing goes on after this returns. */
void submit_remember(const struct sbatch_call *call)
{
    struct buf output = {0};
    run_apart(remember, call, REMEMBER_WAIT_MS, &output);
    buf_free(&output);
}
