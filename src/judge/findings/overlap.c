#include "judge/findings/overlap.h"

#include "util/units.h"

/* Slurm's times are whole seconds. Within one, steps end first, then those too short to measure come and go,
 * then steps start, so that steps in sequence never seem to overlap. */
enum { TICK_END, TICK_BRIEF_START, TICK_BRIEF_END, TICK_START, TICKS };

struct event {
    int64_t tick;
    double change;
};

static int earlier_first(const void *a, const void *b)
{
    return COMPARE(((const struct event *)a)->tick, ((const struct event *)b)->tick);
}

static bool interval_of(const struct step *step, int64_t *start, int64_t *end)
{
    bool lasted = step->elapsed_s >= 0 && step->elapsed_s < INT32_MAX;
    *start = step->start <= 0 && step->end > 0 && lasted ? step->end - step->elapsed_s : step->start;
    *end = step->end <= 0 && step->start > 0 && lasted ? step->start + step->elapsed_s : step->end;
    if (step->sampled)
        *end = INT64_MAX / TICKS - 1;
    return *start > 0 && *end >= *start;
}

static double sweep(const struct job *job, step_amount *amount)
{
    VEC(struct event) events = {0};
    VEC_EACH (step, &job->steps) {
        int64_t start;
        int64_t end;
        double held = amount(job, step);
        if (step_is_probe(step) || step_is_frame(step) || !(held > 0) || !interval_of(step, &start, &end))
            continue;
        bool brief = start == end;
        VEC_PUSH(&events, ((struct event){start * TICKS + (brief ? TICK_BRIEF_START : TICK_START), held}));
        VEC_PUSH(&events, ((struct event){end * TICKS + (brief ? TICK_BRIEF_END : TICK_END), -held}));
    }
    VEC_SORT(&events, earlier_first);
    double now = 0;
    double peak = 0;
    VEC_EACH (event, &events) {
        now += event->change;
        peak = MAX_OF(peak, now);
    }
    VEC_FREE(&events);
    return peak;
}

struct overlap overlap_of(const struct job *job, step_amount *amount)
{
    double frames = 0;
    double largest = 0; /* of any step */
    double largest_inner = 0;
    double inner = 0;
    double sampled = 0;
    double inner_s = 0;
    size_t inner_count = 0;
    bool timed = true;
    VEC_EACH (step, &job->steps) {
        double held = amount(job, step);
        if (!(held > 0) || step_is_probe(step))
            continue;
        int64_t start;
        int64_t end;
        timed &= interval_of(step, &start, &end);
        largest = MAX_OF(largest, held);
        sampled += step->sampled ? held : 0;
        if (step_is_frame(step)) {
            frames += held;
            continue;
        }
        inner += held;
        inner_count++;
        largest_inner = MAX_OF(largest_inner, held);
        inner_s += step->elapsed_s >= 0 ? (double)step->elapsed_s : INFINITY;
    }
    if (timed) {
        double peak = frames + (inner_count > 1 ? sweep(job, amount) : inner);
        return (struct overlap){peak, peak};
    }
    /* Steps that together lasted longer than the job did overlap. Each may be rounded up by a second. */
    bool in_sequence = inner_s <= (double)job->elapsed_s + (double)inner_count;
    return (struct overlap){MAX_OF(largest, sampled),
                            MAX_OF(frames + (in_sequence ? largest_inner : inner), sampled)};
}
