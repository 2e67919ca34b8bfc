#include "cli/why_started.h"

#include "analysis/waiting.h"
#include "cli/watcher.h"
#include "show/draw/widgets.h"
#include "show/export/cause_json.h"
#include "show/export/job_json.h"
#include "show/pages/job_page.h"
#include "show/pages/why_page.h"
#include "util/str.h"
#include <stdlib.h>

struct answer {
    struct verdict verdict;
    struct activity activity;  /* of a running job */
    struct array_report whole; /* where it is one task of several */
};

static void write_json(const struct invocation *call, const struct answer *answer)
{
    const struct job *job = answer->verdict.facts.job;
    struct waiting waiting;
    waiting_load(&waiting, call->source, job);
    struct json json = json_begin(stdout);
    why_json(&json, &waiting.why);
    cause_json(&json, answer->verdict.assessment.cause);
    json_string(&json, "no_cause", job->log ? job->log->no_cause : NULL);
    json_string(&json, "activity", answer->activity.name);
    json_string(&json, "activity_message", answer->activity.sentence);
    job_json_progress(&json, job);
    json_findings(&json, &answer->verdict.assessment.findings);
    json_end_object(&json);
    waiting_clear(&waiting);
}

static void write_page(const struct invocation *call, const struct answer *answer)
{
    const struct verdict *verdict = &answer->verdict;
    const struct job *job = verdict->facts.job;
    struct page page;
    cli_page(call, &page);
    page_wrapf(&page, STYLE_DIM, _("Job %s is not waiting: its state is %s."), job->id,
               state_name(job->state));
    if (answer->activity.sentence)
        page_wrap(&page, STYLE_BOLD, answer->activity.sentence);
    job_page_cause(&page, &verdict->facts, &verdict->assessment);
    job_page_progress(&page, job, clock_now());
    VEC_EACH (finding, &verdict->assessment.findings) {
        if (finding->severity < SEVERITY_WARNING || job_page_cause_covers(&verdict->assessment, finding))
            continue;
        page_newline(&page);
        widget_finding(&page, finding);
    }
    if (verdict->facts.ending == ENDING_FAILED)
        job_page_advice(&page, &verdict->facts, &verdict->sizing);
    const struct finding *failures = findings_get(&answer->whole.findings, "failed");
    if (failures) {
        widget_heading(&page, _("The whole array"));
        widget_finding(&page, failures);
    }
    cli_print(call, &page);
}

/* Of several that have ended, the last run of the first that failed. */
static size_t choose(const struct analysis *analysis, const struct job *job)
{
    for (size_t i = 0; job_phase(job) == PHASE_ENDED && i < analysis->asked_len; i++) {
        struct job_facts facts;
        job_set_facts(&analysis->set, i, &facts);
        if (facts.ending == ENDING_FAILED && !facts.job->ran_again)
            return i;
    }
    size_t index = analysis_find(analysis, job);
    return index == SIZE_MAX ? 0 : index;
}

void why_print_started(const struct report *report, const struct job *job, const struct activity *activity)
{
    struct answer answer = {.activity = *activity};
    size_t index = choose(report->analysis, job);
    const struct group *array = job_set_fold(&report->analysis->set, index);
    if (array)
        analysis_group(report->analysis, array, &answer.whole);
    analysis_verdict(report->analysis, index, &answer.verdict);
    (report->call->json ? write_json : write_page)(report->call, &answer);
    verdict_free(&answer.verdict);
    array_report_free(&answer.whole);
}

int why_started(const struct invocation *call, const struct job *job)
{
    struct report report = {.call = call};
    struct activity activity =
        job->state == STATE_RUNNING ? cli_job_activity(call, job) : (struct activity){0};
    int status = report_choose(&report, 1);
    if (status == EXIT_DONE)
        status = report_fetch(&report, job_phase(job) == PHASE_ENDED ? DEPTH_ADVICE : DEPTH_FINDINGS, NULL);
    if (status == EXIT_DONE)
        why_print_started(&report, job, &activity);
    free(activity.sentence);
    report_free(&report);
    return status;
}
