#include "judge/usage/balance.h"

#include <math.h>
#include <string.h>

#include "judge/limits/allocation.h"
#include "judge/limits/partition_fit.h"
#include "util/i18n.h"
#include "util/str.h"

static char *copy_of(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

bool balance_is_of_qos(const struct balance *balance)
{
    return balance->owner <= OWNER_QOS;
}

struct balance *balances_add(struct balances *balances, const struct site *site,
                             const struct job_limit *job_limit)
{
    const struct holder *holder = job_limit->holder;
    const struct limit *limit = job_limit->limit;
    struct balance *balance = VEC_ADD(balances);
    *balance = (struct balance){.owner = job_limit->owner,
                                .name = xstrdup(str_or(holder->qos, str_or(holder->account, ""))),
                                .user = copy_of(holder->user),
                                .partition = copy_of(holder->partition),
                                .tres = copy_of(limit->tres),
                                .limit = limit->value,
                                .used = limit->used,
                                .booked = limit->booked != UNKNOWN,
                                .running = limit->booked != UNKNOWN ? (double)limit->booked : NAN,
                                .waiting = NAN,
                                .pace = NAN,
                                .decay = {NAN, UNKNOWN, UNKNOWN},
                                .forecast = {FORECAST_UNKNOWN, UNKNOWN},
                                .first_spent = UNLIMITED};
    if (!holder->qos && !holder->user)
        limits_accounts_under(&site->limits, balance->name, &balance->accounts);
    VEC_EACH (account, &balance->accounts)
        map_put(&balance->is_below, *account, *account);
    return balance;
}

void balances_free(struct balances *balances)
{
    VEC_EACH (balance, balances) {
        free(balance->name);
        free(balance->user);
        free(balance->partition);
        free(balance->tres);
        strings_free(&balance->accounts);
        map_free(&balance->is_below);
    }
    VEC_FREE(balances);
}

/* A user's balances in the making. */
struct collector {
    struct balances *balances;
    const struct site *site;
    const struct queue_info *queue_info;
    const char *user, *account;
    VEC(const struct holder *) seen;
};

static void add_holder(struct collector *from, const struct holder *holder, enum limit_owner owner)
{
    VEC_EACH (seen, &from->seen)
        if (*seen == holder)
            return;
    if (!holder)
        return;
    VEC_PUSH(&from->seen, holder);
    VEC_EACH (limit, &holder->limits)
        if (str_listed("GrpTRESMins GrpWall", limit->key))
            balances_add(from->balances, from->site,
                         &(struct job_limit){.holder = holder, .limit = limit, .owner = owner});
}

static bool is_own(const struct collector *from, const struct holder *holder)
{
    return holder->user && str_eq(holder->user, from->user) &&
           (!from->account || limits_is_under(&from->site->limits, holder->account, from->account));
}

static void add_associations(struct collector *from)
{
    const struct limits *limits = &from->site->limits;
    VEC_EACH (holder, &limits->holders)
        if (is_own(from, holder))
            add_holder(from, holder, OWNER_USER);
    if (from->account)
        add_holder(from, limits_association(limits, NULL, from->account, NULL), OWNER_ACCOUNT);
    VEC_EACH (holder, &limits->holders)
        if (is_own(from, holder))
            add_holder(from, limits_parent(limits, holder), OWNER_ACCOUNT);
    for (size_t i = 0; i < from->seen.len; i++)
        add_holder(from, limits_parent(limits, from->seen.at[i]), OWNER_PARENT);
}

/* Where accounting does not say, any QOS may be granted. */
static bool is_granted(const struct collector *from, const char *qos)
{
    if (!queue_info_knows(from->queue_info, QUEUE_INFO_GRANTS))
        return true;
    VEC_EACH (grant, &from->queue_info->grants)
        if (str_listed_caseless(grant->qos_list, qos) &&
            (!from->account || limits_is_under(&from->site->limits, grant->account, from->account)))
            return true;
    return false;
}

static bool may_use(const struct collector *from, const struct partition *partition)
{
    bool may = false;
    VEC_EACH (holder, &from->seen) {
        const char *account = (*holder)->account;
        if (may || !((*holder)->user || (from->account && str_eq_caseless(account, from->account))))
            continue;
        char *bar = partition_bars_user(
            from->site, partition,
            &(struct resource_request){.user = from->user, .account = account, .reservation = ""},
            from->queue_info);
        may = !bar;
        free(bar);
    }
    return may;
}

void balances_of_user(struct balances *balances, const struct site *site, const struct queue_info *queue_info,
                      const char *user, const char *account)
{
    struct collector from = {balances, site, queue_info, user, account, {0}};
    add_associations(&from);
    VEC_EACH (partition, &site->partitions)
        if (partition->qos && may_use(&from, partition))
            add_holder(&from, limits_qos(&site->limits, partition->qos), OWNER_PARTITION_QOS);
    VEC_EACH (holder, &site->limits.holders)
        if (holder->qos && is_granted(&from, holder->qos))
            add_holder(&from, holder, OWNER_QOS);
    VEC_FREE(&from.seen);
}

static bool covers(const struct balance *balance, const struct site *site, const struct job *job)
{
    char first[128]; /* a job that waits may name several partitions */
    str_copy(first, MIN_OF(sizeof first, strcspn(str_or(job->partition, ""), ",") + 1), job->partition);
    if (balance_is_of_qos(balance)) {
        const struct partition *partition = site_partition(site, first);
        return str_eq_caseless(job->qos, balance->name) ||
               (partition && str_eq_caseless(partition->qos, balance->name));
    }
    if (!balance->user)
        return job->account && map_get(&balance->is_below, job->account);
    if (!str_eq(job->user, balance->user) || !str_eq_caseless(job->account, balance->name))
        return false;
    const struct holder *association = limits_association(&site->limits, job->user, job->account, first);
    return association && str_eq(association->partition, balance->partition);
}

double usage_factor_of(const struct site *site, const char *qos)
{
    const struct qos_rules *rules = site_qos_rules(site, qos);
    return rules && rules->usage_factor >= 0 ? rules->usage_factor : 1;
}

/* A waiting job's record has what it asks for, and it will be charged for what it gets. */
static int64_t amount_held(const char *tres, const struct site *site, const struct job *job)
{
    const struct partition *partition = site_partition(site, str_or(job->partition, ""));
    int64_t recorded = requested_amount_in(job->tres, tres);
    if (job_phase(job) != PHASE_WAITING)
        return recorded;
    struct resource_request request;
    resource_request_of_job(&request, job);
    struct allocation allocation = allocation_for(site, partition, &request);
    request = allocation_request(&request, &allocation.likely);
    return allocation.known ? MAX_OF(requested_amount(&request, tres, site, partition), recorded) : recorded;
}

static double charge_for(const struct balance *balance, const struct site *site, const struct job *job,
                         int64_t seconds)
{
    double amount = balance->tres ? (double)amount_held(balance->tres, site, job) : 1;
    return amount * usage_factor_of(site, job->qos) * (double)MAX_OF(seconds, 0) / MINUTE;
}

void balance_commit(struct balance *balance, const struct site *site, const struct jobs *queue)
{
    double running = 0;
    const struct job *priced = NULL; /* one allocation serves a row of like jobs */
    double price = 0;
    balance->waiting = 0;
    VEC_EACH (each, queue) {
        const struct job *job = *each;
        if (job->limit_s == UNLIMITED || str_eq(job->reason, "DependencyNeverSatisfied") ||
            !covers(balance, site, job))
            continue;
        if (job_phase(job) == PHASE_WAITING) {
            if (!priced || priced->tres != job->tres || priced->partition != job->partition ||
                priced->qos != job->qos || priced->limit_s != job->limit_s)
                price = charge_for(balance, site, priced = job, job->limit_s);
            balance->waiting += (double)job_id_count(job->id) * price;
        } else if (job_phase(job) == PHASE_RUNNING && job->state != STATE_COMPLETING) {
            running += charge_for(balance, site, job, job->limit_s - MAX_OF(job->elapsed_s, 0));
        }
    }
    /* The controller's figure has the jobs that are hidden too, and is of the same moment as its use. */
    if (!balance->booked)
        balance->running = running;
}

void balance_spend(struct balance *balance, const struct site *site, const struct job *job, const char *user,
                   int64_t now)
{
    if (job->start <= 0 || job->elapsed_s <= 0 || !covers(balance, site, job))
        return;
    int64_t from = MAX_OF(job->start, now - PACE_SPAN_S);
    int64_t to = job->end > 0 ? MIN_OF(job->end, now) : now;
    balance->spent += charge_for(balance, site, job, MIN_OF(to - from, job->elapsed_s));
    balance->first_spent = MIN_OF(balance->first_spent, from);
    balance->saw_others |= !str_eq(job->user, user);
}

static double pace_of(const struct balance *balance, bool saw_all, int64_t now)
{
    const struct decay *decay = &balance->decay;
    /* With no decay, the use is all that was spent since the reset. */
    if (!saw_all)
        return decay->half_life_s == 0 && decay->last_reset != UNKNOWN && balance->used >= 0
                   ? (double)balance->used / (double)MAX_OF(now - decay->last_reset, DAY)
                   : NAN;
    /* The days before a new project's first job would halve its pace. */
    bool is_new = balance->spent > 0 && (double)balance->used <= 1.1 * balance->spent;
    return balance->spent / (double)(is_new ? MAX_OF(now - balance->first_spent, DAY) : PACE_SPAN_S);
}

void balance_forecast(struct balance *balance, const struct site *site, bool saw_all, int64_t now)
{
    balance->decay = decay_of(site, balance_is_of_qos(balance) ? balance->name : NULL, now);
    balance->pace = pace_of(balance, saw_all, now);
    balance->forecast =
        forecast_of((double)balance->limit, (double)balance->used, balance->pace, &balance->decay, now);
}

double balance_committed(const struct balance *balance)
{
    return round(balance->running + balance->waiting);
}

double balance_left(const struct balance *balance)
{
    double committed = round(fmax(balance->running, 0) + fmax(balance->waiting, 0));
    return balance->used < 0 ? NAN : fmax((double)(balance->limit - balance->used) - committed, 0);
}

char *balance_owner(const struct balance *balance)
{
    if (balance_is_of_qos(balance))
        return xasprintf(_("QOS %s"), balance->name);
    if (balance->partition)
        return xasprintf(_("User %s in account %s and partition %s"), balance->user, balance->name,
                         balance->partition);
    if (balance->user)
        return xasprintf(_("User %s in account %s"), balance->user, balance->name);
    return xasprintf(balance->owner == OWNER_PARENT ? _("Parent account %s") : _("Account %s"),
                     balance->name);
}

char *balance_unit(const struct balance *balance)
{
    static const char *const units[][2] = {{NULL, N_("hours of run time")}, {"cpu", N_("CPU-hours")},
                                           {"gres/gpu", N_("GPU-hours")},   {"billing", N_("billing hours")},
                                           {"node", N_("node-hours")},      {"mem", N_("GiB-hours")}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (str_eq(units[i][0], balance->tres))
            return xstrdup(_(units[i][1]));
    return xasprintf(_("hours of %s"), balance->tres);
}

struct label balance_hours(const struct balance *balance, double minutes)
{
    return format_hours(minutes < 0 ? NAN : minutes * MINUTE / (str_eq(balance->tres, "mem") ? 1024 : 1));
}
