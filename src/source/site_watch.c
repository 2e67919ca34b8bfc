#include "source/site_watch.h"

#include "source/slurm/site.h"
#include "source/slurm/site_text.h"
#include "util/str.h"
#include "util/units.h"

/* How long an answer serves, in seconds. */
static const int64_t fresh_for[SITE_PART_COUNT] = {
    [SITE_CONFIG] = HOUR,       [SITE_PARTITIONS] = 10 * MINUTE,
    [SITE_NODES] = MINUTE,      [SITE_RESERVATIONS] = 5 * MINUTE,
    [SITE_LIMITS] = 2 * MINUTE, [SITE_QOS_RULES] = 10 * MINUTE,
};

static struct {
    struct site site;
    uint64_t revision;
    int64_t arrived[SITE_PART_COUNT];
    bool stale[SITE_PART_COUNT];
    char limits_user[128];
    loop_callback *listener;
    void *listener_context;
} shared;

const struct site *site_shared(void)
{
    return &shared.site;
}

uint64_t site_shared_revision(void)
{
    return shared.revision;
}

int64_t site_shared_at(enum site_part part)
{
    return shared.arrived[part];
}

void site_shared_await(void)
{
    shared.site.awaited = SITE_FOR_FINDINGS & ~shared.site.known;
}

void site_shared_listen(loop_callback *listener, void *context)
{
    shared.listener = listener;
    shared.listener_context = context;
}

static void take_answer(void *context, const struct query_result *result)
{
    struct site_feed *own = context;
    bool first = !shared.arrived[own->part] && (SITE_FOR_FINDINGS & SITE_BIT(own->part));
    shared.site.awaited &= ~SITE_BIT(own->part);
    shared.revision++;
    if (feed_done(&own->feed, result)) {
        shared.arrived[own->part] = clock_now();
        shared.stale[own->part] = false;
        if (own->part == SITE_LIMITS)
            str_copy(shared.limits_user, sizeof shared.limits_user, own->watch->user);
    }
    if (first && shared.listener && !shared.site.awaited)
        shared.listener(shared.listener_context);
}

static struct query *ask(void *context)
{
    struct site_feed *own = context;
    /* Half, so that a feed that comes back after its interval never finds its own answer still fresh. */
    if (!shared.stale[own->part] && clock_now() - shared.arrived[own->part] < fresh_for[own->part] / 2)
        return NULL;
    /* The site only refines a verdict, so a controller that is down must not hold that up. */
    enum { PATIENCE_MS = 5000 };
    struct slurm *slurm = own->watch->slurm;
    int64_t timeout_ms = slurm->timeout_ms;
    slurm->timeout_ms = own->watch->once ? MIN_OF(timeout_ms, PATIENCE_MS) : timeout_ms;
    struct query *query = site_ask(slurm, &shared.site, own->part, own->watch->user, take_answer, own);
    slurm->timeout_ms = timeout_ms;
    return query;
}

void site_watch_start(struct site_watch *watch, const struct source *source, unsigned parts, const char *user)
{
    watch->slurm = source->slurm;
    if (!watch->slurm)
        return;
    if (!watch->user)
        watch->user = xstrdup(str_or(user, watch->slurm->user));
    if ((parts & SITE_BIT(SITE_LIMITS)) && !watch->parts[SITE_LIMITS].watch &&
        !str_eq(shared.limits_user, watch->user)) {
        site_forget(&shared.site, SITE_LIMITS);
        shared.arrived[SITE_LIMITS] = 0;
        shared.revision++;
    }
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++) {
        struct site_feed *own = &watch->parts[part];
        if (!(parts & SITE_BIT(part)) || own->watch)
            continue;
        *own = (struct site_feed){.watch = watch, .part = part};
        own->feed = (struct feed){.ask = ask,
                                  .context = own,
                                  .cost = site_cost(watch->slurm, part),
                                  .interval_ms = watch->once ? 0 : fresh_for[part] * 1000};
        feed_start(source->feeds, &own->feed);
    }
}

void site_watch_refresh(struct site_watch *watch, enum site_part part)
{
    if (!watch->parts[part].watch)
        return;
    shared.stale[part] = true;
    feed_refresh(&watch->parts[part].feed);
}

bool site_watch_settled(const struct site_watch *watch)
{
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (watch->parts[part].watch && !site_knows(&shared.site, part) && !watch->parts[part].feed.error)
            return false;
    return true;
}

void site_watch_stop(struct site_watch *watch)
{
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        feed_stop(&watch->parts[part].feed);
    free(watch->user);
    *watch = (struct site_watch){0};
}

const char *site_watch_error(const struct site_watch *watch)
{
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (watch->parts[part].feed.error && !site_knows(&shared.site, part))
            return watch->parts[part].feed.error;
    return NULL;
}

void site_shared_set(enum site_part part, const char *text, const char *user)
{
    site_read(&shared.site, part, text, user);
    shared.revision++;
}
