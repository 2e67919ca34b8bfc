#include "cli/check_host.h"
#include "cli/command.h"
#include "judge/check/check.h"
#include "judge/limits/resource_request.h"
#include "judge/usage/balance.h"
#include "judge/usage/script_cost.h"
#include "show/draw/widgets.h"
#include "show/export/json.h"
#include "show/export/usage_export.h"
#include "source/slurm/queue_info.h"
#include "source/slurm/runs.h"
#include "source/slurm/site.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <sys/stat.h>

#define MAX_SCRIPT (4 * MIB) /* Slurm's default max_script_size */

static char *read_file(const char *path)
{
    struct stat status;
    struct buf text = {0};
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && buf_read_file(&text, path, MAX_SCRIPT) == 0)
        return buf_take(&text);
    buf_free(&text);
    return NULL;
}

/* Returns NULL, or why the cluster's part of the check is left out. */
static char *ask_cluster(const struct invocation *call, const char *user, const struct site *site,
                         struct queue_info *queue_info)
{
    if (cli_option(call, "offline"))
        return xstrdup(_("--offline was given."));
    char *error = site_load(call->slurm, SITE_BIT(SITE_PARTITIONS), user);
    if (error)
        return error;
    error = site_load(call->slurm, SITE_BIT(SITE_CONFIG) | SITE_BIT(SITE_NODES), user);
    bool accounted = site_setting_has(site, "AccountingStorageType", "slurmdbd");
    char *later = accounted ? site_load(call->slurm, SITE_BIT(SITE_LIMITS), user) : NULL;
    if (error)
        free(later);
    else
        error = later;
    if (accounted) /* without them, what they could lift is only a warning */
        free(site_load(call->slurm, SITE_BIT(SITE_QOS_RULES), user));
    queue_info_load(call->slurm, queue_info,
                    1U << QUEUE_INFO_GROUPS | (accounted ? 1U << QUEUE_INFO_GRANTS : 0),
                    &(struct queue_info_subject){.user = user, .cluster = site_setting(site, "ClusterName")});
    return error;
}

/* The queue is asked for only where there is a budget that its jobs could spend. */
static struct job_cost find_cost(const struct invocation *call, const char *script,
                                 const struct check_setup *setup, struct findings *findings)
{
    struct balances balances = {0};
    struct runs_answer queue = {0};
    struct directives directives;
    balances_of_user(&balances, setup->site, setup->queue_info, setup->user, NULL);
    struct job_filter whose = {.user = call->config.site_all_users ? NULL : setup->user};
    bool has_queue = balances.len && runs_wait(call->slurm, RUNS_QUEUED, &whose, &queue);
    directives_read(&directives, script, site_version(setup->site));
    struct job_cost cost = script_cost(
        &directives,
        &(struct cost_setup){setup->site, setup->queue_info, has_queue ? &queue.jobs : NULL, setup->user},
        findings);
    directives_free(&directives);
    runs_answer_clear(&queue);
    balances_free(&balances);
    return cost;
}

static void write_json(const struct invocation *call, const struct findings *findings,
                       const struct resource_request *request, const struct job_cost *cost, bool with_cluster)
{
    struct json json = json_begin(stdout);
    json_findings(&json, findings);
    json_bool(&json, "cluster_checked", with_cluster);
    json_object(&json, "reserves");
    json_string(&json, "partition", str_or(request->partitions, NULL));
    json_count(&json, "nodes", request->nodes);
    json_count(&json, "tasks", request->tasks);
    json_count(&json, "cpus", request->cpus);
    json_count(&json, "mem_bytes", request->mem_bytes);
    json_count(&json, "gpus", request->gpus);
    json_count(&json, "time_s", request->time_s);
    json_count(&json, "array_tasks", request->array_tasks ? request->array_tasks : UNKNOWN);
    json_bool(&json, "whole_nodes", request->exclusive);
    json_end_object(&json);
    job_cost_json(&json, cost, &call->config);
    json_end_object(&json);
}

