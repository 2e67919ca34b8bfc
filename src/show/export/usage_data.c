/* A usage report for programs and spreadsheets, which get the same figures under the same names. */
#include <math.h>

#include "show/export/job_csv.h"
#include "show/export/storage_json.h"
#include "show/export/usage_export.h"
#include "show/pages/usage_page.h"
#include "util/str.h"

enum { FIGURE_COUNT = 15, COUNTS = 2 };

/* The first COUNTS are whole numbers. */
struct figures {
    struct {
        const char *key;
        double value;
    } at[FIGURE_COUNT];
};

static struct figures figures_of(const struct usage_sums *sums, const struct config *config)
{
    return (struct figures){{
        {"jobs", (double)sums->jobs},
        {"failed_jobs", (double)sums->failed_jobs},
        {"core_hours", sums->cpu.reserved / HOUR},
        {"used_core_hours", spending_used(&sums->cpu) / HOUR},
        {"cpu_pct", spending_pct(&sums->cpu)},
        {"gpu_hours", sums->gpu.reserved / HOUR},
        {"used_gpu_hours", spending_used(&sums->gpu) / HOUR},
        {"gpu_pct", spending_pct(&sums->gpu)},
        {"billing_hours", sums->billing_s / HOUR},
        {"failed_core_hours", sums->failed_cpu_s / HOUR},
        {"failed_gpu_hours", sums->failed_gpu_s / HOUR},
        {"failed_billing_hours", sums->failed_billing_s / HOUR},
        {"energy_j", sums->energy_j > 0 ? round(sums->energy_j) : NAN},
        {"cost", money_for(config, sums->billing_s)},
        {"failed_cost", money_for(config, sums->failed_billing_s)},
    }};
}

static void put_sums(struct json *json, const struct usage_sums *sums, const struct config *config)
{
    struct figures figures = figures_of(sums, config);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        json_number(json, figures.at[i].key, figures.at[i].value);
}

static void put_weeks(struct json *json, const struct usage_weeks *weeks, const struct config *config)
{
    json_array(json, "weeks");
    VEC_EACH (week, weeks) {
        json_object(json, NULL);
        json_count(json, "start", week->start);
        put_sums(json, &week->sums, config);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_balance(struct json *json, const struct balance *balance)
{
    json_object(json, NULL);
    json_string(json, "owner", balance->name);
    json_string(json, "owner_kind", limit_owner_name(balance->owner));
    json_string(json, "user", balance->user);
    json_string(json, "partition", balance->partition);
    json_string(json, "name", balance->tres ? "GrpTRESMins" : "GrpWall");
    json_string(json, "resource", balance->tres);
    json_count(json, "limit", balance->limit);
    json_count(json, "used", balance->used);
    json_number(json, "committed", balance_committed(balance));
    json_number(json, "running", balance->running);
    json_number(json, "waiting", balance->waiting);
    json_number(json, "left", balance_left(balance));
    json_number(json, "pace_per_day", balance->pace * DAY);
    json_string(json, "outlook", forecast_name(balance->forecast.outlook));
    json_count(json, "runs_out", balance->forecast.runs_out);
    json_number(json, "half_life_s", balance->decay.half_life_s);
    json_count(json, "resets", balance->decay.next_reset);
    json_end_object(json);
}

static void put_history(struct json *json, const struct usage_report *report)
{
    const struct config *config = report->source->config;
    const struct usage_history *history = &report->history;
    json_array(json, "users");
    VEC_EACH (member, &history->tally.members) {
        json_object(json, NULL);
        json_string(json, "user", (*member)->user);
        json_string(json, "account", (*member)->account);
        put_sums(json, &(*member)->sums, config);
        put_weeks(json, &(*member)->weeks, config);
        json_end_object(json);
    }
    json_end_array(json);
    put_weeks(json, &history->tally.weeks, config);
    if (report->accounted && !history->error) {
        json_object(json, "total");
        put_sums(json, &history->tally.sums, config);
        json_end_object(json);
    } else {
        json_null(json, "total");
    }
    json_array(json, "savings");
    VEC_EACH (saving, &history->savings.best) {
        json_object(json, NULL);
        json_string(json, "code", saving_kind_name(saving->kind));
        json_string(json, "user", saving->user);
        json_string(json, "name", saving->name);
        json_string(json, "job", saving->job);
        json_count(json, "jobs", saving->jobs);
        json_number(json, "billing_hours", saving->billing_s / HOUR);
        json_number(json, "cost", money_for(config, saving->billing_s));
        json_string(json, "message", saving->message);
        json_end_object(json);
    }
    json_end_array(json);
}

void usage_json(FILE *out, const struct usage_report *report)
{
    struct json json = json_begin(out);
    json_count(&json, "since", report->choice.since);
    json_count(&json, "until", report->choice.until);
    json_string(&json, "currency", str_or(report->source->config->usage_currency, NULL));
    json_array(&json, "budgets");
    VEC_EACH (balance, &report->balances)
        put_balance(&json, balance);
    json_end_array(&json);
    put_history(&json, report);
    storage_json(&json, report->storage);
    json_array(&json, "shares");
    VEC_EACH (share, &report->queue_info.shares) {
        json_object(&json, NULL);
        json_string(&json, "account", share->account);
        json_number(&json, "fairshare", share->fairshare);
        json_number(&json, "account_share_pct", 100 * share->account_share);
        json_number(&json, "account_usage_pct", 100 * share->account_usage);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_array(&json, "notes");
    VEC_EACH (note, &report->notes) {
        json_object(&json, NULL);
        json_string(&json, "code", note->code);
        json_string(&json, "message", note->message);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

/* WEEK is NULL for all of the member's. */
static void put_row(FILE *out, const struct usage_member *member, const struct usage_week *week,
                    const struct config *config)
{
    struct figures figures = figures_of(week ? &week->sums : &member->sums, config);
    csv_text(out, member->user, ',');
    csv_text(out, member->account, ',');
    if (week)
        csv_text(out, format_day(week->start).text, ',');
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        csv_number(out, figures.at[i].value, i >= COUNTS);
    csv_text(out, config->usage_currency, '\n');
}

void usage_csv(FILE *out, const struct usage_report *report, bool by_week)
{
    const struct config *config = report->source->config;
    struct figures titles = figures_of(&report->history.tally.sums, config);
    fputs(by_week ? "user,account,week," : "user,account,", out);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        csv_text(out, titles.at[i].key, ',');
    fputs("currency\n", out);
    VEC_EACH (member, &report->history.tally.members)
        for (size_t i = 0; i < (by_week ? (*member)->weeks.len : 1); i++)
            put_row(out, *member, by_week ? &(*member)->weeks.at[i] : NULL, config);
}

void job_cost_json(struct json *json, const struct job_cost *cost, const struct config *config)
{
    json_object(json, "cost");
    json_number(json, "core_hours", cost->cpu_s / HOUR);
    json_number(json, "gpu_hours", cost->gpu_s / HOUR);
    json_number(json, "billing_hours", cost->billing_s / HOUR);
    json_number(json, "money", money_for(config, cost->billing_s));
    json_string(json, "currency", str_or(config->usage_currency, NULL));
    json_end_object(json);
}
