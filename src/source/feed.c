#include "source/feed.h"

#include "source/budget.h"
#include "util/alloc.h"
#include "util/units.h"

enum { NEVER = 0, FIRST_RETRY_MS = 2000, MAX_RETRY_MS = 30000 };

struct feeds {
    struct budget budget;
    VEC(struct feed *) all;
    struct timer timer;
};

struct feeds *feeds_new(void)
{
    struct feeds *feeds = xcalloc(1, sizeof *feeds);
    budget_init(&feeds->budget, 12, 6);
    return feeds;
}

void feeds_free(struct feeds *feeds)
{
    while (feeds->all.len)
        feed_stop(feeds->all.at[0]);
    timer_stop(&feeds->timer);
    budget_free(&feeds->budget);
    VEC_FREE(&feeds->all);
    free(feeds);
}

void feeds_set_allowance(struct feeds *feeds, int per_minute, int for_list)
{
    feeds->budget.per_minute = per_minute;
    feeds->budget.for_list = for_list;
}

void feeds_charge(struct feeds *feeds, int cost)
{
    budget_spend(&feeds->budget, clock_ms(), CLAIM_URGENT, cost);
}

static enum claim claim_of(const struct feed *feed)
{
    if (feed->urgent)
        return CLAIM_URGENT;
    return feed->rank == RANK_LIST ? CLAIM_LIST : CLAIM_BACKGROUND;
}

static bool goes_before(const struct feed *a, const struct feed *b)
{
    if (a->urgent != b->urgent)
        return a->urgent;
    return a->rank != b->rank ? a->rank < b->rank : a->due_ms < b->due_ms;
}

static bool is_due(const struct feed *feed, int64_t now)
{
    return !feed->query && feed->due_ms != NEVER && feed->due_ms <= now;
}

/* Those that share an allowance stand in one line, so that cheap queries cannot starve a costly one. */
static struct feed *next_to_ask(const struct feeds *feeds, int64_t now)
{
    struct feed *first = NULL;
    VEC_EACH (each, &feeds->all) {
        struct feed *feed = *each;
        if (!is_due(feed, now))
            continue;
        if (!feed->cost || feed->rank == RANK_LIST) {
            if (budget_allows(&feeds->budget, claim_of(feed), feed->cost))
                return feed;
        } else if (!first || goes_before(feed, first)) {
            first = feed;
        }
    }
    return first && budget_allows(&feeds->budget, claim_of(first), first->cost) ? first : NULL;
}

bool feeds_try_charge(struct feeds *feeds, int cost, bool urgent)
{
    int64_t now = clock_ms();
    enum claim claim = urgent ? CLAIM_URGENT : CLAIM_BACKGROUND;
    budget_advance(&feeds->budget, now);
    VEC_EACH (feed, &feeds->all)
        if (!urgent && (*feed)->cost && (*feed)->rank == RANK_VIEW && is_due(*feed, now))
            return false;
    if (!budget_allows(&feeds->budget, claim, cost))
        return false;
    budget_spend(&feeds->budget, now, claim, cost);
    return true;
}

static void serve(void *context)
{
    struct feeds *feeds = context;
    int64_t now = clock_ms();
    int64_t recheck_ms = clock_next_second_ms();
    budget_advance(&feeds->budget, now);
    for (struct feed *feed; (feed = next_to_ask(feeds, now));) {
        enum claim claim = claim_of(feed);
        int cost = feed->cost;
        feed->due_ms = NEVER;
        feed->urgent = false;
        feed->asked_ms = now;
        feed->query = feed->ask(feed->context);
        if (feed->query)
            budget_spend(&feeds->budget, now, claim, cost);
        else if (feed->interval_ms)
            feed->due_ms = MAX_OF(now + feed->interval_ms, recheck_ms);
    }
    int64_t next_ms = INT64_MAX;
    VEC_EACH (each, &feeds->all)
        if (!(*each)->query && (*each)->due_ms != NEVER)
            next_ms = MIN_OF(next_ms, is_due(*each, now) ? recheck_ms : (*each)->due_ms);
    if (next_ms != INT64_MAX)
        timer_start(&feeds->timer, next_ms - clock_ms(), serve, feeds);
}

void feeds_serve(struct feeds *feeds)
{
    serve(feeds);
}

void feed_ask_in(struct feed *feed, int64_t delay_ms)
{
    if (!feed->feeds)
        return;
    int64_t due_ms = clock_ms() + MAX_OF(delay_ms, 0);
    if (feed->due_ms == NEVER || due_ms < feed->due_ms)
        feed->due_ms = due_ms;
    timer_start(&feed->feeds->timer, 0, serve, feed->feeds);
}

void feed_start(struct feeds *feeds, struct feed *feed)
{
    if (!feed->feeds)
        VEC_PUSH(&feeds->all, feed);
    feed->feeds = feeds;
    feed_refresh(feed);
}

void feed_refresh(struct feed *feed)
{
    query_cancel(feed->query);
    feed->query = NULL;
    feed->urgent = true;
    feed_ask_in(feed, 0);
}

bool feed_done(struct feed *feed, const struct query_result *result)
{
    bool worked = result->status == QUERY_OK;
    feed->query = NULL;
    feed->status = result->status;
    free(feed->error);
    feed->error = worked ? NULL : xstrdup(result->message);
    feed->failures = worked ? 0 : MIN_OF(feed->failures + 1, 8);
    if (worked)
        feed->answered_at = clock_now();

    /* What a site has switched off or hidden will not come back while sjtop runs. */
    bool final = result->status == QUERY_NO_ACCOUNTING || result->status == QUERY_DENIED;
    if (!worked && !final) {
        int64_t retry_ms = MIN_OF((int64_t)FIRST_RETRY_MS << (feed->failures - 1), MAX_RETRY_MS);
        feed->due_ms = NEVER;
        feed_ask_in(feed, MAX_OF(retry_ms, MIN_OF(feed->interval_ms, MAX_RETRY_MS)));
    } else if (feed->interval_ms && (worked || feed->rank != RANK_VIEW)) {
        /* From the question, so that the rhythm holds; but a slow controller is never asked back to back. */
        int64_t taken_ms = clock_ms() - feed->asked_ms;
        feed_ask_in(feed, MAX_OF(feed->interval_ms - taken_ms, MIN_OF(taken_ms, feed->interval_ms)));
    } else if (feed->feeds) {
        timer_start(&feed->feeds->timer, 0, serve, feed->feeds);
    }
    return worked;
}

void feed_stop(struct feed *feed)
{
    query_cancel(feed->query);
    free(feed->error);
    for (size_t i = 0; feed->feeds && i < feed->feeds->all.len; i++)
        if (feed->feeds->all.at[i] == feed)
            VEC_REMOVE(&feed->feeds->all, i);
    feed->query = NULL;
    feed->error = NULL;
    feed->feeds = NULL;
    feed->due_ms = NEVER;
}
