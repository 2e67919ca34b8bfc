/* A job that a limit of its account or QOS holds back. */
#include "judge/waiting/why_parts.h"
#include "util/i18n.h"
#include "util/str.h"

struct job_refs {
    VEC_OF(const struct job *);
};

static bool is_named(const struct cap *cap, const struct reason *reason)
{
    return (cap->holder->qos != NULL) == reason->of_qos &&
           (!reason->key || str_eq(cap->limit->key, reason->key)) &&
           (!reason->tres || str_starts(cap->limit->tres, reason->tres));
}

/* Slurm names only the kind of limit. The one that binds is the first of that kind without room. */
static int rank_of(const struct why *why, const struct cap *cap)
{
    if (!is_named(cap, &why->reason))
        return 0;
    if (cap_blocks(cap, why->site))
        return cap->overridden ? 2 : 3;
    return why->reason.key && !cap->overridden && cap->needed != 0;
}

static int64_t room_under(const struct cap *cap)
{
    return cap->value - MAX_OF(cap->used, 0);
}

static void find_cap(struct why *why)
{
    struct caps caps = {0};
    VEC_EACH (name, &why->partitions) {
        struct caps here = {0};
        caps_collect(&here, why->site, site_partition(why->site, *name), &why->demand);
        VEC_EACH (cap, &here)
            VEC_PUSH(&caps, *cap);
        VEC_FREE(&here);
    }
    int best = 0;
    VEC_EACH (cap, &caps) {
        int rank = rank_of(why, cap);
        if (rank > best || (rank == 1 && best == 1 && room_under(cap) < room_under(&why->cap))) {
            best = rank;
            why->cap = *cap;
        }
    }
    VEC_FREE(&caps);
}

static bool counts_under(const struct why *why, const struct job *other)
{
    const struct cap *cap = &why->cap;
    const struct holder *holder = cap->holder;
    if (job_phase(other) != PHASE_RUNNING ||
        ((cap->scope == SCOPE_USER || holder->user) && !str_eq(other->user, why->job->user)) ||
        (cap->scope == SCOPE_ACCOUNT && !str_eq(other->account, why->job->account)))
        return false;
    if (!holder->qos)
        return holder->user ? str_eq(other->account, holder->account) &&
                                  (!holder->partition || str_eq(other->partition, holder->partition))
                            : limits_is_under(&why->site->limits, other->account, holder->account);
    const struct partition *partition = site_partition(why->site, str_or(other->partition, ""));
    return str_eq(other->qos, holder->qos) || (partition && str_eq(partition->qos, holder->qos));
}

static int64_t held_by(const struct cap *cap, const struct job *job)
{
    return cap->limit->tres ? demand_amount_in(job->tres, cap->limit->tres) : 1;
}

static int by_end(const void *a, const void *b)
{
    const struct job *first = *(const struct job *const *)a;
    const struct job *second = *(const struct job *const *)b;
    return why_end_of(first) != why_end_of(second) ? COMPARE(why_end_of(first), why_end_of(second))
                                                   : job_id_compare(&first->key, &second->key);
}

static void find_users(const struct why *why, struct job_refs *jobs)
{
    VEC_EACH (other, &why->standing->queue)
        if (counts_under(why, *other) && held_by(&why->cap, *other) > 0)
            VEC_PUSH(jobs, *other);
    VEC_SORT(jobs, by_end);
}

static void say_frees(struct why *why, const struct job *job)
{
    char *amount =
        why->cap.limit->tres ? cap_amount(&why->cap, held_by(&why->cap, job)) : xstrdup(_("a place"));
    struct label end = format_time_near(why_end_of(job), why->now);
    if (why_end_of(job) == UNLIMITED)
        why_say(why, _("Job %s frees %s when it ends; it has no time limit."), job->id, amount);
    else if (str_eq(job->user, why->job->user))
        why_say(why, _("Your job %s frees %s by %s."), job->id, amount, end.text);
    else
        why_say(why, _("Job %s of %s frees %s by %s."), job->id, job->user, amount, end.text);
    free(amount);
}

static void say_who_frees(struct why *why, const struct job_refs *jobs)
{
    int64_t lacking = why->cap.needed - room_under(&why->cap);
    const struct job *own = NULL;
    size_t earlier = 0;
    VEC_EACH (job, jobs) {
        own = own || !str_eq((*job)->user, why->job->user) ? own : *job;
        if (why->freer)
            continue;
        lacking -= held_by(&why->cap, *job);
        why->freer = lacking <= 0 ? *job : NULL;
        earlier += lacking > 0;
    }
    if (why->freer) {
        why->freed_at = why_end_of(why->freer);
        say_frees(why, why->freer);
        if (earlier)
            why_say(why,
                    ngettext("With the %zu job that ends before it, that makes room.",
                             "With the %zu jobs that end before it, that makes room.", earlier),
                    earlier);
    }
    if (own && (!why->freer || !str_eq(why->freer->user, own->user)))
        say_frees(why, own);
    if (!why->freer && standing_knows(why->standing, STANDING_QUEUE))
        why_say(why, "%s", _("Jobs that sjtop cannot see, or that ended a moment ago, hold the rest."));
}

