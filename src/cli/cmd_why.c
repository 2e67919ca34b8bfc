#include "analysis/waiting.h"
#include "cli/report.h"
#include "cli/watcher.h"
#include "cli/why_log.h"
#include "show/draw/widgets.h"
#include "show/export/cause_json.h"
#include "show/export/job_json.h"
#include "show/export/job_set_json.h"
#include "show/pages/answer_page.h"
#include "show/pages/job_page.h"
#include "show/pages/why_page.h"
#include "util/i18n.h"
#include "util/sentences.h"
#include "util/str.h"

/* All but the array is about one job. */
struct answer {
    const struct job *job;
    struct waiting waiting;
    struct verdict verdict;    /* once it has started */
    struct activity activity;  /* while it runs */
    struct array_report array; /* its group is NULL unless several tasks were named */
};

static void write_json(struct answer *answer)
{
    const struct job *job = answer->job;
    const struct array_report *array = &answer->array;
    struct assessment *assessment = &answer->verdict.assessment;
    const struct cause *cause =
        array->summary.causes.len ? array->summary.causes.at[0].known : assessment->cause;
    struct json json = json_begin(stdout);
    why_json(&json, &answer->waiting.why);
    cause_json(&json, cause);
    if (job_phase(job) != PHASE_WAITING) {
        json_string(&json, "no_cause", job->log && !cause ? job->log->no_cause : NULL);
        json_string(&json, "activity", answer->activity.name);
        json_string(&json, "activity_message", answer->activity.sentence);
        job_json_progress(&json, job);
    }
    VEC_EACH (finding, &array->findings) {
        findings_drop(&assessment->findings, finding->code);
        findings_add_copy(&assessment->findings, finding);
    }
    VEC_EACH (finding, &answer->waiting.why.findings)
        findings_add_copy(&assessment->findings, finding);
    findings_sort(&assessment->findings);
    json_findings(&json, &assessment->findings);
    if (array->group) {
        json_object(&json, "array");
        array_json_keys(&json, array);
        json_end_object(&json);
    }
    json_end_object(&json);
}

static void draw_started(struct page *page, const struct answer *answer)
{
    const struct verdict *verdict = &answer->verdict;
    const struct job *job = answer->job;
    const struct findings *findings = &verdict->assessment.findings;
    bool has_trouble = findings_worst(findings) >= SEVERITY_WARNING;
    bool answered = answer_page(page, verdict,
                                &(struct answer_options){.max_words = ANSWER_WORDS, .advice_inline = true});
    const char *activity = findings_get(findings, "cpu-starved") ? NULL : answer->activity.sentence;
    if (activity &&
        (sentences_within(activity, i18n_limit(ANSWER_WORDS) - page_words(page)) || page_wants_more(page)))
        page_wrap(page, has_trouble ? STYLE_PLAIN : STYLE_BOLD, activity);
    else if (!answered)
        answer_page_all_clear(page, verdict);
    bool has_gauges = has_trouble && !verdict->assessment.cause && verdict->facts.ending != ENDING_FAILED;
    if (has_gauges || job_progress(job))
        page_newline(page);
    job_page_progress(page, job, clock_now());
    if (has_gauges)
        job_page_gauges(page, job, &verdict->assessment);
    if (verdict->facts.ending == ENDING_FAILED && page_wants_more(page))
        job_page_advice(page, &verdict->facts, &verdict->sizing);
}

static void write_page(const struct invocation *call, const struct answer *answer)
{
    const struct job *job = answer->job;
    struct page page;
    cli_page(call, &page);
    if (answer->array.group)
        array_page(&page, &answer->array);
    if (answer->array.group && job_phase(job) != PHASE_ENDED)
        page_newline(&page);
    if (!answer->array.group || job_phase(job) != PHASE_ENDED)
        job_page_title(&page, job, false);
    if (job_phase(job) == PHASE_WAITING)
        why_page(&page, &answer->waiting.why, str_or(answer->waiting.viewer, call->slurm->user));
    else if (!answer->array.group || job_phase(job) != PHASE_ENDED)
        draw_started(&page, answer);
    cli_print(call, &page);
}

/* The run of JOB, which has started; of several that have ended, the last run of the first that failed. */
static size_t choose(const struct analysis *analysis, const struct job *job)
{
    size_t index = analysis_find(analysis, job);
    for (size_t i = 0; i < analysis->asked_len; i++) {
        struct job_facts facts;
        job_set_facts(&analysis->set, i, &facts);
        if (job_phase(job) == PHASE_ENDED && facts.ending == ENDING_FAILED && !facts.job->ran_again)
            return i;
        if (index == SIZE_MAX && str_eq(facts.job->id, job->id) && !facts.job->ran_again)
            index = i; /* it has started again meanwhile */
    }
    return index == SIZE_MAX ? 0 : index;
}

