#include "monitor/queue_watch.h"

#include "util/str.h"
#include "util/units.h"

/* In seconds; 0 for once. Slurm works priorities out only every five minutes by default. */
static const int64_t intervals[STANDING_PART_COUNT] = {
    [STANDING_QUEUE] = 2 * MINUTE,
    [STANDING_FACTORS] = 5 * MINUTE,
    [STANDING_SHARES] = 10 * MINUTE,
    [STANDING_AWAITED] = 5 * MINUTE,
};

static void take_answer(void *context, const struct query_result *result)
{
    struct inquiry_feed *own = context;
    own->inquiry->revision += feed_done(&own->feed, result);
}

static struct query *ask(void *context)
{
    struct inquiry_feed *own = context;
    const struct inquiry *inquiry = own->inquiry;
    const struct job *job = inquiry->job;
    struct standing_subject subject = {.user = str_or(job ? job->user : NULL, inquiry->slurm->user),
                                       .job = job};
    return standing_ask(inquiry->slurm, &own->request, &subject);
}

void inquiry_start(struct inquiry *inquiry, struct monitor *monitor, unsigned parts, const struct job *job)
{
    inquiry->slurm = monitor_slurm(monitor);
    inquiry->job = job;
    for (enum standing_part part = 0; inquiry->slurm && part < STANDING_PART_COUNT; part++) {
        struct inquiry_feed *own = &inquiry->parts[part];
        if (!(parts & (1U << part)) || own->inquiry)
            continue;
        own->inquiry = inquiry;
        own->request = (struct standing_request){
            .standing = &inquiry->standing, .part = part, .on_done = take_answer, .context = own};
        own->feed = (struct feed){.ask = ask,
                                  .context = own,
                                  .cost = standing_cost(inquiry->slurm, part),
                                  .interval_ms = intervals[part] * 1000};
        feed_start(monitor_feeds(monitor), &own->feed);
    }
}

void inquiry_refresh(struct inquiry *inquiry, enum standing_part part)
{
    if (inquiry->parts[part].inquiry)
        feed_refresh(&inquiry->parts[part].feed);
}

void inquiry_stop(struct inquiry *inquiry)
{
    for (enum standing_part part = 0; part < STANDING_PART_COUNT; part++) {
        feed_stop(&inquiry->parts[part].feed);
        standing_request_clear(&inquiry->parts[part].request);
    }
    standing_free(&inquiry->standing);
}
