#include "judge/usage/job_cost.h"

#include <stdio.h>

#include "judge/limits/allocation.h"
#include "judge/limits/job_limits.h"
#include "judge/usage/balance.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"

/* Slurm gives a job without a limit the partition's, or its QOS's or account's if that is lower. */
static int64_t default_time(const struct resource_request *request, const struct site *site,
                            const struct partition *partition)
{
    int64_t seconds = partition->default_time_s > 0 ? partition->default_time_s : partition->max_time_s;
    struct job_limits job_limits = {0};
    if (site_setting_has(site, "AccountingStorageEnforce", "limits"))
        job_limits_collect(&job_limits, site, partition, request);
    VEC_EACH (job_limit, &job_limits)
        if (!job_limit->overridden && str_eq(job_limit->limit->key, "MaxWallPJ"))
            seconds = MIN_OF(seconds, job_limit->value * MINUTE);
    VEC_FREE(&job_limits);
    return seconds;
}

struct resource_request job_cost_granted(const struct resource_request *request, const struct site *site,
                                         const struct partition *partition)
{
    struct allocation allocation = allocation_for(site, partition, request);
    struct resource_request granted = allocation_request(request, &allocation.dearest);
    granted.exclusive = !allocation.known && (request->exclusive || site_whole_nodes(site, partition));
    if (partition && granted.time_s == UNKNOWN)
        granted.time_s = default_time(request, site, partition);
    return granted;
}

void job_cost_raise(struct job_cost *cost, const struct resource_request *granted, const struct site *site,
                    const struct partition *partition)
{
    if (granted->time_s <= 0 || granted->time_s == UNLIMITED || granted->exclusive)
        return;
    double seconds = (double)granted->time_s * (double)MAX_OF(granted->array_tasks, 1);
    cost->cpu_s = fmax(cost->cpu_s, seconds * (double)granted->cpus);
    cost->gpu_s = fmax(cost->gpu_s, seconds * (double)granted->gpus);
    if (!partition)
        return;
    cost->usage_factor = usage_factor_of(site, granted->qos);
    cost->billing_s =
        fmax(cost->billing_s,
             seconds * cost->usage_factor * (double)requested_amount(granted, "billing", site, partition));
}

/* Rounded up, so that a short job does not read as free. */
static struct label hours_at_most(double seconds)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%.1f", seconds > 0 ? fmin(fmax(seconds / HOUR, 0.1), 1e20) : 0);
    return label;
}

char *job_cost_describe(const struct job_cost *cost, const struct config *config)
{
    if (isnan(cost->cpu_s))
        return NULL;
    struct buf text = {0};
    bool priced = !isnan(money_for(config, cost->billing_s));
    if (cost->gpu_s > 0)
        buf_printf(&text, _("%s CPU-hours and %s GPU-hours"), hours_at_most(cost->cpu_s).text,
                   hours_at_most(cost->gpu_s).text);
    else
        buf_printf(&text, _("%s CPU-hours"), hours_at_most(cost->cpu_s).text);
    if (priced || (!isnan(cost->billing_s) && cost->billing_s != cost->cpu_s)) {
        buf_puts(&text, ", ");
        buf_printf(&text, _("billed as %s hours"), hours_at_most(cost->billing_s).text);
    }
    if (priced)
        buf_printf(&text, " (%s)", format_money(config, cost->billing_s).text);
    if (cost->usage_factor >= 0 && cost->usage_factor != 1)
        buf_printf(&text, _(", since its QOS counts each hour as %g"), cost->usage_factor);
    return buf_take(&text);
}

double money_for(const struct config *config, double billing_s)
{
    return config->usage_price > 0 ? config->usage_price * billing_s / HOUR : NAN;
}

struct label format_money(const struct config *config, double billing_s)
{
    struct label label = {"-"};
    double money = money_for(config, billing_s);
    if (money < 1e20)
        snprintf(label.text, sizeof label.text, "%.2f%s%s", money, *config->usage_currency ? " " : "",
                 config->usage_currency);
    return label;
}
