/* A job that a limit of its account or QOS holds back. */
#include "judge/waiting/why_parts.h"
#include "util/i18n.h"
#include "util/str.h"

struct job_refs {
    VEC_OF(const struct job *);
};

static bool is_named(const struct job_limit *job_limit, const struct reason *reason)
{
    return (job_limit->holder->qos != NULL) == reason->of_qos &&
           (!reason->key || str_eq(job_limit->limit->key, reason->key)) &&
           (!reason->tres || str_starts(job_limit->limit->tres, reason->tres));
}

/* Slurm names only the kind of limit. The one that binds is the first of that kind without room. */
static int rank_of(const struct why *why, const struct job_limit *job_limit)
{
    if (!is_named(job_limit, &why->reason))
        return 0;
    if (job_limit_blocks(job_limit, why->site))
        return job_limit->overridden ? 2 : 3;
    return why->reason.key && !job_limit->overridden && job_limit->needed != 0;
}

static int64_t room_under(const struct job_limit *job_limit)
{
    return job_limit->value - MAX_OF(job_limit->used, 0);
}

static void find_job_limit(struct why *why)
{
    struct job_limits job_limits = {0};
    for (size_t i = 0; i < why->open_partitions; i++) {
        struct job_limits here = {0};
        job_limits_collect(&here, why->site, site_partition(why->site, why->partitions.at[i]), &why->request);
        VEC_EACH (job_limit, &here)
            VEC_PUSH(&job_limits, *job_limit);
        VEC_FREE(&here);
    }
    int best = 0;
    VEC_EACH (job_limit, &job_limits) {
        int rank = rank_of(why, job_limit);
        if (rank > best || (rank == 1 && best == 1 && room_under(job_limit) < room_under(&why->job_limit))) {
            best = rank;
            why->job_limit = *job_limit;
        }
    }
    VEC_FREE(&job_limits);
}

static bool counts_under(const struct why *why, const struct job *other)
{
    const struct job_limit *job_limit = &why->job_limit;
    const struct holder *holder = job_limit->holder;
    if (job_phase(other) != PHASE_RUNNING ||
        ((job_limit->scope == SCOPE_USER || holder->user) && !str_eq(other->user, why->job->user)) ||
        (job_limit->scope == SCOPE_ACCOUNT && !str_eq(other->account, why->job->account)))
        return false;
    if (!holder->qos)
        return holder->user ? str_eq(other->account, holder->account) &&
                                  (!holder->partition || str_eq(other->partition, holder->partition))
                            : limits_is_under(&why->site->limits, other->account, holder->account);
    const struct partition *partition = site_partition(why->site, str_or(other->partition, ""));
    return str_eq(other->qos, holder->qos) || (partition && str_eq(partition->qos, holder->qos));
}

static int64_t held_by(const struct job_limit *job_limit, const struct job *job)
{
    return job_limit->limit->tres ? requested_amount_in(job->tres, job_limit->limit->tres) : 1;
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
    VEC_EACH (other, &why->queue_info->queue)
        if (counts_under(why, *other) && held_by(&why->job_limit, *other) > 0)
            VEC_PUSH(jobs, *other);
    VEC_SORT(jobs, by_end);
}

