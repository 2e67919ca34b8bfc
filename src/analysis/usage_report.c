#include "analysis/usage_report.h"

#include "analysis/usage_notes.h"
#include "source/slurm/queue.h"
#include "source/slurm/runs.h"
#include "source/storage/storage_watch.h"
#include "util/buf.h"
#include "util/intern.h"
#include "util/str.h"

struct usage_report *usage_report_new(struct source *source, const struct usage_choice *choice)
{
    struct usage_report *report = xcalloc(1, sizeof *report);
    report->source = source;
    report->now = clock_now();
    report->locked = !source->config->site_all_users;
    int64_t until = choice->until > 0 ? MIN_OF(choice->until, report->now) : report->now;
    report->choice = (struct usage_choice){.user = intern(str_or(choice->user, source->slurm->user)),
                                           .account = intern(choice->account),
                                           .partition = intern(choice->partition),
                                           .members = choice->members,
                                           .since = choice->since > 0 ? MIN_OF(choice->since, until - 1)
                                                                      : until - USAGE_USUAL_SPAN_S,
                                           .until = until};
    site_watch_start(&report->site, source, SITE_FOR_FINDINGS | SITE_BIT(SITE_LIMITS), report->choice.user);
    site_watch_refresh(&report->site, SITE_LIMITS);
    if (str_eq(report->choice.user, source->slurm->user)) {
        report->storage = source->site->storage;
        storage_watch_add_usual(source->storage);
    }
    return report;
}

static void ask_rights(struct usage_report *report)
{
    bool has_shares = site_setting_has(report->source->site, "PriorityType", "multifactor");
    site_watch_start(&report->site, report->source, SITE_BIT(SITE_QOS_RULES), NULL);
    site_watch_queue(
        &report->site, report->source,
        1U << QUEUE_INFO_GROUPS | 1U << QUEUE_INFO_GRANTS | (has_shares ? 1U << QUEUE_INFO_SHARES : 0), NULL);
}

static void take_queued(void *context, struct job *job)
{
    jobs_add(&((struct usage_report *)context)->queue, job);
}

static void queue_done(void *context, const struct query_result *result)
{
    struct usage_report *report = context;
    report->query = NULL;
    report->queue_error = result->message ? xstrdup(result->message) : NULL;
    VEC_EACH (balance, &report->balances)
        if (result->status == QUERY_OK)
            balance_commit(balance, report->source->site, &report->queue);
    jobs_free(&report->queue);
}

static void ask_balances(struct usage_report *report)
{
    struct source *source = report->source;
    const struct usage_choice *choice = &report->choice;
    if (report->site.parts[SITE_LIMITS].feed.answered_at)
        balances_of_user(&report->balances, report->source->site, &report->queue_info, choice->user,
                         choice->account);
    if (!report->balances.len)
        return;
    feeds_charge(source->feeds, queue_cost(source->slurm));
    report->query = runs_load(source->slurm, RUNS_QUEUED,
                              &(struct job_filter){.user = report->locked ? choice->user : NULL}, take_queued,
                              queue_done, report);
    report->pace = (struct usage_pace){.source = source,
                                       .balances = &report->balances,
                                       .user = choice->user,
                                       .own_only = report->locked,
                                       .now = report->now};
    usage_pace_start(&report->pace);
}

/* NULL for any. */
static char *choose_accounts(const struct usage_report *report)
{
    const struct usage_choice *choice = &report->choice;
    struct strings names = {0};
    if (choice->account) {
        limits_accounts_under(&report->source->site->limits, choice->account, &names);
    } else if (choice->members == MEMBERS_OF_ACCOUNTS && !report->locked) {
        VEC_EACH (grant, &report->queue_info.grants)
            strings_add(&names, grant->account);
    }
    struct buf list = {0};
    VEC_EACH (name, &names)
        buf_join(&list, ",", *name);
    strings_free(&names);
    return list.data;
}

static void ask_history(struct usage_report *report)
{
    const struct usage_choice *choice = &report->choice;
    report->accounts = choose_accounts(report);
    bool alone = report->locked || choice->members == MEMBERS_USER_ALONE ||
                 (choice->members == MEMBERS_OF_ACCOUNTS && !report->accounts);
    struct job_filter filter = {.user = alone ? choice->user : NULL,
                                .account = str_eq_caseless(choice->account, "root") ? NULL : report->accounts,
                                .partition = choice->partition,
                                .since = choice->since,
                                .until = choice->until};
    usage_history_start(&report->history, report->source, &filter, report->now);
}

/* Of the shares, only the chosen accounts'. */
static void take_rights(struct usage_report *report)
{
    const char *error = report->site.parts[SITE_PART_COUNT + QUEUE_INFO_SHARES].feed.error;
    report->shares_error = error ? xstrdup(error) : NULL;
    report->queue_info = report->site.queue_info;
    report->site.queue_info = (struct queue_info){0};
    const char *account = report->choice.account;
    for (size_t i = report->queue_info.shares.len; account && i-- > 0;) {
        if (limits_is_under(&report->source->site->limits, report->queue_info.shares.at[i].account, account))
            continue;
        free(report->queue_info.shares.at[i].account);
        VEC_REMOVE(&report->queue_info.shares, i);
    }
}

static bool is_waiting(const struct usage_report *report)
{
    const struct feed *limits = &report->site.parts[SITE_LIMITS].feed;
    bool waits = report->query || report->pace.query || usage_history_is_reading(&report->history);
    waits |= report->stage == USAGE_JOBS && !storage_watch_is_done(report->source->storage);
    return waits || (report->stage < USAGE_JOBS &&
                     (!site_watch_is_done(&report->site) || !(limits->answered_at || limits->error)));
}

bool usage_report_update(struct usage_report *report)
{
    const struct site *site = report->source->site;
    for (; report->stage != USAGE_DONE && !is_waiting(report); report->stage++) {
        if (report->stage == USAGE_SITE) {
            report->accounted =
                !site_knows(site, SITE_CONFIG) || site_setting_has(site, "AccountingStorageType", "slurmdbd");
            if (report->accounted)
                ask_rights(report);
        } else if (report->stage == USAGE_RIGHTS && report->accounted) {
            take_rights(report);
            ask_balances(report);
            ask_history(report);
            usage_notes_on_budgets(report);
            site_watch_stop(&report->site);
        } else if (report->stage == USAGE_JOBS) {
            usage_notes_on_jobs(report);
            site_watch_stop(&report->site);
        }
    }
    return report->stage == USAGE_DONE;
}

void usage_report_free(struct usage_report *report)
{
    if (!report)
        return;
    site_watch_stop(&report->site);
    query_cancel(report->query);
    free(report->queue_error);
    free(report->shares_error);
    usage_pace_clear(&report->pace);
    usage_history_clear(&report->history);
    balances_free(&report->balances);
    queue_info_free(&report->queue_info);
    jobs_free(&report->queue);
    VEC_EACH (note, &report->notes)
        free(note->message);
    VEC_FREE(&report->notes);
    intern_release(report->choice.user);
    intern_release(report->choice.account);
    intern_release(report->choice.partition);
    free(report->accounts);
    free(report->error);
    free(report);
}
