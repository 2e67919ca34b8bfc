/* Writes a report in the format that was asked for. */
#include "analysis/job_script.h"
#include "analysis/waiting.h"
#include "cli/report.h"

#include "show/draw/widgets.h"
#include "show/export/html_report.h"
#include "show/export/job_csv.h"
#include "show/export/job_json.h"
#include "show/export/job_seff.h"
#include "show/export/job_set_json.h"
#include "show/pages/answer_page.h"
#include "show/pages/job_page.h"
#include "show/pages/job_set_page.h"
#include "show/pages/jobstats_page.h"
#include "show/pages/recording_page.h"
#include "show/pages/script_page.h"
#include "show/pages/why_page.h"
#include "show/pages/work_page.h"
#include "util/str.h"

enum { MAX_NAMES = 10, MAX_WORKFLOWS = 20, MAX_ROWS = 500 };

static bool is_folded(const struct report *report, const struct group *group)
{
    return group->first != NO_JOB && job_set_fold(&report->analysis->set, group->last) == group;
}

static void draw_saved_wait(const struct report *report, const struct job *job, struct page *page)
{
    struct waiting waiting;
    waiting_load(&waiting, report->source, job);
    why_page(page, &waiting.why, waiting.viewer);
    waiting_clear(&waiting);
}

static void draw_script(const struct report *report, const struct job *job, struct page *page)
{
    struct job *loaded = job_script_load(report->source, job);
    script_page_report(page, loaded);
    job_free(loaded);
}

static void draw_job(const struct report *report, size_t index, bool with_recording, struct page *page)
{
    struct verdict verdict;
    analysis_verdict(report->analysis, index, &verdict);
    const struct job *job = verdict.facts.job;
    job_page_title(page, job, true);
    if (!answer_page(page, &verdict,
                     &(struct answer_options){.max_words = REPORT_ANSWER_WORDS, .with_info = true}))
        answer_page_all_clear(page, &verdict);
    page_newline(page);
    job_page_progress(page, job, clock_now());
    if (report->saved_job && job_phase(job) == PHASE_WAITING)
        draw_saved_wait(report, job, page);
    else
        job_page_gauges(page, job, &verdict.assessment);
    jobstats_page(page, job, &verdict.assessment.figures);
    job_page_advice(page, &verdict.facts, &verdict.sizing);
    if (sizing_changes(&verdict.sizing) && job->script && !report->saved_job && page_wants_more(page))
        page_wrapf(page, STYLE_DIM, _("sjtop advise %s gives this as a patch for the script."), job->id);
    if (job->steps.len && page_wants_more(page))
        job_page_steps(page, job);
    struct recording_summary *summary = with_recording ? analysis_recording(report->analysis, job) : NULL;
    recording_draw(page, summary, job, &report->call->config);
    recording_summary_free(summary);
    if (with_recording)
        draw_script(report, job, page);
    verdict_free(&verdict);
}

/* The work that the job at INDEX is part of, if any. */
static void draw_work(const struct report *report, size_t index, bool with_trouble, struct page *page)
{
    struct jobs jobs = {0};
    job_set_work_jobs(&report->analysis->set, index, &jobs);
    if (jobs.len > 1) {
        struct work_report work;
        work_report_of(report->source, &jobs, clock_now(), &work);
        uint32_t asked = job_set_get(&report->analysis->set, index)->key.base;
        page_newline(page);
        work_page(page, &work,
                  with_trouble || (work.row.lead->key.base != asked &&
                                   !job_set_get(&report->analysis->set, index)->work.rule_log));
        work_report_free(&work);
    }
    jobs_free(&jobs);
}

static void draw_group(const struct report *report, const struct group *group, struct page *page)
{
    struct array_report whole;
    analysis_group(report->analysis, group, &whole);
    array_page(page, &whole);
    array_report_free(&whole);
}

static void draw_workflows(const struct report *report, const struct job_set_rows *rows,
                           const struct groups *names, struct page *page)
{
    const struct job_set *set = &report->analysis->set;
    size_t shown = 0;
    VEC_EACH (row, rows)
        if (job_set_get(set, *row)->work.kind == WORK_WORKFLOW && shown++ < MAX_WORKFLOWS)
            draw_work(report, *row, true, page);
    VEC_EACH (group, names) {
        if (!is_folded(report, *group) || job_set_get(set, (*group)->last)->work.kind ||
            shown++ >= MAX_WORKFLOWS)
            continue;
        page_newline(page);
        draw_group(report, *group, page);
    }
}

