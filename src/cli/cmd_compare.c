#include "cli/report.h"
#include "cli/scope.h"
#include "show/export/json.h"
#include "show/pages/compare_page.h"
#include "source/recording/load.h"
#include "source/slurm/named_runs.h"
#include "util/str.h"

static void write_json(const struct comparison *comparison)
{
    const struct scaling *scaling = &comparison->scaling;
    static const char *const exclusions[] = {NULL, "unfinished", "failed", "other-input"};
    struct json json = json_begin(stdout);
    json_array(&json, "runs");
    VEC_EACH (run, &comparison->runs) {
        json_object(&json, NULL);
        json_string(&json, "id", run->job->id);
        json_count(&json, "nodes", run->job->node_count);
        json_count(&json, "cpus", run->job->cpus);
        json_count(&json, "gpus", run->job->gpus);
        json_count(&json, "elapsed_s", run->job->elapsed_s);
        json_count(&json, "wait_s", run->wait_s);
        json_number(&json, "speedup", run->speedup);
        json_number(&json, "efficiency_pct", run->efficiency_pct);
        json_number(&json, "billing_hours", run->billing_s / HOUR);
        json_string(&json, "excluded", exclusions[run->exclusion]);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_array(&json, "differences");
    VEC_EACH (difference, &comparison->differences) {
        json_object(&json, NULL);
        json_string(&json, "what", difference->key);
        json_array(&json, "values");
        VEC_EACH (value, &difference->values)
            json_string(&json, NULL, str_or(*value, NULL));
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_string(&json, "recommended", scaling->sizes.len ? scaling->sizes.at[scaling->best].job->id : NULL);
    json_end_object(&json);
}

/* FILE is NULL for the cluster. A file need not hold every job that was named. */
static int add_runs(struct report *report, const char *file, const char *ids, struct comparison *comparison)
{
    int status = report_choose(report, file ? 0 : report->call->arguments.len);
    if (status == EXIT_DONE)
        status = file ? report_read_file(report, file) : report_fetch(report, DEPTH_FINDINGS, NULL);
    if (status != EXIT_DONE || report->incomplete)
        return status == EXIT_DONE ? EXIT_FAILED : status;
    compare_prepare(report->analysis);
    while (!site_watch_is_done(&report->analysis->site))
        loop_step();
    if (file && ids)
        analysis_show(report->analysis, &(struct job_filter){.ids = ids});
    size_t first = comparison->runs.len;
    if (!compare_add(comparison, report->analysis))
        return cli_fail(_("At most %d runs can be compared; name the jobs."), MAX_COMPARED_RUNS);
    for (struct compared_run *run = comparison->runs.at + first; first++ < comparison->runs.len; run++)
        if (run->job->observed && !report->call->json)
            run->recording = recording_load(report->source->config, run->job);
    return EXIT_DONE;
}

static int check_all_found(const struct comparison *comparison, const char *ids)
{
    struct jobs jobs = {0};
    VEC_EACH (run, &comparison->runs)
        jobs_add(&jobs, run->job);
    char *absent = ids ? named_runs_first_absent(&jobs, ids) : NULL;
    int status = EXIT_DONE;
    if (absent)
        status = cli_fail(_("No file holds job %s."), absent);
    else if (jobs.len < 2)
        status = cli_misuse(_("Name at least two runs to compare."));
    VEC_FREE(&jobs);
    free(absent);
    return status;
}

static int run(struct invocation *call)
{
    char *ids = NULL;
    struct comparison comparison = {0};
    /* Jobs from a job file borrow from it, so every report lasts to the end. */
    struct report *reports = xcalloc(call->options.len + 1, sizeof *reports);
    size_t count = 0;
    int status = scope_read_ids(call, call->arguments.len, &ids);
    VEC_EACH (option, &call->options) {
        if (status == EXIT_DONE && str_eq(option->name, "from")) {
            reports[count].call = call;
            status = add_runs(&reports[count++], option->value, ids, &comparison);
        }
    }
    if (status == EXIT_DONE && ids && !count) {
        reports[count].call = call;
        status = add_runs(&reports[count++], NULL, ids, &comparison);
    }
    status = status == EXIT_DONE ? check_all_found(&comparison, ids) : status;
    if (status == EXIT_DONE)
        compare_finish(&comparison, ids);
    if (status == EXIT_DONE && call->json) {
        write_json(&comparison);
    } else if (status == EXIT_DONE) {
        struct page page;
        cli_page(call, &page);
        compare_page(&page, &comparison);
        cli_print(call, &page);
    }
    comparison_free(&comparison);
    while (count--)
        report_free(&reports[count]);
    free(reports);
    free(ids);
    return status;
}

static const struct option_spec options[] = {
    {"from", 0, N_("FILE"), N_("take the runs from saved sacct output or a job file; it may be repeated")},
    {0},
};

const struct command command_compare = {
    .name = "compare",
    .usage = N_("JOB... | --from FILE"),
    .summary = N_("what differs between runs, and which size pays"),
    .options = options,
    .max_arguments = SIZE_MAX,
    .run = run,
};