static void say_frees(struct why *why, const struct job *job)
{
    char *amount = why->job_limit.limit->tres
                       ? job_limit_amount(&why->job_limit, held_by(&why->job_limit, job))
                       : xstrdup(_("a place"));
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
    int64_t lacking = why->job_limit.needed - room_under(&why->job_limit);
    const struct job *own = NULL;
    size_t earlier = 0;
    VEC_EACH (job, jobs) {
        own = own || !str_eq((*job)->user, why->job->user) ? own : *job;
        if (why->freer)
            continue;
        lacking -= held_by(&why->job_limit, *job);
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
    if (!why->freer && queue_info_knows(why->queue_info, QUEUE_INFO_QUEUE))
        why_say(why, "%s", _("Jobs that sjtop cannot see, or that ended a moment ago, hold the rest."));
}

static void suggest_time(struct why *why, int64_t room)
{
    int64_t amount = held_by(&why->job_limit, why->job);
    int64_t counted = amount > 0 && why->job_limit.time_factor > 0 ? room / amount : 0;
    int64_t seconds =
        counted > 0 ? (int64_t)fmin((double)counted / why->job_limit.time_factor, INT32_MAX) * MINUTE : 0;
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
    return (int64_t)fmin(ceil((double)held_by(&why->job_limit, job) * (double)minutes * factor),
                         (double)(INT64_MAX >> 21));
}

static void explain_budget(struct why *why, const struct job_refs *jobs)
{
    int64_t booked = 0;
    VEC_EACH (job, jobs)
        booked += booked_by(why, *job);
    bool safe = site_setting_has(why->site, "AccountingStorageEnforce", "safe");
    const char *reset = site_setting(why->site, "PriorityUsageResetPeriod");
    bool resets = reset && !str_listed("NONE NOW", reset) && why->job_limit.value > 0;
    const char *qos = why->job_limit.holder->qos;
    bool stays =
        why->half_life_s == 0 || why->job_limit.value == 0 || site_qos_has(why->site, qos, "NoDecay");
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
        suggest_time(why, room_under(&why->job_limit) - booked);
    why_suggest(why, "ask-support", NO_COMMAND, "%s",
                _("Ask the site's support for a larger budget, or use another account."));
}

static void explain_forbidden(struct why *why)
{
    const struct job_limit *job_limit = &why->job_limit;
    why->outlook = OUTLOOK_NEVER;
    if (job_limit->measure >= MEASURE_TIME)
        suggest_time(why, room_under(job_limit));
    if (job_limit->measure == MEASURE_LEAST)
        why_suggest(why, "resubmit", NO_COMMAND, "%s",
                    _("Submit it again with at least that much, or with another QOS or partition."));
    else
        why_suggest(why, "resubmit", NO_COMMAND, "%s",
                    _("Submit it again with a smaller request, or with another QOS or account."));
}

void why_limit(struct why *why)
{
    find_job_limit(why);
    const struct job_limit *job_limit = &why->job_limit;
    /* PrivateData=usage hides accounts but not the user's own association, whose limit may have room. */
    bool hides = site_setting_has(why->site, "PrivateData", "usage") && !why->reason.of_qos;
    if (job_limit->limit && hides && !job_limit_blocks(job_limit, why->site))
        why->job_limit = (struct job_limit){0};
    if (!job_limit->limit) {
        why_say(why, "%s", why->reason.meaning);
        if (site_knows(why->site, SITE_LIMITS))
            why_say(why, "%s",
                    hides ? _("This site hides the figures of accounts (PrivateData).")
                          : _("Slurm shows no such limit now, so it may just have been lifted."));
        if (why->outlook == OUTLOOK_WILL_START) /* the job alone may be more than the limit */
            why->outlook = why->reason.tres ? OUTLOOK_UNKNOWN : OUTLOOK_WILL_START;
        return;
    }
    char *figures = job_limit_describe(job_limit);
    why_say(why, "%s", figures);
    free(figures);
    struct job_refs jobs = {0};
    find_users(why, &jobs);
    if (job_limit_forbids(job_limit, why->site)) {
        explain_forbidden(why);
    } else if (job_limit->measure == MEASURE_BUDGET) {
        explain_budget(why, &jobs);
    } else if (!job_limit_blocks(job_limit, why->site)) {
        why->outlook = OUTLOOK_UNKNOWN;
        why_say(why, "%s",
                _("By these figures it fits. Either room has just been made, or Slurm counts more than was "
                  "asked for, such as whole cores or nodes."));
    } else if (job_limit->measure == MEASURE_BOOKED) {
        why_say(
            why, "%s",
            _("Each running job counts with the time that it has left, so room is made minute by minute."));
        suggest_time(why, room_under(job_limit));
    } else if (job_limit->measure != MEASURE_QUEUED_JOBS) {
        say_who_frees(why, &jobs);
    }
    VEC_FREE(&jobs);
}
