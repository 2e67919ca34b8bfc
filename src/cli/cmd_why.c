#include "analysis/waiting.h"
#include "cli/command.h"
#include "cli/report.h"
#include "cli/why_log.h"
#include "cli/why_started.h"
#include "show/export/cause_json.h"
#include "show/pages/why_page.h"
#include "util/i18n.h"
#include "util/str.h"

static int why_waiting(const struct invocation *call, const struct source *source, const struct job *job)
{
    struct waiting waiting;
    waiting_load(&waiting, source, job);
    if (site_watch_error(&waiting.facts))
        cli_warn(_("Part of the answer is missing. %s"), site_watch_error(&waiting.facts));
    if (call->json) {
        struct json json = json_begin(stdout);
        why_json(&json, &waiting.why);
        cause_json(&json, NULL);
        json_end_object(&json);
    } else {
        struct page page;
        cli_page(call, &page);
        page_wrapf(&page, STYLE_HEADING, _("Job %s %s"), job->id, str_or(job->name, ""));
        why_page(&page, &waiting.why, call->slurm->user);
        cli_print(call, &page);
    }
    waiting_clear(&waiting);
    return EXIT_DONE;
}

static int why_saved(const struct invocation *call)
{
    struct report report = {.call = call};
    int status = report_choose(&report, call->arguments.len);
    if (status == EXIT_DONE)
        status = report_read_file(&report, cli_option(call, "from"));
    if (status == EXIT_DONE && !report.saved_job) {
        status = cli_fail(_("This is not a job file from sjtop report --save."));
    } else if (status == EXIT_DONE) {
        const struct job_file *file = &report.saved_job->file;
        const struct job *job = NULL;
        for (int64_t i = 0; i < file->asked_len; i++)
            if (report.analysis->set.members[i].chosen &&
                (!job || job_phase(file->jobs.at[i]) == PHASE_WAITING))
                job = file->jobs.at[i];
        if (job && job_phase(job) == PHASE_WAITING)
            why_waiting(call, report.source, job);
        else if (job)
            why_print_started(&report, job, &(struct activity){0});
    }
    report_free(&report);
    return status;
}

static int run(struct invocation *call)
{
    if (cli_option(call, "from"))
        return why_saved(call);
    if (cli_option(call, "log") ? call->arguments.len : !call->arguments.len)
        return cli_misuse(_("Name either a job, or a log with --log FILE."));
    if (cli_option(call, "log"))
        return why_log(call);
    if (cli_option(call, "script"))
        return cli_misuse(_("--script goes with --log."));
    struct jobs jobs = {0};
    int status = cli_find_jobs(call, call->arguments.at[0], &jobs);
    if (status != EXIT_DONE)
        return status;
    const struct job *job = jobs.at[0];
    VEC_EACH (each, &jobs)
        if (job_phase(job) != PHASE_WAITING && job_phase(*each) == PHASE_WAITING)
            job = *each;
    status = job_phase(job) == PHASE_WAITING ? why_waiting(call, call->source, job) : why_started(call, job);
    jobs_free(&jobs);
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
