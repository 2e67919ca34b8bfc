#include "analysis/script_check.h"
#include "cli/command.h"
#include "script/as_submitted.h"
#include "script/sbatch_variables.h"
#include "show/draw/widgets.h"
#include "show/export/json.h"
#include "show/export/usage_export.h"
#include "source/script_file.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <unistd.h>

static void write_granted(struct json *json, const char *key, const struct script_check *check,
                          const struct granted *granted)
{
    if (!check->allocation.known || check->allocation.has_hidden_nodes) {
        json_string(json, key, NULL);
        return;
    }
    json_object(json, key);
#define X(member) json_count(json, #member, granted->member);
    GRANTED_FIGURES(X)
#undef X
    json_end_object(json);
}

static void write_json(const struct invocation *call, const struct script_check *check)
{
    const struct resource_request *request = &check->request;
    struct json json = json_begin(stdout);
    json_findings(&json, &check->findings);
    json_bool(&json, "cluster_checked", !check->unchecked);
    json_object(&json, "reserves");
    json_string(&json, "partition", str_or(request->partitions, NULL));
    json_count(&json, "nodes", request->nodes);
    json_count(&json, "tasks", request->tasks);
    json_count(&json, "cpus", request->cpus);
    json_count(&json, "mem_bytes", request->mem_bytes);
    json_count(&json, "gpus", request->gpus);
    json_count(&json, "billing", check->allocation.likely.billing);
    json_count(&json, "time_s", request->time_s);
    json_count(&json, "array_tasks", request->array_tasks ? request->array_tasks : UNKNOWN);
    json_bool(&json, "whole_nodes", request->exclusive);
    write_granted(&json, "least", check, &check->allocation.least);
    write_granted(&json, "most", check, &check->allocation.most);
    json_end_object(&json);
    job_cost_json(&json, &check->cost, &call->config);
    json_end_object(&json);
}

/* Where other nodes would give it more than a further node for the same tasks. */
static void draw_most(struct page *page, const struct script_check *check, int column)
{
    const struct granted *most = &check->allocation.most;
    struct resource_request request = check->request;
    if (most->cpus == request.cpus && most->mem_bytes == request.mem_bytes && most->gpus == request.gpus)
        return;
    request.nodes = most->nodes;
    request.cpus = most->cpus;
    request.mem_bytes = most->mem_bytes;
    request.gpus = most->gpus;
    char *amounts = resource_request_describe(&request);
    char *text = xasprintf(_("or, by which nodes are free, up to %s"), amounts);
    widget_field(page, "", column, STYLE_PLAIN, text);
    free(text);
    free(amounts);
}

/* COST may be NULL. */
static void draw_request(struct page *page, const struct script_check *check, const char *cost)
{
    const struct resource_request *request = &check->request;
    const int column = 14;
    widget_heading(page,
                   request->components > 1 ? _("Its first component would reserve") : _("It would reserve"));
    char *resources = resource_request_describe(request);
    widget_field(page, _("Resources"), column, STYLE_PLAIN, resources);
    free(resources);
    draw_most(page, check, column);
    if (request->exclusive && !check->allocation.known)
        widget_field(page, "", column, STYLE_PLAIN, _("and all the other CPUs of its nodes"));
    if (request->mem.per_node_bytes == 0 && !check->allocation.known)
        widget_field(page, "", column, STYLE_PLAIN, _("and all the memory of its nodes"));
    widget_field(page, _("Tasks"), column, STYLE_PLAIN, format_count(request->tasks).text);
    widget_field(page, _("Time"), column, STYLE_PLAIN, format_clock(request->time_s).text);
    widget_field(page, _("Partition"), column, STYLE_PLAIN, str_or(request->partitions, "-"));
    if (request->array_tasks)
        widget_field(page, _("Array tasks"), column, STYLE_PLAIN, format_count(request->array_tasks).text);
    if (cost)
        widget_field(page, _("At most"), column, STYLE_PLAIN, cost);
}

/* VARIABLES are the options that the environment gives, or NULL. */
static void write_text(const struct invocation *call, const struct script_check *check, const char *variables)
{
    const struct findings *findings = &check->findings;
    const char *unchecked = check->unchecked;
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
    if (variables)
        page_wrapf(&page, STYLE_INFO, _("Your SBATCH_* variables override the script with: %s"), variables);
    char *cost_text = job_cost_describe(&check->cost, &call->config);
    draw_request(&page, check, cost_text);
    free(cost_text);
    cli_print(call, &page);
}

/* sbatch lets SBATCH_* variables override the script. Returns whether that took a new second line. */
static bool apply_variables(struct buf *script, struct buf *shown)
{
    struct submit_line line;
    struct buf text = {0};
    sbatch_line_of_variables(&line, environ);
    VEC_EACH (given, &line.options)
        buf_join(shown, " ", given->word);
    bool applies = line.options.len && strlen(buf_str(script)) == script->len;
    bool adds_line = applies && script_as_submitted(buf_str(script), &line.options, &text);
    if (applies) {
        buf_free(script);
        *script = text;
    }
    submit_line_free(&line);
    return adds_line;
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
    struct buf variables = {0};
    bool adds_line = apply_variables(&script, &variables);
    struct script_check check = {.source = call->source,
                                 .text = buf_str(&script),
                                 .len = script.len,
                                 .user = str_or(call->scope.user, call->slurm->user),
                                 .offline = cli_option(call, "offline")};
    while (!script_check_update(&check))
        loop_step();
    VEC_EACH (finding, &check.findings)
        finding->line -= adds_line && finding->line > 1;
    if (call->json)
        write_json(call, &check);
    else
        write_text(call, &check, variables.data);
    buf_free(&variables);
    int status = findings_worst(&check.findings) >= SEVERITY_WARNING ? EXIT_FINDINGS : EXIT_DONE;
    script_check_clear(&check);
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