static void suggest_time(struct why *why, int64_t room)
{
    int64_t amount = held_by(&why->cap, why->job);
    int64_t counted = amount > 0 && why->cap.time_factor > 0 ? room / amount : 0;
    int64_t seconds =
        counted > 0 ? (int64_t)fmin((double)counted / why->cap.time_factor, INT32_MAX) * MINUTE : 0;
    if (seconds <= 0 || seconds >= why->job->limit_s)
        return;
    char *because = xasprintf(_("A time limit of %s fits within it."), format_clock(seconds).text);
    why_suggest_time(why, "fit-limit", seconds, because);
    free(because);
}

/* Slurm weighs a running job's minutes by its QOS's UsageFactor, with or without UsageFactorSafe. */
static int64_t booked_by(const struct why *why, const struct job *job)
{
    if (why_end_of(job) == UNLIMITED)
        return 0;
    const struct qos_rules *rules = site_qos_rules(why->site, job->qos);
    int64_t minutes = MAX_OF(why_end_of(job) - why->now, 0) / MINUTE + 1;
    double factor = rules && rules->usage_factor >= 0 ? rules->usage_factor : 1;
    return (int64_t)fmin(ceil((double)held_by(&why->cap, job) * (double)minutes * factor),
                         (double)(INT64_MAX >> 21));
}

static void explain_budget(struct why *why, const struct job_refs *jobs)
{
    int64_t booked = 0;
    VEC_EACH (job, jobs)
        booked += booked_by(why, *job);
    bool safe = site_setting_has(why->site, "AccountingStorageEnforce", "safe");
    const char *reset = site_setting(why->site, "PriorityUsageResetPeriod");
    bool resets = reset && !str_listed("NONE NOW", reset) && why->cap.value > 0;
    const char *qos = why->cap.holder->qos;
    bool stays = why->half_life_s == 0 || why->cap.value == 0 || site_qos_has(why->site, qos, "NoDecay");
    bool fades = why->half_life_s > 0 && !stays && (!qos || site_qos_rules(why->site, qos));
    if (safe && booked)
        why_say(why, _("The time that running jobs have left counts too: %s."), format_count(booked).text);
    if (resets)
        why_say(why, _("This site clears the use (%s)."), reset);
    else if (fades)
        why_say(why, _("The use fades by half every %s."), format_span(why->half_life_s).text);
    if (resets || fades)
        why->outlook = OUTLOOK_WILL_START;
    else if (stays && !(safe && booked))
        why->outlook = OUTLOOK_NEEDS_ACTION;
    if (safe)
        suggest_time(why, room_under(&why->cap) - booked);
    why_suggest(why, "ask-support", NULL, "%s",
                _("Ask the site's support for a larger budget, or use another account."));
}

static void explain_forbidden(struct why *why)
{
    const struct cap *cap = &why->cap;
    why->outlook = OUTLOOK_NEVER;
    if (cap->measure >= MEASURE_TIME)
        suggest_time(why, room_under(cap));
    if (cap->measure == MEASURE_LEAST)
        why_suggest(why, "resubmit", NULL, "%s",
                    _("Submit it again with at least that much, or with another QOS or partition."));
    else
        why_suggest(why, "resubmit", NULL, "%s",
                    _("Submit it again with a smaller request, or with another QOS or account."));
}

void why_limit(struct why *why)
{
    find_cap(why);
    const struct cap *cap = &why->cap;
    /* PrivateData=usage hides accounts but not the user's own association, whose limit may have room. */
    bool hides = site_setting_has(why->site, "PrivateData", "usage") && !why->reason.of_qos;
    if (cap->limit && hides && !cap_blocks(cap, why->site))
        why->cap = (struct cap){0};
    if (!cap->limit) {
        why_say(why, "%s", why->reason.meaning);
        if (site_knows(why->site, SITE_LIMITS))
            why_say(why, "%s",
                    hides ? _("This site hides the figures of accounts (PrivateData).")
                          : _("Slurm shows no such limit now, so it may just have been lifted."));
        if (why->outlook == OUTLOOK_WILL_START) /* the job alone may be more than the limit */
            why->outlook = why->reason.tres ? OUTLOOK_UNKNOWN : OUTLOOK_WILL_START;
        return;
    }
    char *figures = cap_describe(cap);
    why_say(why, "%s", figures);
    free(figures);
    struct job_refs jobs = {0};
    find_users(why, &jobs);
    if (cap_forbids(cap, why->site)) {
        explain_forbidden(why);
    } else if (cap->measure == MEASURE_BUDGET) {
        explain_budget(why, &jobs);
    } else if (!cap_blocks(cap, why->site)) {
        why->outlook = OUTLOOK_UNKNOWN;
        why_say(why, "%s",
                _("By these figures it fits. Either room has just been made, or Slurm counts more than was "
                  "asked for, such as whole cores or nodes."));
    } else if (cap->measure == MEASURE_BOOKED) {
        why_say(
            why, "%s",
            _("Each running job counts with the time that it has left, so room is made minute by minute."));
        suggest_time(why, room_under(cap));
    } else if (cap->measure != MEASURE_QUEUED_JOBS) {
        say_who_frees(why, &jobs);
    }
    VEC_FREE(&jobs);
}
