#include "analysis/job_script.h"

#include "source/archive/archive.h"
#include "source/archive/archive_load.h"
#include "source/slurm/runs.h"

enum { CONTROLLER_REMEMBERS_S = 10 * MINUTE, CONTROLLER_TIMEOUT_MS = 2000 };

static void ask_controller(struct slurm *slurm, const struct job *job)
{
    struct runs_answer answer = {0};
    int64_t timeout_ms = slurm->timeout_ms;
    slurm->timeout_ms = MIN_OF(timeout_ms, CONTROLLER_TIMEOUT_MS);
    runs_wait(slurm, RUNS_QUEUED, &(struct job_filter){.ids = job->id}, &answer);
    slurm->timeout_ms = timeout_ms;
    runs_answer_clear(&answer);
}

struct job *job_script_load(const struct source *source, const struct job *job)
{
    struct job *copy = job_copy(job);
    if (!source_owns(source, job) || !archive_is_usable(source->archive))
        return copy;
    /* The archive keeps what the controller answers, and this may be the last chance for the script. */
    if (job->script_changed && !job->from_controller && !job_script_archived(job) &&
        clock_now() - job->end < CONTROLLER_REMEMBERS_S)
        ask_controller(source->slurm, job);
    archive_flush(source->archive);
    struct outcome outcome = {0};
    archive_load_with_file(source->slurm, copy, outcome_set, &outcome);
    outcome_wait(&outcome);
    return copy;
}
