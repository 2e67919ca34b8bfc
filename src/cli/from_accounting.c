#include "cli/from.h"
#include "cli/report.h"
#include "ui/history.h"
#include "util/str.h"

#include <fcntl.h>
#include <unistd.h>

/* The data came on standard input, and the keys must too. */
static int listen_to_terminal(void)
{
    int fd = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    bool moved = fd >= 0 && dup2(fd, STDIN_FILENO) >= 0;
    if (fd >= 0)
        close(fd);
    return moved ? EXIT_DONE
                 : cli_fail(_("There is no terminal to read keys from; use sjtop report --from."));
}

static char *note_on(const struct saved_outcome *saved)
{
    if (saved->problem_count)
        return xasprintf(ngettext("%zu line could not be read. %s", "%zu lines could not be read. %s",
                                  saved->problem_count),
                         saved->problem_count, saved->problems.at[0]);
    return saved->missing.len ? xasprintf(_("The input lacks columns such as %s; sjtop report --from prints "
                                            "the sacct command that has them."),
                                          saved->missing.at[0])
                              : NULL;
}

static int browse(struct report *report, struct app_setup *setup)
{
    char *note = note_on(&report->saved);

    if (report->saved_job)
        setup->config = &report->saved_job->config;
    VEC_PUSH(&setup->monitors, monitor_new(report->source, NULL));
    struct app *app = app_new(setup);
    const struct analysis *analysis = report->source->of_saved = report->analysis;
    history_open_saved(app, &report->filter, note);
    for (size_t i = 0; analysis->set.chosen == 1 && i < analysis->store->len; i++)
        if (analysis->set.members[i].chosen)
            app_open_job(app, job_store_get(analysis->store, i), NULL);
    int status = app_run(app);
    report->source->of_saved = NULL;
    monitors_free(&setup->monitors);
    free(note);
    return status;
}

int from_accounting(struct invocation *call, const char *path, struct app_setup *setup)
{
    struct report report = {.call = call};
    int status = report_choose(&report, call->arguments.len);
    if (status == EXIT_DONE)
        status = report_read_file(&report, path);
    if (status == EXIT_DONE && setup && !isatty(STDIN_FILENO) && str_eq(path, "-"))
        status = listen_to_terminal();
    if (status == EXIT_DONE)
        status = setup ? browse(&report, setup) : report_write(&report);
    report_free(&report);
    return status;
}
