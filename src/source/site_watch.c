#include "source/site_watch.h"

#include "source/slurm/site.h"
#include "util/str.h"
#include "util/units.h"

/* In seconds; 0 for once. Slurm works priorities out only every five minutes by default. */
static const int64_t queue_intervals[QUEUE_INFO_PART_COUNT] = {
    [QUEUE_INFO_QUEUE] = 2 * MINUTE,
    [QUEUE_INFO_FACTORS] = 5 * MINUTE,
    [QUEUE_INFO_SHARES] = 10 * MINUTE,
    [QUEUE_INFO_AWAITED] = 5 * MINUTE,
};

static void take_answer(void *context, const struct query_result *result)
{
    struct site_feed *own = context;
    bool worked = feed_done(&own->feed, result);
    own->forced &= !worked;
    own->watch->revision += worked;
}

static struct query *ask(void *context)
{
    struct site_feed *own = context;
    struct slurm *slurm = own->watch->slurm;
    if (own->part >= SITE_PART_COUNT)
        return queue_info_ask(slurm, &own->request, str_or(own->watch->user, slurm->user), own->watch->job);
    if (!own->forced && site_is_fresh(slurm, own->part))
        return NULL;
    /* The site only refines a verdict, so a controller that is down must not hold that up. */
    enum { TIMEOUT_MS = 5000 };
    int64_t timeout_ms = slurm->timeout_ms;
    slurm->timeout_ms = own->watch->once ? MIN_OF(timeout_ms, TIMEOUT_MS) : timeout_ms;
    struct query *query = site_ask(slurm, own->part, own->watch->user, take_answer, own);
    slurm->timeout_ms = timeout_ms;
    return query;
}

static void start(struct site_watch *watch, const struct source *source, unsigned part, int cost,
                  int64_t interval_s)
{
    struct site_feed *own = &watch->parts[part];
    if (own->watch)
        return;
    *own = (struct site_feed){.watch = watch, .part = part};
    own->request = (struct queue_info_request){.queue_info = &watch->queue_info,
                                               .part = part - SITE_PART_COUNT,
                                               .on_done = take_answer,
                                               .context = own};
    own->feed = (struct feed){.ask = ask,
                              .context = own,
                              .cost = watch->for_command ? 0 : cost,
                              .interval_ms = watch->once || watch->for_command ? 0 : interval_s * 1000};
    feed_start(source->feeds, &own->feed);
}

void site_watch_start(struct site_watch *watch, const struct source *source, unsigned parts, const char *user)
{
    watch->slurm = source->slurm;
    if (!watch->slurm)
        return;
    if (!watch->user)
        watch->user = xstrdup(str_or(user, watch->slurm->user));
    if ((parts & SITE_BIT(SITE_LIMITS)) && !watch->parts[SITE_LIMITS].watch &&
        !str_eq(watch->slurm->site_state.limits_user, watch->user)) {
        site_forget(&watch->slurm->site, SITE_LIMITS);
        watch->slurm->site_state.arrived[SITE_LIMITS] = 0;
    }
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (parts & SITE_BIT(part))
            start(watch, source, part, site_cost(watch->slurm, part), site_interval_s(part));
}

void site_watch_queue(struct site_watch *watch, const struct source *source, unsigned parts,
                      const struct job *job)
{
    watch->slurm = source->slurm;
    watch->job = job;
    for (unsigned part = 0; watch->slurm && part < QUEUE_INFO_PART_COUNT; part++)
        if (parts & (1U << part))
            start(watch, source, SITE_PART_COUNT + part, queue_info_cost(watch->slurm, part),
                  queue_intervals[part]);
}

void site_watch_refresh(struct site_watch *watch, unsigned part)
{
    if (!watch->parts[part].watch)
        return;
    watch->parts[part].forced = true;
    feed_refresh(&watch->parts[part].feed);
}

bool site_watch_is_done(const struct site_watch *watch)
{
    for (unsigned part = 0; part < WATCH_PART_COUNT; part++) {
        const struct feed *feed = &watch->parts[part].feed;
        if (!watch->parts[part].watch || feed->error)
            continue;
        if (part < SITE_PART_COUNT ? !site_knows(&watch->slurm->site, part)
                                   : !feed->answered_at && (feed->query || feed->urgent))
            return false;
    }
    return true;
}

const char *site_watch_wait(const struct site_watch *watch)
{
    while (!site_watch_is_done(watch))
        loop_step();
    return site_watch_error(watch);
}

void site_watch_stop(struct site_watch *watch)
{
    for (unsigned part = 0; part < WATCH_PART_COUNT; part++) {
        feed_stop(&watch->parts[part].feed);
        queue_info_free(&watch->parts[part].request.fresh);
    }
    queue_info_free(&watch->queue_info);
    free(watch->user);
    *watch = (struct site_watch){0};
}

const char *site_watch_error(const struct site_watch *watch)
{
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (watch->parts[part].feed.error && !site_knows(&watch->slurm->site, part))
            return watch->parts[part].feed.error;
    return NULL;
}