/* COST may be NULL. */
static void draw_request(struct page *page, const struct resource_request *request, const char *cost)
{
    const int column = 14;
    widget_heading(page,
                   request->components > 1 ? _("Its first component would reserve") : _("It would reserve"));
    char *resources = resource_request_describe(request);
    widget_field(page, _("Resources"), column, STYLE_PLAIN, resources);
    free(resources);
    if (request->exclusive)
        widget_field(page, "", column, STYLE_PLAIN, _("and all the other CPUs of its nodes"));
    if (request->mem.per_node_bytes == 0)
        widget_field(page, "", column, STYLE_PLAIN, _("and all the memory of its nodes"));
    widget_field(page, _("Tasks"), column, STYLE_PLAIN, format_count(request->tasks).text);
    widget_field(page, _("Time"), column, STYLE_PLAIN, format_clock(request->time_s).text);
    widget_field(page, _("Partition"), column, STYLE_PLAIN, str_or(request->partitions, "-"));
    if (request->array_tasks)
        widget_field(page, _("Array tasks"), column, STYLE_PLAIN, format_count(request->array_tasks).text);
    if (cost)
        widget_field(page, _("At most"), column, STYLE_PLAIN, cost);
}

static void write_text(const struct invocation *call, const struct findings *findings,
                       const struct resource_request *request, const struct job_cost *cost,
                       const char *unchecked)
{
    struct page page;
    cli_page(call, &page);
    VEC_EACH (finding, findings) {
        page_put(&page, STYLE_BOLD, call->arguments.at[0]);
        if (finding->line)
            page_printf(&page, STYLE_BOLD, ":%d", finding->line);
        page_put(&page, STYLE_PLAIN, ": ");
        page_printf(&page, severity_style(finding->severity), "%s: %s", severity_name(finding->severity),
                    finding->code);
        page_newline(&page);
        page_pad(&page, 4);
        page_wrap(&page, STYLE_PLAIN, finding->message);
    }
    if (!findings->len)
        page_wrap(&page, STYLE_GOOD, _("These checks found nothing."));
    page_wrap(
        &page, STYLE_DIM,
        unchecked
            ? _("Checked: the directives, bash's syntax, and the tasks, threads and memory that the commands "
                "ask for. The programs were not tried.")
            : _("Checked: the directives, bash's syntax, the tasks, threads and memory that the commands "
                "ask for, the paths that they spell out, and the cluster's limits. The programs were not "
                "tried."));
    if (unchecked)
        page_wrapf(&page, STYLE_DIM, _("Checks that need the cluster were left out. %s"), unchecked);
    char *cost_text = job_cost_describe(cost, &call->config);
    draw_request(&page, request, cost_text);
    free(cost_text);
    cli_print(call, &page);
}

static int run(struct invocation *call)
{
    const char *path = call->arguments.at[0];
    struct buf script = {0};
    int failure = buf_read_file(&script, str_eq(path, "-") ? "/dev/stdin" : path, MAX_SCRIPT);
    if (failure) {
        buf_free(&script);
        return failure == EFBIG
                   ? cli_fail(_("%s is larger than 4 MiB, the most that Slurm takes by default."), path)
                   : cli_fail(_("Cannot read %s: %s."), path, strerror(failure));
    }
    const struct site *site = call->source->site;
    struct queue_info queue_info = {0};
    const char *user = str_or(call->scope.user, call->slurm->user);
    char *unchecked = ask_cluster(call, user, site, &queue_info);
    struct check_setup setup = {.site = site,
                                .queue_info = &queue_info,
                                .user = user,
                                .lacks = check_host_lacks,
                                .parse = check_host_parse,
                                .on_cluster =
                                    site_knows(site, SITE_PARTITIONS) && str_eq(user, call->slurm->user),
                                .read_file = read_file};
    struct findings findings = {0};
    struct resource_request request;
    check_script(buf_str(&script), script.len, &setup, &findings, &request);
    struct job_cost cost = find_cost(call, buf_str(&script), &setup, &findings);
    findings_drop(&findings, call->config.findings_ignore);
    const struct partition *partition = site_partition(site, request.partitions);
    request.exclusive = request.exclusive || site_whole_nodes(site, partition);
    if (call->json)
        write_json(call, &findings, &request, &cost, !unchecked);
    else
        write_text(call, &findings, &request, &cost, unchecked);
    int status = findings_worst(&findings) >= SEVERITY_WARNING ? EXIT_FINDINGS : EXIT_DONE;
    findings_free(&findings);
    free(unchecked);
    queue_info_free(&queue_info);
    buf_free(&script);
    return status;
}

static const struct option_spec options[] = {
    {"offline", 0, NULL, N_("do not ask the cluster; skip the checks that need it")},
    {0},
};

const struct command command_check = {
    .name = "check",
    .usage = N_("SCRIPT"),
    .summary = N_("find mistakes in a batch script, before submitting it"),
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