static void draw_summary(const struct report *report, struct job_set_rows *rows, struct page *page)
{
    const struct job_set *set = &report->analysis->set;
    job_set_fold_work(set, rows);
    job_set_page_totals(page, &set->totals);
    struct groups names;
    job_set_rank_names(set, RESOURCE_CPU, &names);
    widget_heading(page, _("Names that leave the most unused"));
    struct grid grid = {0};
    job_set_page_names(&grid, set, &names, MAX_NAMES);
    grid_draw(&grid, page);
    widget_heading(page, _("Jobs, the newest first"));
    job_set_page_job_titles(page);
    for (size_t i = 0; i < MIN_OF(rows->len, (size_t)MAX_ROWS); i++) {
        struct job_set_row row;
        job_set_row_of(set, rows->at[i], true, &row);
        job_set_page_job(page, &row);
        job_set_row_free(&row);
    }
    if (rows->len > MAX_ROWS)
        page_wrapf(page, STYLE_INFO,
                   _("The totals count every job; --csv and --json also list the %zu rows left out here."),
                   rows->len - MAX_ROWS);
    page_wrap(page, STYLE_DIM, _("Name a job or an array for its full report and advice."));
    draw_workflows(report, rows, &names, page);
    VEC_FREE(&names);
}

static bool lacks_usage(const struct report *report)
{
    const struct spending *cpus = &report->analysis->set.totals.spent[RESOURCE_CPU];
    return report->is_saved && (report->saved.missing.len || (cpus->reserved > 0 && cpus->measured <= 0 &&
                                                              !report->analysis->set.totals.unfinished));
}

static void draw_missing(struct report *report, struct page *page)
{
    struct buf titles = {0};
    VEC_EACH (title, &report->saved.missing)
        buf_join(&titles, ", ", *title);
    page_newline(page);
    if (titles.len)
        page_wrapf(page, STYLE_INFO,
                   _("Some figures are unknown because the input lacks %s. This gives them all:"),
                   buf_str(&titles));
    else
        page_wrap(page, STYLE_INFO,
                  _("The input holds no usable CPU figures. This gives all that Slurm has:"));
    char *command = saved_full_command(report->analysis->store);
    page_put(page, STYLE_BOLD, command);
    page_newline(page);
    free(command);
    buf_free(&titles);
}

static void draw_text(struct report *report, bool with_recording, struct page *page)
{
    struct job_set_rows rows;
    job_set_rows_of(&report->analysis->set, &rows);
    if (!rows.len)
        page_wrap(page, STYLE_PLAIN,
                  report->is_saved && !report->analysis->store->len ? _("The input has a header but no jobs.")
                                                                    : _("No finished job matches."));
    else if (rows.len > REPORT_MAX_IN_FULL || (!report->ids && !report->is_saved))
        draw_summary(report, &rows, page);
    else
        for (size_t i = rows.len; i-- > 0;) {
            const struct group *group = job_set_fold(&report->analysis->set, rows.at[i]);
            if (i + 1 < rows.len) {
                page_newline(page);
                page_repeat(page, STYLE_DIM, page->ascii ? "-" : "─", MIN_OF(page->width, 80));
                page_newline(page);
            }
            if (group)
                draw_group(report, group, page);
            if (group && group->example != NO_JOB && with_recording)
                draw_script(report, job_store_get(report->analysis->store, group->example), page);
            if (!group)
                draw_job(report, rows.at[i], with_recording, page);
            uint32_t next_work = i ? job_set_get(&report->analysis->set, rows.at[i - 1])->work.id : 0;
            if (next_work != job_set_get(&report->analysis->set, rows.at[i])->work.id)
                draw_work(report, rows.at[i], false, page);
        }
    if (rows.len && lacks_usage(report))
        draw_missing(report, page);
    VEC_FREE(&rows);
}

