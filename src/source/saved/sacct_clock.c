#include "source/saved/sacct_clock.h"

#include <stdlib.h>
#include <time.h>

#include "util/units.h"

/* What the clock showed, as seconds, whatever the zone that the date was read in. */
static int64_t shown_at(int64_t epoch)
{
    struct tm local;
    return localtime_r(&(time_t){epoch}, &local) ? epoch + local.tm_gmtoff : epoch;
}

static bool spans_change(int64_t start, int64_t end, int64_t elapsed_s)
{
    if (start <= 0 || end <= 0)
        return false;
    int64_t shown_s = shown_at(end) - shown_at(start);
    return (shown_s < 0 && shown_s >= -HOUR) || (elapsed_s >= 0 && llabs(elapsed_s - shown_s - HOUR) <= 2);
}

bool clock_went_back(const struct job *job)
{
    if (job->steps.len < 2)
        return false;
    if (job->start > 0 && job->end > 0 && job->elapsed_s >= 0 && job->end - job->start <= job->elapsed_s + 2)
        return spans_change(job->start, job->end, job->elapsed_s);
    VEC_EACH (step, &job->steps)
        if (spans_change(step->start, step->end, step->elapsed_s))
            return true;
    return false;
}

/* The hour that came twice is over by an hour after the first end of all that spanned the change. */
static int64_t surely_after(const struct job *job)
{
    int64_t first_end =
        spans_change(job->start, job->end, job->elapsed_s) ? shown_at(job->end) : INT64_MAX - HOUR;
    VEC_EACH (step, &job->steps)
        if (spans_change(step->start, step->end, step->elapsed_s))
            first_end = MIN_OF(first_end, shown_at(step->end));
    return first_end + HOUR;
}

void clock_correct(struct job *job)
{
    int64_t sure = surely_after(job);
    const struct step *last_across = NULL;
    VEC_EACH (step, &job->steps) {
        if (!step_is_frame(step) && spans_change(step->start, step->end, step->elapsed_s))
            last_across = step;
    }
    int64_t first = job->start > 0 ? job->start : job->steps.at->start;
    int64_t zone_s = shown_at(first) - first;
    int64_t across_end = last_across ? shown_at(last_across->end) : UNKNOWN;

    /* Steps are listed as they started, so once one is after the change, the rest are. */
    bool after = false;
    int64_t previous = 0;
    VEC_EACH (step, &job->steps) {
        if (step->start <= 0 || step->end <= 0)
            continue;
        int64_t start = shown_at(step->start);
        int64_t end = shown_at(step->end);
        bool spans = spans_change(step->start, step->end, step->elapsed_s);
        bool is_inner = !step_is_frame(step);
        if (is_inner && (!last_across || step > last_across)) {
            bool follows = last_across && start >= across_end && start < across_end + MINUTE;
            after = after || start < previous || end >= sure || follows;
        }
        previous = is_inner ? start : previous;
        step->start = start - zone_s + (after && is_inner ? HOUR : 0);
        step->end = end - zone_s + (spans || (after && is_inner) ? HOUR : 0);
    }
}
