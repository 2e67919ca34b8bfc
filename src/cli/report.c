/* Which jobs a report is about, and reading them from a file. */
#include "cli/report.h"

#include "cli/progress.h"
#include "util/str.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int check_states(const char *states)
{
    struct strings list = {0};
    strings_split(&list, str_or(states, ""), ",");
    int status = EXIT_DONE;
    VEC_EACH (state, &list)
        if (state_parse(*state) == STATE_UNKNOWN && status == EXIT_DONE)
            status = cli_misuse(_("\"%s\" is not a state; write COMPLETED, FAILED, TIMEOUT, OOM, CANCELLED "
                                  "or another of Slurm's."),
                                *state);
    strings_free(&list);
    return status;
}

int report_choose(struct report *report, size_t count)
{
    const struct invocation *call = report->call;
    struct job_filter *filter = &report->filter;
    bool is_window = !count && !cli_option(call, "from");
    *filter = (struct job_filter){
        .user = is_window ? call->scope.user : cli_option(call, "user"),
        .partition = call->scope.partition,
        .account = cli_option(call, "account"),
        .name = cli_option(call, "name"),
        .states = cli_option(call, "state"),
        .ended_only = is_window && !cli_option(call, "state"),
    };
    if (!cli_when(call, "since", &filter->since) || !cli_when(call, "until", &filter->until))
        return EXIT_USAGE;
    if (filter->until > 0 && filter->until <= filter->since)
        return cli_misuse(_("--until must be later than --since."));
    struct buf ids = {0};
    for (size_t i = 0; i < count; i++) {
        /* As sacct and seff's users write several; a range of tasks has commas of its own. */
        struct strings words = {0};
        strings_split(&words, call->arguments.at[i], strpbrk(call->arguments.at[i], "[.") ? "" : ",");
        if (!words.len)
            strings_add(&words, "");
        bool good = true;
        for (size_t j = 0; j < words.len && good; j++) {
            char *id = cli_job_id(words.at[j]);
            good = id != NULL;
            if (id && strchr(id, '['))
                *strchr(id, '_') = '\0';
            if (id)
                buf_join(&ids, ",", id);
            free(id);
        }
        strings_free(&words);
        if (!good) {
            buf_free(&ids);
            return EXIT_USAGE;
        }
    }
    filter->ids = report->ids = ids.data;
    return check_states(filter->states);
}

/* Returns 0 or an errno value. */
static int feed_from(int fd, struct report *report)
{
    static char block[1 << 16];
    struct saved_reader *reader = saved_reader_new(&report->store);
    struct progress progress;
    progress_start(&progress, isatty(fd) ? NULL : _("Reading:"), &report->store.len);
    int error = 0;
    for (ssize_t got; !error && (got = read(fd, block, sizeof block)) != 0; progress_tick(&progress)) {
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
    int error = fd < 0 ? errno : feed_from(fd, report);
    if (fd > STDIN_FILENO)
        close(fd);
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
    job_set_build(&report->set, &report->store, NULL, &report->call->config, &report->filter);
    if (report->ids && !report->set.chosen)
        return cli_fail(_("%s holds no job %s."), name, report->ids);
    return report->incomplete && !report->store.len ? EXIT_FAILED : EXIT_DONE;
}

void report_free(struct report *report)
{
    VEC_EACH (subject, &report->subjects) {
        evidence_close(&(*subject)->evidence);
        free(*subject);
    }
    VEC_FREE(&report->subjects);
    job_set_free(&report->set);
    job_store_free(&report->store);
    site_free(&report->site);
    saved_outcome_free(&report->saved);
    free(report->ids);
}