/* REPORT has no analysis where JOB waits and is no part of an array. */
static void print(const struct report *report, const struct job *job, struct activity activity)
{
    const struct analysis *analysis = report->analysis;
    struct answer answer = {.job = job};
    struct job *own = NULL;
    size_t index = analysis ? choose(analysis, job) : 0;
    const struct group *group = analysis ? job_set_fold(&analysis->set, index) : NULL;
    if (group && group->kind == GROUP_ARRAY)
        analysis_group(analysis, group, &answer.array);
    if (analysis && job_phase(job) != PHASE_WAITING) {
        own = job_copy(job_store_get(analysis->store, index));
        analysis_verdict(analysis, index, &answer.verdict);
        answer.job = answer.verdict.facts.job = own; /* the array's page moves the store's */
        answer.activity = own->id == job->id ? activity : answer.activity;
    }
    waiting_load(&answer.waiting, analysis ? report->source : report->call->source, answer.job);
    if (site_watch_error(&answer.waiting.facts))
        cli_warn(_("Part of the answer is missing. %s"), site_watch_error(&answer.waiting.facts));
    if (report->call->json)
        write_json(&answer);
    else
        write_page(report->call, &answer);
    waiting_clear(&answer.waiting);
    verdict_free(&answer.verdict);
    array_report_free(&answer.array);
    job_free(own);
}

static int why_saved(struct report *report)
{
    int status = report_read_file(report, cli_option(report->call, "from"));
    if (status != EXIT_DONE)
        return status;
    if (!report->saved_job)
        return cli_fail(_("This is not a job file from sjtop report --save."));
    const struct job_file *file = &report->saved_job->file;
    const struct job *job = NULL;
    for (int64_t i = 0; i < file->asked_len; i++)
        if (report->analysis->set.members[i].chosen && (!job || job_phase(file->jobs.at[i]) == PHASE_WAITING))
            job = file->jobs.at[i];
    if (job)
        print(report, job, (struct activity){0});
    return EXIT_DONE;
}

static int why_named(struct report *report)
{
    const struct invocation *call = report->call;
    struct jobs jobs = {0};
    int status = cli_find_jobs(call, call->arguments.at[0], &jobs);
    if (status != EXIT_DONE)
        return status;
    const struct job *job = jobs.at[0];
    VEC_EACH (each, &jobs)
        if (job_phase(job) != PHASE_WAITING && job_phase(*each) == PHASE_WAITING)
            job = *each;
    bool in_array = job->key.kind == ID_TASK || job->key.kind == ID_RANGE;
    struct activity activity =
        job->state == STATE_RUNNING ? cli_job_activity(call, job) : (struct activity){0};
    if (in_array || job_phase(job) != PHASE_WAITING)
        status = report_fetch(
            report, in_array || job_phase(job) == PHASE_ENDED ? DEPTH_ADVICE : DEPTH_FINDINGS, NULL);
    if (status == EXIT_DONE)
        print(report, job, activity);
    free(activity.sentence);
    jobs_free(&jobs);
    return status;
}

static int run(struct invocation *call)
{
    bool is_saved = cli_option(call, "from");
    if (!is_saved && (cli_option(call, "log") ? call->arguments.len : !call->arguments.len))
        return cli_misuse(_("Name either a job, or a log with --log FILE."));
    if (!is_saved && cli_option(call, "log"))
        return why_log(call);
    if (!is_saved && cli_option(call, "script"))
        return cli_misuse(_("--script goes with --log."));
    struct report report = {.call = call};
    int status = report_choose(&report, call->arguments.len);
    if (status == EXIT_DONE)
        status = is_saved ? why_saved(&report) : why_named(&report);
    report_free(&report);
    return status;
}

static const struct option_spec options[] = {
    {"log", 0, N_("FILE"), N_("find the cause of a failure in this log; - is standard input")},
    {"from", 0, N_("FILE"), N_("the job that sjtop report --save put in this file")},
    {"script", 0, N_("FILE"), N_("the batch script that wrote it")},
    {0},
};

const struct command command_why = {
    .name = "why",
    .usage = N_("JOB | --log FILE"),
    .summary = N_("why a job waits, what holds it up, or why it failed"),
    .options = options,
    .max_arguments = 1,
    .run = run,
};
