/* A chain as a whole: which links carry on, how far it has got, and whether the queued links suffice. */
#include "judge/work/graph.h"

#include <math.h>

enum { MAX_LINKS_NEEDED = 1000 };

/* What the links before the latest have done. */
struct earlier_links {
    double pct;       /* the furthest that one got; 0 if none shows it */
    double elapsed_s; /* that it took to get there */
    bool is_stuck;    /* the last of them got no further than those before it */
};

static const struct job_progress *progress_in_log(const struct job *job)
{
    return job->log && job->log->progress && !isnan(job->log->progress->latest.pct)
               ? &job->log->progress->latest
               : NULL;
}

static bool can_run(const struct submitted_job *link)
{
    return link->started || (link->waiting && !link->blocked);
}

/* The first later link that has run or will. Slurm passes over one that was cancelled. */
static const struct submitted_job *successor_of(const struct submitted_job *link)
{
    const struct submitted_job *next = link->next_link;
    while (next && !can_run(next) && !next->blocked)
        next = next->next_link;
    return next && can_run(next) ? next : NULL;
}

/* A run that began anew is no further than the earlier pace would have taken it. One that took up a
 * checkpoint is, even if that is behind where the last link stopped. */
static bool is_stuck(const struct earlier_links *earlier, const struct job *job, double pct)
{
    if (earlier->pct < 2 || pct > earlier->pct + 0.5)
        return false;
    double elapsed_s =
        (double)(job_phase(job) == PHASE_ENDED ? job->elapsed_s : job->log->read_at - job->start);
    return job_phase(job) == PHASE_ENDED || pct <= 1.15 * earlier->pct * elapsed_s / earlier->elapsed_s ||
           elapsed_s > 0.5 * (double)job->limit_s;
}

/* The run time that the work needs from the start of JOB, its latest link; or NAN. */
static double needed_s(const struct earlier_links *earlier, const struct job *job, bool is_partial)
{
    const struct job_progress *progress = progress_in_log(job);
    bool is_clear = progress && progress->remaining_s >= 0 &&
                    (progress->will_time_out || job_phase(job) == PHASE_ENDED || !job_expects_overrun(job));
    if (is_clear)
        return (double)job_expected_run_s(job);
    return earlier->pct >= 2 && !is_partial ? earlier->elapsed_s * (100 - earlier->pct) / earlier->pct : NAN;
}

static void judge_latest(const struct work_graph *graph, const struct submitted_job *link,
                         const struct earlier_links *earlier, bool is_partial)
{
    struct work_place *place = &graph->places[link->latest];
    double queued_s = 0;
    int64_t limit_s = graph_job(graph, link)->limit_s;
    for (const struct submitted_job *next = link; place->continues && (next = successor_of(next));) {
        limit_s = graph_job(graph, next)->limit_s;
        queued_s += limit_s > 0 ? (double)limit_s : INFINITY;
    }
    const struct job *job = graph_job(graph, link);
    const struct job_progress *progress = progress_in_log(job);
    if (!link->running && !(link->timed_out && place->continues))
        return;
    place->done_pct = (int16_t)(progress ? progress->pct : earlier->pct);
    if (!link->running)
        graph->places[successor_of(link)->latest].done_pct = place->done_pct;
    place->is_stuck = progress ? is_stuck(earlier, job, progress->pct) : earlier->is_stuck;
    double run_s = place->is_stuck ? NAN : needed_s(earlier, job, is_partial);
    if (isnan(run_s) || job->limit_s <= 0 || limit_s <= 0)
        return;
    place->ends_at = job->start + (int64_t)run_s;
    double beyond_s = run_s - (double)(link->running ? job->limit_s : job->elapsed_s);
    /* Each link loses a little to starting up, and to the work since its last checkpoint. */
    if (beyond_s > 1.05 * queued_s && !link->submits_itself && !link->requeues)
        place->links_needed =
            (int32_t)fmin(ceil((1.1 * beyond_s - queued_s) / (double)limit_s), MAX_LINKS_NEEDED);
}

void judge_chain(struct work_graph *graph, const struct submitted_job *first)
{
    struct earlier_links earlier = {0};
    const struct submitted_job *latest = NULL;
    double elapsed_s = 0;
    for (const struct submitted_job *link = first; link; link = link->next_link)
        latest = link->started ? link : latest;
    for (const struct submitted_job *link = first; link; link = link->next_link) {
        struct work_place *place = &graph->places[link->latest];
        const struct submitted_job *next = link->started ? successor_of(link) : NULL;
        const struct job *job = graph_job(graph, link);
        place->resumes = link->resumes;
        place->continues = (next && (next->started || !next->needs_success || job->stops_near_limit)) ||
                           (link->running && (link->submits_itself || link->requeues));
        if (next && link->failed && (next->started || (link->timed_out && place->continues)))
            place->superseded_by = next->base;
        if (link == latest)
            judge_latest(graph, link, &earlier, first->waits_for_unseen || first->is_singleton);
        job = graph_job(graph, link);
        const struct job_progress *progress = progress_in_log(job);
        elapsed_s += (double)MAX_OF(job->elapsed_s, 1);
        if (progress)
            earlier.is_stuck = is_stuck(&earlier, job, progress->pct);
        if (progress && progress->pct > earlier.pct)
            earlier = (struct earlier_links){progress->pct, elapsed_s, false};
    }
}
