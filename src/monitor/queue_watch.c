#include "monitor/queue_watch.h"

#include "util/str.h"
#include "util/units.h"

/* In seconds; 0 for once. Slurm works priorities out only every five minutes by default. */
static const int64_t intervals[QUEUE_INFO_PART_COUNT] = {
    [QUEUE_INFO_QUEUE] = 2 * MINUTE,
    [QUEUE_INFO_FACTORS] = 5 * MINUTE,
    [QUEUE_INFO_SHARES] = 10 * MINUTE,
    [QUEUE_INFO_AWAITED] = 5 * MINUTE,
};

static void take_answer(void *context, const struct query_result *result)
{
    struct queue_watch_feed *own = context;
    own->queue_watch->revision += feed_done(&own->feed, result);
}

static struct query *ask(void *context)
{
    struct queue_watch_feed *own = context;
    const struct queue_watch *queue_watch = own->queue_watch;
    const struct job *job = queue_watch->job;
    struct queue_info_subject subject = {.user = str_or(job ? job->user : NULL, queue_watch->slurm->user),
                                         .job = job};
    return queue_info_ask(queue_watch->slurm, &own->request, &subject);
}

void queue_watch_start(struct queue_watch *queue_watch, struct monitor *monitor, unsigned parts,
                       const struct job *job)
{
    queue_watch->slurm = monitor_slurm(monitor);
    queue_watch->job = job;
    for (enum queue_info_part part = 0; queue_watch->slurm && part < QUEUE_INFO_PART_COUNT; part++) {
        struct queue_watch_feed *own = &queue_watch->parts[part];
        if (!(parts & (1U << part)) || own->queue_watch)
            continue;
        own->queue_watch = queue_watch;
        own->request = (struct queue_info_request){
            .queue_info = &queue_watch->queue_info, .part = part, .on_done = take_answer, .context = own};
        own->feed = (struct feed){.ask = ask,
                                  .context = own,
                                  .cost = queue_info_cost(queue_watch->slurm, part),
                                  .interval_ms = intervals[part] * 1000};
        feed_start(monitor_feeds(monitor), &own->feed);
    }
}

void queue_watch_refresh(struct queue_watch *queue_watch, enum queue_info_part part)
{
    if (queue_watch->parts[part].queue_watch)
        feed_refresh(&queue_watch->parts[part].feed);
}

void queue_watch_stop(struct queue_watch *queue_watch)
{
    for (enum queue_info_part part = 0; part < QUEUE_INFO_PART_COUNT; part++) {
        feed_stop(&queue_watch->parts[part].feed);
        queue_info_request_clear(&queue_watch->parts[part].request);
    }
    queue_info_free(&queue_watch->queue_info);
}
