#include "judge/usage/script_cost.h"

#include <string.h>

#include "judge/usage/balance.h"
#include "judge/wording.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"

static void describe_shortfall(struct finding *finding, const struct balance *balance, double needed,
                               bool safe)
{
    char *owner = balance_owner(balance);
    char *unit = balance_unit(balance);
    finding_say(finding, _("%s has %s %s left, and this could cost %s."), owner,
                balance_hours(balance, balance_left(balance)).text, unit,
                balance_hours(balance, needed).text);
    finding_say(finding, _("Of its budget of %s, %s are used and jobs in the queue could spend %s."),
                balance_hours(balance, (double)balance->limit).text,
                balance_hours(balance, (double)balance->used).text,
                balance_hours(balance, fmax(balance->running, 0) + fmax(balance->waiting, 0)).text);
    if (finding->severity == SEVERITY_CRITICAL)
        finding_say(finding, "%s", _("Slurm will not start it while that is so."));
    else
        finding_say(finding, "%s",
                    safe ? _("Slurm holds back the jobs that no longer fit.")
                         : _("Slurm ends running jobs when the budget is spent."));
    finding_say(finding, "%s",
                _("Ask for less time, fewer resources or fewer tasks, or use another account; sjtop usage "
                  "shows the budgets."));
    free(owner);
    free(unit);
}

/* Replaces WORST if the job does not fit this budget, and that is worse. */
static void try_budget(const struct job_limit *job_limit, const struct resource_request *granted,
                       const struct cost_setup *setup, const struct partition *partition,
                       struct finding *worst)
{
    const struct site *site = setup->site;
    struct balances one = {0};
    struct balance *balance = balances_add(&one, site, job_limit);
    if (setup->queue)
        balance_commit(balance, site, setup->queue);
    double amount = balance->tres ? (double)requested_amount(granted, balance->tres, site, partition) : 1;
    bool is_timed = granted->time_s > 0 && granted->time_s != UNLIMITED;
    double minutes =
        is_timed ? (double)granted->time_s / MINUTE * (double)MAX_OF(granted->array_tasks, 1) : 1;
    double needed = amount * minutes * usage_factor_of(site, granted->qos);
    enum severity severity =
        job_limit_blocks(job_limit, site) && !job_limit->contested ? SEVERITY_CRITICAL : SEVERITY_WARNING;
    if (needed > balance_left(balance) && severity > worst->severity) {
        free(worst->message);
        *worst = (struct finding){.severity = severity};
        describe_shortfall(worst, balance, needed,
                           site_setting_has(site, "AccountingStorageEnforce", "safe"));
    }
    balances_free(&one);
}

/* Its severity is none where the job fits. The caller frees its message. */
static struct finding shortfall_in(const struct resource_request *request,
                                   const struct resource_request *granted, const struct cost_setup *setup,
                                   const struct partition *partition)
{
    struct finding worst = {0};
    struct job_limits job_limits = {0};
    /* Whether Slurm holds it back goes by the least that it may get, and the cost by the most. */
    if (partition && site_setting_has(setup->site, "AccountingStorageEnforce", "limits"))
        job_limits_collect(&job_limits, setup->site, partition, request);
    VEC_EACH (job_limit, &job_limits)
        if (job_limit->measure == MEASURE_BUDGET && !job_limit->overridden)
            try_budget(job_limit, granted, setup, partition, &worst);
    VEC_FREE(&job_limits);
    return worst;
}

static void report(struct findings *findings, const struct finding *shortfall,
                   const struct directives *directives)
{
    const struct directive *cause = directives_find(directives, "array");
    cause = cause ? cause : directives_find(directives, "time");
    findings_add(findings, "over-budget", shortfall->severity, "%s", shortfall->message)->line =
        cause ? MAX_OF(cause->line, 1) : 1;
    for (struct finding *at = findings->at + findings->len - 1; at > findings->at && at[-1].line > at->line;
         at--) {
        struct finding later = at[-1];
        at[-1] = *at;
        *at = later;
    }
}

/* A script for another cluster goes by rules that are not known here. */
static const struct site *site_for(const struct directives *directives, const struct cost_setup *setup)
{
    return directives_find(directives, "clusters") || directives_find(directives, "cluster") ? NULL
                                                                                             : setup->site;
}

struct allocation script_allocation(const struct directives *directives, const struct cost_setup *setup)
{
    const struct site *site = site_for(directives, setup);
    struct resource_request asked;
    struct strings names = {0};
    resource_request_of_script(&asked, directives, site);
    asked.user = setup->user;
    struct allocation all = allocation_for(site, NULL, &asked);
    strings_split(&names, asked.partitions, ",");
    VEC_EACH (name, &names) {
        const struct partition *partition = site_partition(site, *name);
        struct resource_request request = asked;
        if (partition)
            job_limits_apply_defaults(&request, site, partition, setup->queue_info);
        struct allocation here = allocation_for(site, partition, &request);
        allocation_include(&all, &here);
    }
    strings_free(&names);
    return all;
}

struct job_cost script_cost(const struct directives *directives, const struct cost_setup *setup,
                            struct findings *findings)
{
    const struct site *site = site_for(directives, setup);
    struct job_cost cost = JOB_COST_UNKNOWN;
    struct finding mildest = {0};
    struct resource_request asked;
    struct strings names = {0};
    resource_request_of_script(&asked, directives, site);
    asked.user = setup->user;
    strings_split(&names, asked.partitions, ",");
    for (size_t i = 0; i < MAX_OF(names.len, 1); i++) {
        const struct partition *partition = names.len ? site_partition(site, names.at[i]) : NULL;
        struct resource_request request = asked;
        if (partition)
            job_limits_apply_defaults(&request, site, partition, setup->queue_info);
        struct resource_request granted = job_cost_granted(&request, site, partition);
        job_cost_raise(&cost, &granted, site, partition);
        struct finding shortfall =
            findings ? shortfall_in(&request, &granted, setup, partition) : (struct finding){0};
        bool is_milder = !i || shortfall.severity < mildest.severity;
        free(is_milder ? mildest.message : shortfall.message);
        mildest = is_milder ? shortfall : mildest;
    }
    if (findings && mildest.severity)
        report(findings, &mildest, directives);
    free(mildest.message);
    strings_free(&names);
    return cost;
}

struct job_cost script_cost_again(const struct job *job, const struct strings *command,
                                  const struct site *site)
{
    /* Where it ran last time stands for what the site's defaults and plugins will choose. */
    struct strings last_time = {0};
    const char *const chosen[][2] = {
        {"partition", job->partition}, {"account", job->account}, {"qos", job->qos}};
    strings_add(&last_time, "sbatch");
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        if (chosen[i][1])
            strings_addf(&last_time, "--%s=%s", chosen[i][0], chosen[i][1]);
    struct submit_line defaults;
    struct submit_line line;
    struct directives script;
    submit_line_of_words(&defaults, &last_time);
    submit_line_of_words(&line, command);
    directives_read(&script, line.wrapped ? "" : str_or(job->script, ""), site_version(site));
    struct directives all = {.components = script.components};
    directives_lay_over(&all, &defaults.options);
    directives_lay_over(&all, &script);
    directives_lay_over(&all, &line.options);
    struct job_cost cost =
        job->key.kind == ID_HET
            ? JOB_COST_UNKNOWN
            : script_cost(&all, &(struct cost_setup){.site = site, .user = job->user}, NULL);
    VEC_FREE(&all);
    directives_free(&script);
    submit_line_free(&line);
    submit_line_free(&defaults);
    strings_free(&last_time);
    return cost;
}
