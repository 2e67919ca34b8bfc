#include "judge/usage/tally.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "model/tres.h"
#include "util/str.h"
#include "util/units.h"

void tally_init(struct tally *tally, int64_t since, int64_t until)
{
    *tally = (struct tally){.since = since, .until = until};
    struct tm first = {0};
    localtime_r(&(time_t){since}, &first);
    for (int day = first.tm_mday - (first.tm_wday + 6) % 7;; day += 7) {
        int64_t start = mktime(
            &(struct tm){.tm_year = first.tm_year, .tm_mon = first.tm_mon, .tm_mday = day, .tm_isdst = -1});
        if (tally->weeks.len && (start >= until || start <= tally->weeks.at[tally->weeks.len - 1].start))
            return;
        VEC_ADD(&tally->weeks)->start = start;
    }
}

static void add_spending(struct spending *into, const struct spending *from, double share)
{
    into->reserved += from->reserved * share;
    into->measured += from->measured * share;
    into->used += from->used * share;
}

static void add_share(struct usage_sums *into, const struct usage_sums *from, double share, bool with_count)
{
    into->jobs += with_count ? from->jobs : 0;
    into->failed_jobs += with_count ? from->failed_jobs : 0;
    add_spending(&into->cpu, &from->cpu, share);
    add_spending(&into->gpu, &from->gpu, share);
    into->billing_s += from->billing_s * share;
    into->failed_cpu_s += from->failed_cpu_s * share;
    into->failed_gpu_s += from->failed_gpu_s * share;
    into->failed_billing_s += from->failed_billing_s * share;
    into->energy_j += from->energy_j * share;
}

/* SPAN_S is from its start to its end. sreport takes the time that it was suspended off the CPUs alone. */
static struct usage_sums sums_of(const struct job_facts *facts, int64_t span_s)
{
    const struct job *job = facts->job;
    struct usage_totals totals = {0};
    usage_totals_add(&totals, facts);
    struct usage_sums sums = {
        .jobs = 1, .cpu = totals.spent[RESOURCE_CPU], .gpu = totals.spent[RESOURCE_GPU]};
    sums.cpu.reserved = MAX_OF(job->cpus, 0) * (double)MIN_OF(MAX_OF(job->elapsed_s, 0), span_s);
    sums.gpu.reserved = MAX_OF(job->gpus, 0) * (double)span_s;
    sums.billing_s = fmax((double)tres_count(job->tres, "billing"), 0) * (double)span_s;
    sums.energy_j = fmax((double)tres_count(job->tres, "energy"), 0);
    if (facts->ending == ENDING_FAILED) {
        sums.failed_jobs = 1;
        sums.failed_cpu_s = sums.cpu.reserved;
        sums.failed_gpu_s = sums.gpu.reserved;
        sums.failed_billing_s = sums.billing_s;
    }
    return sums;
}

static struct usage_member *member_of(struct tally *tally, const struct job *job)
{
    char key[512];
    snprintf(key, sizeof key, "%s\n%s", str_or(job->user, ""), str_or(job->account, ""));
    struct usage_member *member = map_get(&tally->by_key, key);
    if (member)
        return member;
    member = xmalloc(sizeof *member);
    *member = (struct usage_member){.key = xstrdup(key),
                                    .user = job->user ? xstrdup(job->user) : NULL,
                                    .account = job->account ? xstrdup(job->account) : NULL};
    tally->many_accounts |= tally->members.len && !str_eq(tally->members.at[0]->account, member->account);
    VEC_PUSH(&tally->members, member);
    map_put(&tally->by_key, member->key, member);
    return member;
}

static struct usage_sums *week_of(struct usage_member *member, int64_t start)
{
    for (size_t i = member->weeks.len; i-- > 0;)
        if (member->weeks.at[i].start == start)
            return &member->weeks.at[i].sums;
    struct usage_week *week = VEC_ADD(&member->weeks);
    week->start = start;
    return &week->sums;
}

struct usage_sums tally_add(struct tally *tally, const struct job_facts *facts, int64_t now)
{
    const struct job *job = facts->job;
    struct usage_sums part = {0};
    int64_t end = job->end > 0 ? job->end : now;
    int64_t from = MAX_OF(job->start, tally->since);
    int64_t to = MIN_OF(end, tally->until);
    if (job->start <= 0 || facts->figures.basis == BASIS_NOT_STARTED || to < from ||
        (to == from && end > job->start))
        return part;
    struct usage_sums whole = sums_of(facts, end - job->start);
    struct usage_member *member = member_of(tally, job);
    double span_s = (double)MAX_OF(end - job->start, 1);
    add_share(&part, &whole, (double)(to - from) / span_s, true);
    add_share(&tally->sums, &part, 1, true);
    add_share(&member->sums, &part, 1, true);
    tally->stale += facts->figures.stale;
    bool is_last = true;
    for (size_t i = tally->weeks.len; i-- > 0 && (is_last || to > from);) {
        struct usage_week *week = &tally->weeks.at[i];
        if (week->start >= to && i > 0)
            continue;
        double share = (double)(to - MAX_OF(from, week->start)) / span_s;
        add_share(&week->sums, &whole, share, is_last);
        add_share(week_of(member, week->start), &whole, share, is_last);
        to = week->start;
        is_last = false;
    }
    return part;
}

static int by_cost(const void *a, const void *b)
{
    const struct usage_member *first = *(struct usage_member *const *)a;
    const struct usage_member *second = *(struct usage_member *const *)b;
    int order = COMPARE(second->sums.billing_s, first->sums.billing_s);
    return order ? order : strcmp(first->key, second->key);
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct usage_week *)a)->start, ((const struct usage_week *)b)->start);
}

void tally_end(struct tally *tally)
{
    int64_t first = UNLIMITED;
    VEC_SORT(&tally->members, by_cost);
    VEC_EACH (member, &tally->members) {
        VEC_SORT(&(*member)->weeks, by_start);
        first = MIN_OF(first, (*member)->weeks.at[0].start);
    }
    while (tally->weeks.len && tally->weeks.at[0].start < first)
        VEC_REMOVE(&tally->weeks, 0);
}

void tally_free(struct tally *tally)
{
    VEC_EACH (member, &tally->members) {
        free((*member)->key);
        free((*member)->user);
        free((*member)->account);
        VEC_FREE(&(*member)->weeks);
        free(*member);
    }
    VEC_FREE(&tally->members);
    VEC_FREE(&tally->weeks);
    map_free(&tally->by_key);
}

double spending_used(const struct spending *spending)
{
    return spending->reserved > 0 && spending->measured <= 0 ? NAN : spending->used;
}
