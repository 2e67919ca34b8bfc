#include "analysis/verdict.h"
#include "cli/command.h"
#include "cli/scope.h"
#include "cli/watcher.h"
#include "show/export/job_json.h"
#include "show/pages/job_table.h"
#include "source/slurm/site.h"
#include "source/slurm/usage.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

static void write_json(const struct job_rows *rows)
{
    struct json json = json_begin(stdout);
    json_array(&json, "jobs");
    VEC_EACH (row, rows) {
        struct verdict verdict;
        verdict_of_job(monitor_source(row->entry->monitor), row->entry->job, &verdict);
        json_object(&json, NULL);
        job_json_keys(&json, &verdict);
        json_string(&json, "reason",
                    job_phase(row->entry->job) == PHASE_WAITING ? row->entry->job->reason : NULL);
        json_end_object(&json);
        verdict_free(&verdict);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void write_ids(const struct job_rows *rows)
{
    VEC_EACH (row, rows)
        puts(row->fold ? format_count(row->entry->job->key.base).text : row->entry->job->id);
}

static bool is_narrowed(const struct job_filter *scope)
{
    return scope->account || scope->states || scope->partition ||
           (scope->ids && (scope->user || scope->since > 1));
}

static int write_text(const struct invocation *call, const struct job_rows *rows)
{
    struct job_table table;
    char *error = job_table_init(&table, call->config.ui_columns,
                                 !str_eq(call->scope.user, call->slurm->user), call->clusters.len > 1);
    int status = error ? cli_fail("%s", error) : EXIT_DONE;
    free(error);
    if (status != EXIT_DONE)
        return status;
    struct page page;
    cli_page(call, &page);
    int64_t now = clock_now();
    job_table_measure(&table, rows->at, rows->len, now);
    job_table_fit(&table, &page);
    if (rows->len)
        job_table_draw_titles(&table, &(struct row_options){0}, &page);
    else if (is_narrowed(&call->scope) || cli_option(call, "match"))
        page_wrap(&page, STYLE_PLAIN, _("No job matches those options."));
    else if (call->scope.since)
        page_wrap(&page, STYLE_PLAIN, _("No job is queued or running, and none ended in that time."));
    else
        page_wrap(&page, STYLE_PLAIN,
                  _("No job is queued or running. Add --since 24h for those that ended."));
    VEC_EACH (row, rows)
        job_table_draw_row(&table, row, false, now, &page);
    cli_print(call, &page);
    return EXIT_DONE;
}

static void mention_gaps(const struct invocation *call, struct monitor *monitor)
{
    const struct slurm *slurm = monitor_slurm(monitor);
    const struct totals *totals = monitor_totals(monitor);
    const char *accounting = monitor_accounting_feed(monitor)->error;
    if (call->scope.since && accounting)
        cli_warn(_("Only the jobs that ended in the last few minutes are listed. %s"), accounting);
    bool asks_nodes = !usage_fallback(slurm) && !accounting;
    size_t tried = 0;
    VEC_EACH (entry, monitor_entries(monitor))
        tried += (*entry)->job->sampled_at > 0 || ((*entry)->tried_ms && !asks_nodes);
    const char *refusal = usage_refusal(slurm);
    const char *error = monitor_usage_feed(monitor)->error;
    if (refusal && totals->running)
        cli_warn(_("%s Use sjtop live JOB, which measures it safely."), refusal);
    else if (error && !site_is_fresh(slurm, SITE_CONFIG))
        cli_warn(_("Usage was not checked, since the cluster's settings could not be read. %s"), error);
    else if ((int64_t)tried < totals->checkable && !call->json && asks_nodes)
        cli_warn(_("Usage is known for %zu of %lld running jobs; use sjtop report JOB for another."), tried,
                 (long long)totals->checkable);
    else if ((int64_t)tried < totals->checkable && !call->json)
        cli_warn(_("To spare the controller, usage was checked for %zu of %lld running jobs; use sjtop "
                   "report JOB for another."),
                 tried, (long long)totals->checkable);
    cli_warn_silent_nodes(slurm);
    if (slurm->fallback && slurm->bridge_failed)
        cli_warn(_("Using Slurm's commands: %s."), slurm->fallback);
}

/* Says what kept a cluster's jobs off the list, or from being judged. Returns whether anything did. */
static bool mention_failures(const struct invocation *call, const struct monitor *monitor)
{
    const char *error = monitor_queue_feed(monitor)->error;
    if (error && call->clusters.len > 1)
        cli_warn("%s: %s", monitor_slurm(monitor)->name, error);
    else if (error)
        cli_warn("%s", error);
    size_t unreadable = 0;
    VEC_EACH (entry, monitor_entries(monitor))
        unreadable += (*entry)->job->files == FACT_FAILED;
    return cli_warn_unreadable(unreadable) || error;
}

static int write_list(const struct invocation *call, const struct monitors *monitors)
{
    int status = EXIT_DONE;
    struct job_rows rows = {0};
    struct row_options options = {.active_only = !call->scope.since,
                                  .match = cli_option(call, "match"),
                                  .ended_since = call->scope.since,
                                  .by_work = !cli_option(call, "ids") && !call->scope.ids,
                                  .flat = call->json || cli_option(call, "expand")};
    if (call->json) { /* an order that scripts can count on */
        options.sort = job_column_named("id");
        options.reverse = true;
    }
    job_rows_build(&rows, monitors, &options);
    if (!rows.len && call->scope.ids && !is_narrowed(&call->scope) && !options.match)
        status =
            cli_fail(_("Slurm knows no job %s; check the id with sjtop list --since 7d."), call->scope.ids);
    else if (cli_option(call, "ids"))
        write_ids(&rows);
    else if (call->json)
        write_json(&rows);
    else
        status = write_text(call, &rows);
    job_rows_free(&rows);
    return status;
}

static int list(const struct invocation *call)
{
    struct monitors monitors = {0};
    bool only_ids = cli_option(call, "ids") != NULL;
    VEC_EACH (source, &call->clusters)
        if (!only_ids || *source == call->source) /* an id does not say where it is from */
            VEC_PUSH(&monitors, monitor_new(*source, &call->scope));
    monitors_load_once(&monitors, !only_ids || cli_option(call, "match"));
    for (size_t i = 0; cli_option(call, "match") && i < monitors.len; i++)
        if (!monitor_queue_feed(monitors.at[i])->error)
            monitor_load_details(monitors.at[i]);
    bool any_answered = false;
    VEC_EACH (monitor, &monitors)
        any_answered |= !monitor_queue_feed(*monitor)->error;
    int status = any_answered ? write_list(call, &monitors) : EXIT_FAILED;
    VEC_EACH (monitor, &monitors) {
        if (!only_ids && !monitor_queue_feed(*monitor)->error)
            mention_gaps(call, *monitor);
        status = mention_failures(call, *monitor) ? EXIT_FAILED : status;
    }
    monitors_free(&monitors);
    return status;
}

static int run(struct invocation *call)
{
    char *ids = NULL;
    int status = scope_read_ids(call, call->arguments.len, &ids);
    if (ids) /* whoever's they are, and however long ago they ended */
        call->scope = (struct job_filter){
            .user = cli_option(call, "user"), .partition = call->scope.partition, .ids = ids, .since = 1};
    status = status == EXIT_DONE ? scope_read_list(call) : status;
    status = status == EXIT_DONE ? list(call) : status;
    free(ids);
    return status;
}

static const struct option_spec options[] = {
    {"account", 'A', N_("ACCOUNT"), N_("only that account's jobs")},
    {"state", 0, N_("STATE"), N_("only jobs in those states, such as R,PD or FAILED")},
    {"since", 0, N_("WHEN"), N_("also the jobs that ended since then")},
    {"match", 0, N_("WORDS"),
     N_("only jobs with all of them in their name, directory, arguments, comment or cause")},
    {"expand", 0, NULL, N_("a row for each task of an array")},
    {"ids", 0, NULL, N_("only the ids, one a line")},
    {0},
};

const struct command command_list = {
    .name = "list",
    .usage = N_("[-j JOB...]"),
    .summary = N_("queued and running jobs; with --since, finished ones too"),
    .options = options,

    .run = run,
};
