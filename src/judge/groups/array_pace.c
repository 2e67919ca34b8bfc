#include "judge/groups/array_pace.h"

#include "util/units.h"

#include <math.h>

int64_t array_remaining_s(const struct jobs *tasks)
{
    double done = 0;
    double done_s = 0;
    double done_squares = 0;
    double running = 0;
    double waiting = 0;
    double throttle = INFINITY;
    VEC_EACH (each, tasks) {
        const struct job *job = *each;
        double seconds = job->state == STATE_COMPLETED ? (double)MAX_OF(job->elapsed_s, 0) : 0;
        done += job->state == STATE_COMPLETED;
        done_s += seconds;
        done_squares += seconds * seconds;
        running += job->state == STATE_RUNNING;
        waiting += job_phase(job) == PHASE_WAITING ? (double)job_id_count(job->id) : 0;
        if (strchr(job->id, '%'))
            throttle = strtod(strchr(job->id, '%') + 1, NULL);
    }
    double mean_s = done_s / done;
    if (done < 3 || running < 1 || !(mean_s >= 1) || done_squares / done > 2 * mean_s * mean_s)
        return UNKNOWN;
    double work_s = waiting * mean_s;
    double longest_s = waiting > 0 ? mean_s : 0;
    VEC_EACH (job, tasks) {
        double left_s = (*job)->state == STATE_RUNNING ? mean_s - (double)(*job)->elapsed_s : 0;
        if (left_s < -2 * mean_s) /* the quick tasks end first, and say nothing of such a one */
            return UNKNOWN;
        work_s += fmax(left_s, 0);
        longest_s = fmax(longest_s, left_s);
    }
    /* As many go on running at once as do now; the throttle may just have been lowered. */
    return (int64_t)fmax(work_s / fmax(fmin(running, throttle), 1), longest_s);
}
