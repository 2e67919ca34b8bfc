#include "judge/groups/array_pace.h"

#include "util/units.h"

#include <math.h>

/* What its log says that a running task takes in all, within its limit; or UNKNOWN. */
static int64_t foretold_s(const struct job *job)
{
    int64_t seconds = job->state == STATE_RUNNING ? job_expected_run_s(job) : UNKNOWN;
    return job->limit_s > 0 ? MIN_OF(seconds, job->limit_s) : seconds;
}

int64_t array_remaining_s(const struct jobs *tasks)
{
    double done = 0;
    double done_s = 0;
    double done_squares = 0;
    double running = 0;
    double foretold = 0;
    double waiting = 0;
    double throttle = INFINITY;
    VEC_EACH (each, tasks) {
        const struct job *job = *each;
        double seconds = (double)MAX_OF(job->state == STATE_COMPLETED ? job->elapsed_s : foretold_s(job), 0);
        done += job->state == STATE_COMPLETED || foretold_s(job) >= 0;
        foretold += foretold_s(job) >= 0;
        done_s += seconds;
        done_squares += seconds * seconds;
        running += job->state == STATE_RUNNING;
        waiting += job_phase(job) == PHASE_WAITING ? (double)job_id_count(job->id) : 0;
        if (strchr(job->id, '%'))
            throttle = strtod(strchr(job->id, '%') + 1, NULL);
    }
    double mean_s = done_s / done;
    bool needs_mean = foretold < running || waiting > 0;
    if ((done < 3 && foretold < running) || running < 1 || !(mean_s >= 1) ||
        (needs_mean && done_squares / done > 2 * mean_s * mean_s))
        return UNKNOWN;
    double work_s = waiting * mean_s;
    double longest_s = waiting > 0 ? mean_s : 0;
    VEC_EACH (job, tasks) {
        double whole_s = foretold_s(*job) >= 0 ? (double)foretold_s(*job) : mean_s;
        double left_s = (*job)->state == STATE_RUNNING ? whole_s - (double)(*job)->elapsed_s : 0;
        if (left_s < -2 * mean_s) /* the quick tasks end first, and say nothing of such a one */
            return UNKNOWN;
        work_s += fmax(left_s, 0);
        longest_s = fmax(longest_s, left_s);
    }
    /* As many go on running at once as do now; the throttle may just have been lowered. */
    return (int64_t)fmax(work_s / fmax(fmin(running, throttle), 1), longest_s);
}
