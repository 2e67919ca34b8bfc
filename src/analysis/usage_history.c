#include "analysis/usage_history.h"

#include <math.h>

#include "analysis/verdict.h"
#include "source/site_watch.h"
#include "source/slurm/runs.h"
#include "source/storage/storage_watch.h"
#include "util/str.h"

#define FIRST_SLICE_S (4 * DAY)
#define USUAL_MAX_SLICE_S (31 * DAY)
enum { JOBS_IN_A_SLICE = 15000, MAX_GROWTH = 4, MANY_JOBS = 1000 };

static void ask_more(struct usage_history *history);

static void take_job(void *context, struct job *job)
{
    struct usage_slice *slice = context;
    struct usage_history *history = slice->history;
    struct tally *tally = &history->tally;
    if (++slice->jobs == MANY_JOBS)
        ask_more(history);
    /* Every slice that it ran in brings a job, and the one that it ended in counts it. */
    int64_t end = job->end > 0 ? MIN_OF(job->end, tally->until) : tally->until;
    if (end <= slice->filter.since || end > slice->filter.until) {
        job_free(job);
        return;
    }
    struct job_facts facts;
    verdict_facts(history->source, job, &facts);
    struct usage_sums part = tally_add(tally, &facts, history->now);
    history->jobs += (size_t)part.jobs;
    history->saw_others |= !source_owns(history->source, job);
    storage_watch_add_past(history->source->storage, job);
    savings_add(&history->savings, job, &facts, &part);
}

static int64_t span_after(const struct usage_slice *slice)
{
    const struct job_filter *filter = &slice->filter;
    double growth = fmin(JOBS_IN_A_SLICE / fmax((double)slice->jobs, 1), MAX_GROWTH);
    int64_t longest_s = MAX_OF(USUAL_MAX_SLICE_S, (slice->history->tally.until - filter->since) / MAX_GROWTH);
    int64_t span_s = (int64_t)((double)(filter->until - filter->since) * growth);
    /* Jobs that wait come with every slice, however short. */
    return MIN_OF(MAX_OF(span_s, DAY), longest_s);
}

static void stop_reading(struct usage_history *history)
{
    for (size_t i = 0; i < COUNT_OF(history->slices); i++) {
        query_cancel(history->slices[i].query);
        history->slices[i].query = NULL;
    }
}

static void slice_done(void *context, const struct query_result *result)
{
    struct usage_slice *slice = context;
    struct usage_history *history = slice->history;
    slice->query = NULL;
    if (result->status == QUERY_OK) {
        history->done_s += slice->filter.until - slice->filter.since;
        history->next_span_s = span_after(slice);
        ask_more(history);
        if (usage_history_is_reading(history))
            return;
    }
    stop_reading(history);
    history->status = result->status;
    history->error = result->message ? xstrdup(result->message) : NULL;
    tally_end(&history->tally);
    savings_end(&history->savings, history->source->site, history->source->config);
}

static void ask_before(struct usage_history *history, struct usage_slice *slice, int64_t until)
{
    history->filter.until = until;
    history->filter.since = MAX_OF(until - history->next_span_s, history->tally.since);
    *slice = (struct usage_slice){.history = history, .filter = history->filter};
    slice->query =
        runs_load(history->source->slurm, RUNS_ACCOUNTED, &slice->filter, take_job, slice_done, slice);
}

/* Once sacct prints, slurmdbd is free again, so a large slice need not be over before the next is asked. */
static void ask_more(struct usage_history *history)
{
    struct usage_slice *unused = NULL;
    for (size_t i = 0; i < COUNT_OF(history->slices); i++) {
        if (!history->slices[i].query)
            unused = &history->slices[i];
        else if (history->slices[i].jobs < MANY_JOBS)
            return;
    }
    if (unused && history->filter.since > history->tally.since)
        ask_before(history, unused, history->filter.since);
}

void usage_history_start(struct usage_history *history, struct source *source,
                         const struct job_filter *filter, int64_t now)
{
    *history =
        (struct usage_history){.source = source, .filter = *filter, .now = now, .next_span_s = FIRST_SLICE_S};
    history->filter.each_size = true;
    tally_init(&history->tally, filter->since, filter->until);
    ask_before(history, &history->slices[0], filter->until);
}

bool usage_history_is_reading(const struct usage_history *history)
{
    return history->slices[0].query || history->slices[1].query;
}

double usage_history_pct(const struct usage_history *history)
{
    return percent_of((double)history->done_s, (double)(history->tally.until - history->tally.since));
}

void usage_history_clear(struct usage_history *history)
{
    stop_reading(history);
    tally_free(&history->tally);
    savings_free(&history->savings);
    free(history->error);
    *history = (struct usage_history){0};
}
