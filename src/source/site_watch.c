#include "source/site_watch.h"

#include "source/slurm/site.h"
#include "util/str.h"
#include "util/units.h"

static void take_answer(void *context, const struct query_result *result)
{
    struct site_feed *own = context;
    own->forced &= !feed_done(&own->feed, result);
}

static struct query *ask(void *context)
{
    struct site_feed *own = context;
    struct slurm *slurm = own->watch->slurm;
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
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++) {
        struct site_feed *own = &watch->parts[part];
        if (!(parts & SITE_BIT(part)) || own->watch)
            continue;
        *own = (struct site_feed){.watch = watch, .part = part};
        own->feed = (struct feed){.ask = ask,
                                  .context = own,
                                  .cost = site_cost(watch->slurm, part),
                                  .interval_ms = watch->once ? 0 : site_interval_s(part) * 1000};
        feed_start(source->feeds, &own->feed);
    }
}

void site_watch_refresh(struct site_watch *watch, enum site_part part)
{
    if (!watch->parts[part].watch)
        return;
    watch->parts[part].forced = true;
    feed_refresh(&watch->parts[part].feed);
}

bool site_watch_is_done(const struct site_watch *watch)
{
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (watch->parts[part].watch && !site_knows(&watch->slurm->site, part) &&
            !watch->parts[part].feed.error)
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
        if (watch->parts[part].feed.error && !site_knows(&watch->slurm->site, part))
            return watch->parts[part].feed.error;
    return NULL;
}
