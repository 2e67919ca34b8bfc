#include "analysis/usage_pace.h"

#include <unistd.h>

#include "source/site_watch.h"
#include "source/slurm/runs.h"
#include "util/buf.h"
#include "util/str.h"

/* sacct's filters all apply together, so each way to spend from a budget takes a query. */
enum round { BY_ACCOUNT, BY_QOS, BY_PARTITION, ROUND_COUNT };

bool site_hides_jobs(const struct site *site)
{
    return site_setting_has(site, "PrivateData", "jobs") && getuid() != 0;
}

static void take_job(void *context, struct job *job)
{
    struct usage_pace *pace = context;
    VEC_EACH (balance, pace->balances) {
        enum round round = BY_ACCOUNT;
        if (balance_is_of_qos(balance))
            round = str_eq_caseless(job->qos, balance->name) ? BY_QOS : BY_PARTITION;
        if ((int)round == pace->round)
            balance_spend(balance, pace->source->site, job, pace->source->slurm->user, pace->now);
    }
    job_free(job);
}

static void add_name(struct map *names, const char *name)
{
    map_put(names, name, names);
}

static void add_names(const struct usage_pace *pace, const struct balance *balance, struct map *names)
{
    if (balance_is_of_qos(balance) == (pace->round == BY_ACCOUNT) || (pace->own_only && !balance->user))
        return;
    if (pace->round != BY_PARTITION)
        add_name(names, balance->name);
    VEC_EACH (account, &balance->accounts)
        add_name(names, *account);
    VEC_EACH (partition, &pace->source->site->partitions)
        if (pace->round == BY_PARTITION && str_eq_caseless(partition->qos, balance->name))
            add_name(names, partition->name);
}

static void round_done(void *context, const struct query_result *result);

/* NULL if no budget needs this round. */
static struct query *ask(struct usage_pace *pace)
{
    struct map names = {0};
    bool only_users = pace->round == BY_ACCOUNT;
    VEC_EACH (balance, pace->balances) {
        add_names(pace, balance, &names);
        only_users &= !balance->accounts.len;
    }
    struct buf list = {0};
    for (size_t i = 0; i < names.cap; i++)
        if (names.slots[i].key)
            buf_join(&list, ",", names.slots[i].key);
    struct job_filter filter = {.user = pace->own_only || only_users ? pace->user : NULL,
                                .since = pace->now - PACE_SPAN_S,
                                .until = pace->now,
                                .without_steps = true,
                                .each_size = true};
    const char **const fields[ROUND_COUNT] = {&filter.account, &filter.qos, &filter.partition};
    *fields[pace->round] = list.data;
    struct query *query =
        list.len ? runs_load(pace->source->slurm, RUNS_ACCOUNTED, &filter, take_job, round_done, pace) : NULL;
    buf_free(&list);
    map_free(&names);
    return query;
}

void usage_pace_start(struct usage_pace *pace)
{
    for (; pace->round < ROUND_COUNT && !pace->error; pace->round++)
        if ((pace->query = ask(pace)))
            return;
    const struct site *site = pace->source->site;
    VEC_EACH (balance, pace->balances) {
        bool visible =
            !site_hides_jobs(site) || balance->saw_others || str_eq(balance->user, pace->source->slurm->user);
        balance_forecast(balance, site, !pace->error && visible && (balance->user || !pace->own_only),
                         pace->now);
    }
}

static void round_done(void *context, const struct query_result *result)
{
    struct usage_pace *pace = context;
    pace->query = NULL;
    pace->error = result->message ? xstrdup(result->message) : NULL;
    pace->round++;
    usage_pace_start(pace);
}

void usage_pace_clear(struct usage_pace *pace)
{
    query_cancel(pace->query);
    free(pace->error);
    *pace = (struct usage_pace){0};
}
