/* Gets a report's jobs from Slurm or a file. */
#include "cli/report.h"

#include "cli/progress.h"
#include "source/slurm/usage.h"
#include "util/loop.h"
#include "util/str.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Adds to TEXT until it has WANTED bytes, or the input ends. Returns 0, or an errno value: ENODATA at its
 * end. */
static int read_up_to(int fd, struct buf *text, size_t wanted)
{
    static char block[1 << 16];
    for (ssize_t got; text->len < wanted && (got = read(fd, block, sizeof block)) != 0;) {
        if (got < 0 && errno != EINTR)
            return errno;
        buf_add(text, block, (size_t)MAX_OF(got, 0));
    }
    return text->len < wanted ? ENODATA : 0;
}

static int open_job_file(struct report *report, const char *name, struct buf *text)
{
    report->saved_job = xmalloc(sizeof *report->saved_job);
    const char *trouble = saved_job_open(report->saved_job, text, &report->call->config);
    if (trouble)
        return cli_fail("%s: %s", name, trouble);
    report->source = report->saved_job->source;
    if (!cli_option(report->call, "mail")) /* which must bear today's date */
        clock_stop_at(report->saved_job->file.saved_at);
    report->saved_call = *report->call;
    report->saved_call.config = report->saved_job->config;
    report->call = &report->saved_call;
    if (!report->ids)
        report->filter.ids = report->ids = xstrdup(str_or(report->saved_job->file.ids, "0"));
    report->analysis = analysis_new(report->source, &report->filter, DEPTH_ADVICE);
    analysis_wait(report->analysis);
    return report->analysis->set.chosen ? EXIT_DONE : cli_fail(_("%s holds no job %s."), name, report->ids);
}

/* START is what has been read of it. FD is negative if that is all. Returns 0 or an errno value. */
static int feed_from(int fd, const struct buf *start, struct report *report)
{
    static char block[1 << 16];
    struct saved_reader *reader = saved_reader_new(&report->saved_jobs);
    struct progress progress;
    progress_start(&progress, isatty(fd) ? NULL : _("Reading:"), &report->saved_jobs.len);
    int error = 0;
    bool goes_on = saved_reader_feed(reader, buf_str(start), start->len) && fd >= 0;
    for (ssize_t got; goes_on && !error && (got = read(fd, block, sizeof block)) != 0;
         progress_tick(&progress)) {
        if (got < 0)
            error = errno == EINTR ? 0 : errno;
        else if (!saved_reader_feed(reader, block, (size_t)got))
            break;
    }
    progress_end(&progress);
    saved_reader_end(reader, &report->saved);
    return error;
}

int report_read_file(struct report *report, const char *path)
{
    bool is_stdin = str_eq(path, "-");
    const char *name = is_stdin ? _("standard input") : path;
    if (is_stdin && isatty(STDIN_FILENO))
        cli_warn(_("Paste sacct's output, then press Ctrl-D."));
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct buf text = {0};
    int error = fd < 0 ? errno : read_up_to(fd, &text, sizeof JOB_FILE_HEADING + 8);
    bool is_job_file = job_file_is(buf_str(&text));
    if (is_job_file && !error)
        error = read_up_to(fd, &text, JOB_FILE_LARGEST + 1);
    else if (!is_job_file && (!error || error == ENODATA))
        error = feed_from(error ? -1 : fd, &text, report);
    if (fd > STDIN_FILENO)
        close(fd);
    int status = is_job_file && error == ENODATA ? open_job_file(report, name, &text) : EXIT_FAILED;
    buf_free(&text);
    if (is_job_file && (!error || error == ENODATA))
        return error ? status : cli_fail("%s: %s", name, _("A job file may be 512 MiB at most."));

    const struct saved_outcome *saved = &report->saved;
    report->is_saved = true;
    if (error)
        return cli_fail(_("Cannot read %s: %s."), name, strerror(error));
    if (saved->refusal)
        return cli_fail("%s: %s", name, saved->refusal);
    VEC_EACH (remark, &saved->remarks)
        cli_warn("%s: %s", name, *remark);
    VEC_EACH (problem, &saved->problems)
        cli_warn("%s: %s", name, *problem);
    size_t more = saved->problem_count - saved->problems.len;
    if (more)
        cli_warn(
            ngettext("%s: %zu more line has such a fault.", "%s: %zu more lines have such faults.", more),
            name, more);
    report->incomplete = saved->problem_count > 0;
    report->source = source_new(&report->call->config, NULL, &report->saved_jobs);
    report->analysis = analysis_new(report->source, &report->filter, DEPTH_ADVICE);
    analysis_wait(report->analysis);
    if (report->ids && !report->analysis->set.chosen)
        return cli_fail(_("%s holds no job %s."), name, report->ids);
    return report->incomplete && !report->saved_jobs.len ? EXIT_FAILED : EXIT_DONE;
}

int report_fetch(struct report *report, enum analysis_depth depth, const char *script)
{
    static const size_t none;
    struct progress progress;
    progress_start(&progress, _("Waiting for accounting:"), &none);
    report->source = report->call->source;
    /* States and names are chosen afterwards, since the jobs that they leave out still bound the advice. */
    struct job_filter window = report->ids ? (struct job_filter){.ids = report->ids} : report->filter;
    struct job_filter shown = report->filter;
    window.states = window.name = NULL;
    window.ended_only = false;
    if (!report->ids)
        shown.user = shown.partition = shown.account = NULL; /* sacct takes numbers too */
    struct analysis *analysis = report->analysis = analysis_new(report->source, &shown, depth);
    analysis->script = script;
    analysis_fetch(analysis, &window);
    progress.jobs = &analysis->store->len;
    analysis_wait(analysis);
    progress_end(&progress);
    report->incomplete = analysis->incomplete;
    if (analysis->incomplete && (!report->ids || !analysis->asked_len))
        return cli_fail("%s", analysis->error);
    const char *refusal = usage_refusal(report->call->slurm);
    if (analysis->error)
        cli_warn("%s", analysis->error);
    else if (refusal && report->ids && job_store_view(analysis->store, 0)->state == STATE_RUNNING)
        cli_warn(_("%s Use sjtop live JOB, which measures it safely."), refusal);
    if (analysis->runs_error)
        cli_warn(_("Nothing is cut, since its other runs could not be looked at. %s"), analysis->runs_error);
    const char *trouble = site_watch_error(&analysis->site);
    if (trouble && analysis->asked_runs &&
        !(site_knows(report->source->site, SITE_PARTITIONS) && site_knows(report->source->site, SITE_LIMITS)))
        cli_warn(_("The advice is not checked against all of the site's limits. %s"), trouble);
    report->incomplete |= cli_warn_unreadable(analysis->unreadable);
    if (analysis->unread)
        cli_warn(_("Scripts and recordings were read for the newest %d jobs only."), FILES_MAX_JOBS);
    return EXIT_DONE;
}

void report_free(struct report *report)
{
    analysis_free(report->analysis);
    if (report->is_saved)
        source_free(report->source);
    job_store_free(&report->saved_jobs);
    saved_outcome_free(&report->saved);
    if (report->saved_job)
        saved_job_close(report->saved_job);
    free(report->saved_job);
    free(report->ids);
}