static void put_steps(struct json *json, const struct job *job)
{
    json_array(json, "steps");
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        double cpu_s = step_cpu_s(step);
        json_object(json, NULL);
        json_string(json, "id", step->id);
        json_string(json, "name", step->name);
        json_string(json, "state", step->state == STATE_UNKNOWN ? NULL : state_name(step->state));
        json_count(json, "tasks", step->tasks);
        json_count(json, "elapsed_s", step->elapsed_s);
        json_number(json, "cpu_s", cpu_s > 0 || step->sampled ? cpu_s : NAN);
        json_count(json, "mem_used_bytes", step_mem_bytes(step));
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_submission(struct json *json, const struct report *report, const struct job *job)
{
    bool is_few = report->analysis->asked_len <= REPORT_MAX_IN_FULL;
    struct job *loaded = is_few ? job_script_load(report->source, job) : NULL;
    script_page_json(json, loaded ? loaded : job);
    job_free(loaded);
}

static void put_groups(struct json *json, const struct report *report, const char *key, enum group_kind kind)
{
    json_array(json, key);
    VEC_EACH (group, &report->analysis->set.groups[kind]) {
        if (!is_folded(report, *group))
            continue;
        struct array_report whole;
        analysis_group(report->analysis, *group, &whole);
        json_object(json, NULL);
        array_json_keys(json, &whole);
        json_end_object(json);
        array_report_free(&whole);
    }
    json_end_array(json);
}

static void write_json(struct report *report)
{
    struct json json = json_begin(stdout);
    json_array(&json, "jobs");
    for (size_t i = 0; i < report->analysis->store->len; i++) {
        if (!report->analysis->set.members[i].chosen)
            continue;
        struct verdict verdict;
        analysis_verdict(report->analysis, i, &verdict);
        json_object(&json, NULL);
        job_json_keys(&json, &verdict);
        sizing_json_keys(&json, &verdict.sizing);
        if (report->ids) {
            put_steps(&json, verdict.facts.job);
            put_submission(&json, report, verdict.facts.job);
        }
        struct recording_summary *summary = analysis_recording(report->analysis, verdict.facts.job);
        if (!report->is_saved)
            recording_json(&json, summary, &report->call->config);
        recording_summary_free(summary);
        json_end_object(&json);
        verdict_free(&verdict);
    }
    json_end_array(&json);
    job_set_json_keys(&json, &report->analysis->set);
    put_groups(&json, report, "arrays", GROUP_ARRAY);
    put_groups(&json, report, "workflows", GROUP_NAME);
    if (report->is_saved) {
        char *command = lacks_usage(report) ? saved_full_command(report->analysis->store) : NULL;
        strings_json(&json, "problems", &report->saved.problems);
        strings_json(&json, "missing_columns", &report->saved.missing);
        json_string(&json, "sacct_command", command);
        free(command);
    }
    json_end_object(&json);
}

static void write_csv(const struct report *report)
{
    struct buf codes = {0};
    struct buf advice = {0};
    job_csv_header(stdout);
    for (size_t i = 0; i < report->analysis->store->len; i++) {
        if (!report->analysis->set.members[i].chosen)
            continue;
        struct job_facts facts;
        struct sizing sizing;
        struct strings options = {0};
        job_set_facts(&report->analysis->set, i, &facts);
        analysis_size(report->analysis, i, &facts, &sizing);
        sizing_options(&sizing, &options);
        buf_truncate(&codes, 0);
        buf_truncate(&advice, 0);
        job_set_codes(&report->analysis->set, i, &facts, &codes);
        VEC_EACH (option, &options)
            buf_join(&advice, " ", *option);
        job_csv_row(stdout, &facts, buf_str(&codes), buf_str(&advice));
        strings_free(&options);
    }
    buf_free(&codes);
    buf_free(&advice);
}

static void write_seff(struct report *report)
{
    size_t written = 0;
    for (size_t i = 0; i < report->analysis->store->len; i++) {
        const struct job *job = job_store_get(report->analysis->store, i);
        if (!report->analysis->set.members[i].chosen || job->ran_again)
            continue;
        if (written++)
            putchar('\n');
        job_seff(stdout, job);
    }
}

static int write_html_report(struct report *report, const char *address)
{
    const struct config *config = &report->call->config;
    struct html_report html_report = {0};
    for (size_t i = 0; i < report->analysis->store->len; i++) {
        if (!report->analysis->set.members[i].chosen)
            continue;
        struct verdict verdict;
        analysis_verdict(report->analysis, i, &verdict);
        struct recording_summary *summary = analysis_recording(report->analysis, verdict.facts.job);
        html_report_add(&html_report, verdict.facts.job, &verdict.assessment, &verdict.advice, summary,
                        config);
        recording_summary_free(summary);
        verdict_free(&verdict);
    }
    char *error = NULL;
    if (address) {
        struct page page;
        page_init(&page, 78, 0, true);
        page.verbose = report->call->verbose;
        draw_text(report, false, &page);
        error = html_report_mail(&html_report, &page, address, config);
        page_free(&page);
    } else {
        html_report_print(&html_report, stdout);
    }
    html_report_free(&html_report);
    int status = error ? cli_fail("%s", error) : EXIT_DONE;
    free(error);
    return status;
}

static bool finds_trouble(const struct report *report)
{
    bool found = report->analysis->set.totals.worst >= SEVERITY_WARNING;
    for (size_t i = 0; i < report->analysis->store->len && !found; i++) {
        if (!report->analysis->set.members[i].chosen)
            continue;
        struct job_facts facts;
        struct assessment assessment;
        job_set_facts(&report->analysis->set, i, &facts);
        job_set_assess(&report->analysis->set, i, &facts, &assessment);
        const struct group *group = job_set_fold(&report->analysis->set, i);
        if (group && group->last == i)
            group_judge(group, &report->call->config, &assessment.findings);
        found = findings_worst(&assessment.findings) >= SEVERITY_WARNING;
        assessment_free(&assessment);
    }
    return found;
}

int report_write(struct report *report)
{
    static char buffer[1 << 16];
    const struct invocation *call = report->call;
    int status = EXIT_DONE;
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    if (call->json) {
        write_json(report);
    } else if (cli_option(call, "csv")) {
        write_csv(report);
    } else if (cli_option(call, "seff")) {
        write_seff(report);
    } else if (cli_option(call, "html") || cli_option(call, "mail")) {
        status = write_html_report(report, cli_option(call, "mail"));
    } else {
        struct page page;
        cli_page(call, &page);
        draw_text(report, true, &page);
        cli_print(call, &page);
    }
    /* A mail says itself what it lacks, and a failure would have it sent again. */
    if (status != EXIT_DONE || (report->incomplete && !cli_option(call, "mail")))
        return EXIT_FAILED;
    return cli_option(call, "strict") && finds_trouble(report) ? EXIT_FINDINGS : EXIT_DONE;
}
