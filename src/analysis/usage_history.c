#include "analysis/usage_history.h"

#include <math.h>

#include "analysis/verdict.h"
#include "source/site_watch.h"
#include "source/slurm/sacct.h"
#include "util/str.h"

#define FIRST_SLICE_S (4 * DAY)
#define USUAL_LONGEST_SLICE_S (31 * DAY)
enum { JOBS_IN_A_SLICE = 15000, MOST_GROWTH = 4 };

static void take_job(void *context, struct job *job)
{
    struct usage_history *history = context;
    const struct job_filter *slice = &history->slice;
    struct tally *tally = &history->tally;
    history->slice_jobs++;
    /* Every slice that it ran in brings a job, and the one that it ended in counts it. */
    int64_t end = job->end > 0 ? MIN_OF(job->end, tally->until) : tally->until;
    if (end <= slice->since || end > slice->until) {
        job_free(job);
        return;
    }
    struct job_facts facts;
    verdict_facts(history->source, job, &facts);
    struct usage_sums part = tally_add(tally, &facts, history->now);
    history->jobs += (size_t)part.jobs;
    history->saw_others |= !source_owns(history->source, job);
    savings_add(&history->savings, job, &facts, &part);
}

static void slice_done(void *context, const struct query_result *result);

static void ask_before(struct usage_history *history, int64_t until, int64_t span_s)
{
    history->slice.until = until;
    history->slice.since = MAX_OF(until - span_s, history->tally.since);
    history->slice_jobs = 0;
    history->query = sacct_jobs(history->source->slurm, &history->slice, take_job, slice_done, history);
}

static int64_t next_span(const struct usage_history *history)
{
    const struct job_filter *slice = &history->slice;
    double growth = fmin(JOBS_IN_A_SLICE / fmax((double)history->slice_jobs, 1), MOST_GROWTH);
    int64_t longest_s = MAX_OF(USUAL_LONGEST_SLICE_S, (history->tally.until - slice->since) / MOST_GROWTH);
    int64_t span_s = (int64_t)((double)(slice->until - slice->since) * growth);
    /* Jobs that wait come with every slice, however short. */
    return MIN_OF(MAX_OF(span_s, DAY), longest_s);
}

static void slice_done(void *context, const struct query_result *result)
{
    struct usage_history *history = context;
    history->query = NULL;
    if (result->status == QUERY_OK && history->slice.since > history->tally.since) {
        ask_before(history, history->slice.since, next_span(history));
        return;
    }
    history->status = result->status;
    history->error = result->message ? xstrdup(result->message) : NULL;
    tally_end(&history->tally);
    savings_end(&history->savings, site_shared(), history->source->config);
}

void usage_history_start(struct usage_history *history, struct source *source,
                         const struct job_filter *filter, int64_t now)
{
    *history = (struct usage_history){.source = source, .slice = *filter, .now = now};
    history->slice.each_size = true;
    tally_init(&history->tally, filter->since, filter->until);
    ask_before(history, filter->until, FIRST_SLICE_S);
}

double usage_history_pct(const struct usage_history *history)
{
    const struct tally *tally = &history->tally;
    return percent_of((double)(tally->until - history->slice.until), (double)(tally->until - tally->since));
}

void usage_history_clear(struct usage_history *history)
{
    query_cancel(history->query);
    tally_free(&history->tally);
    savings_free(&history->savings);
    free(history->error);
    *history = (struct usage_history){0};
}
