#include "source/slurm/earlier_runs.h"

#include "script/same_script.h"
#include "source/archive/archive_load.h"
#include "source/slurm/few_runs.h"
#include "source/slurm/stored.h"
#include "util/child.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <stdio.h>
#include <sys/stat.h>

enum { WINDOW_DAYS = 30, MAX_COMPARED = 200, FILE_TIMEOUT_MS = 3000 };

struct request {
    struct slurm *slurm;
    struct job *job;
    struct jobs runs;
    struct jobs compared; /* borrowed: the job, and the latest runs that completed */
    bool has_lines;
    char *path;
    struct query *whole, *part;
    struct child *child;
    job_sink *on_job;
    query_done *on_done;
    void *context;
};

/* Runs that were submitted from UNCHANGED_SINCE on had the script as it is now. */
static void finish(struct request *request, int64_t unchanged_since)
{
    bool is_current = unchanged_since != UNKNOWN && request->job->submit >= unchanged_since;
    VEC_EACH (each, &request->runs) {
        struct job *run = *each;
        run->did_same_work = is_current && run->submit >= unchanged_since && same_script(run, request->job);
        job_detail_free(run->detail); /* other runs' arguments have no place in a job file */
        run->detail = NULL;
        archived_free(run->archived);
        run->archived = NULL;
        request->on_job(request->context, run);
    }
    VEC_FREE(&request->runs);
    request->on_done(request->context, &(struct query_result){QUERY_OK, NULL, "", ""});
    query_cancel(request->whole);
}

/* In a child: prints when the script last changed. The ctime also shows a file that was moved into place. */
static int print_change_time(void *context)
{
    const struct request *request = context;
    struct stat script;
    struct stat link;
    struct stat submitted;
    if (stat(request->path, &script) != 0 || lstat(request->path, &link) != 0)
        return EXIT_FAILURE;
    /* Under #SBATCH --chdir the name may lead to another file than the one that the controller took. */
    const char *command = request->job->detail->command;
    if (command && stat(command, &submitted) == 0 &&
        (submitted.st_dev != script.st_dev || submitted.st_ino != script.st_ino))
        return EXIT_FAILURE;
    printf("%lld", (long long)MAX_OF(script.st_ctime, link.st_ctime));
    return EXIT_SUCCESS;
}

static void change_time_known(void *context, const struct child_result *result)
{
    struct request *request = context;
    request->child = NULL;
    finish(request, result->status == 0 ? parse_count(result->output) : UNKNOWN);
}

static void archive_done(void *context, const struct query_result *result)
{
    (void)result;
    struct request *request = context;
    request->part = NULL;
    request->path = same_script_path(request->job);
    if (!request->path) /* the text of --wrap is in the line itself */
        finish(request, request->has_lines ? 0 : UNKNOWN);
    else
        request->child = child_start(&(struct child_spec){.run = print_change_time,
                                                          .deadline_ms = FILE_TIMEOUT_MS,
                                                          .keeps_output = true,
                                                          .on_exit = change_time_known,
                                                          .context = request});
}

static void submit_lines_done(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->has_lines = result->status == QUERY_OK;
    request->part = archive_load(request->slurm, &request->compared, archive_done, request);
}

static void take_run(void *context, struct job *run)
{
    steps_free(&run->steps);
    if (job_phase(run) == PHASE_ENDED)
        jobs_add(&((struct request *)context)->runs, run);
    else
        job_free(run);
}

static void runs_done(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->part = NULL;
    if (result->status != QUERY_OK && result->status != QUERY_TOO_MANY) {
        request->on_done(request->context, result);
        query_cancel(request->whole);
        return;
    }
    struct jobs *compared = &request->compared;
    jobs_add(compared, request->job);
    for (size_t i = request->runs.len; i-- > 0 && compared->len <= MAX_COMPARED;)
        if (request->runs.at[i]->state == STATE_COMPLETED)
            jobs_add(compared, request->runs.at[i]);
    if (compared->len > 1)
        request->part =
            stored_detail(request->slurm, compared->at, compared->len, submit_lines_done, request);
    else
        finish(request, UNKNOWN);
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->part);
    child_abandon(request->child);
    job_free(request->job);
    VEC_FREE(&request->compared);
    jobs_free(&request->runs);
    free(request->path);
    free(request);
}

struct query *earlier_runs_ask(struct slurm *slurm, const struct job *job, job_sink *on_job,
                               query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){
        .slurm = slurm, .job = job_copy(job), .on_job = on_job, .on_done = on_done, .context = context};
    struct job_filter filter = {
        .user = job->user, .name = job->name, .since = clock_now() - WINDOW_DAYS * DAY};
    request->part = few_runs_load(slurm, &filter, take_run, runs_done, request);
    return request->whole = query_of_parts(release, request);
}
