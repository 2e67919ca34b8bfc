#include "cli/command.h"

#include "source/slurm/runs.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

const char *cli_option(const struct invocation *call, const char *name)
{
    const char *value = NULL;
    VEC_EACH (option, &call->options)
        if (str_eq(option->name, name))
            value = option->value;
    return value;
}

PRINTF_LIKE(1, 0) static void complain(const char *format, va_list args)
{
    char *message = xvasprintf(format, args);
    char *clean = text_clean(message);
    fflush(stdout);
    fprintf(stderr, "sjtop: %s\n", clean);
    free(clean);
    free(message);
}

#define COMPLAIN(format) \
    do { \
        va_list args; \
        va_start(args, format); \
        complain(format, args); \
        va_end(args); \
    } while (0)

int cli_fail(const char *format, ...)
{
    COMPLAIN(format);
    return EXIT_FAILED;
}

int cli_misuse(const char *format, ...)
{
    COMPLAIN(format);
    return EXIT_USAGE;
}

void cli_warn(const char *format, ...)
{
    COMPLAIN(format);
}

bool cli_warn_unreadable(size_t count)
{
    if (count)
        cli_warn(ngettext("The log of %zu job could not be read: the reader hung or was killed.",
                          "The logs of %zu jobs could not be read: the reader hung or was killed.", count),
                 count);
    return count > 0;
}

int cli_one_format(const struct invocation *call, const char *const *formats, size_t count)
{
    const char *chosen = NULL;
    for (size_t i = 0; i < count; i++) {
        if (chosen && cli_option(call, formats[i]) && !str_eq(chosen, "html"))
            return cli_misuse(_("--%s and --%s are different formats; give one."), chosen, formats[i]);
        chosen = cli_option(call, formats[i]) ? formats[i] : chosen;
    }
    return EXIT_DONE;
}

bool cli_when(const struct invocation *call, const char *name, int64_t *epoch)
{
    const char *text = cli_option(call, name);
    if (!text)
        return true;
    *epoch = parse_when(text, clock_now());
    if (*epoch == UNKNOWN)
        cli_warn(_("--%s cannot be \"%s\"; write a span such as 7d or 12h, today, now-1day, or a date such "
                   "as 2025-06-16."),
                 name, text);
    return *epoch != UNKNOWN;
}

char *cli_job_id(const char *argument)
{
    char *id = job_id_from_argument(argument);
    if (!id)
        cli_warn(_("\"%s\" is not a job; write 123, 123_4, 123+1 or a log's name such as slurm-123.out."),
                 argument);
    return id;
}

int cli_find_jobs(const struct invocation *call, const char *argument, struct jobs *jobs)
{
    char *id = cli_job_id(argument);
    if (!id)
        return EXIT_USAGE;
    struct runs_answer answer = {0};
    bool found = runs_wait(call->slurm, RUNS_LATEST, &(struct job_filter){.ids = id}, &answer);
    int status = found ? EXIT_DONE : cli_fail("%s", answer.outcome.message);
    for (size_t i = 0; found && i < answer.jobs.len; i++)
        jobs_add(jobs, job_copy(answer.jobs.at[i]));
    runs_answer_clear(&answer);
    free(id);
    return status;
}

void cli_page(const struct invocation *call, struct page *page)
{
    struct winsize size;
    bool sized = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 20;
    page_init(page, sized ? size.ws_col : 80, 0, call->ascii);
    page->verbose = call->verbose;
}

void cli_print(const struct invocation *call, struct page *page)
{
    if (page->has_more && !page->verbose && isatty(STDOUT_FILENO))
        page_wrap(page, STYLE_DIM, _("More: --verbose"));
    page_print(page, stdout, call->color);
    page_free(page);
}

size_t command_job_count(const struct command *command)
{
    const char *job = strstr(str_or(command->usage, ""), "JOB");
    if (!job)
        return 0;
    return str_starts(job, "JOB...") ? SIZE_MAX : 1;
}

bool cli_agrees(const struct invocation *call, const char *question)
{
    char answer[64];
    if (cli_option(call, "yes"))
        return true;
    /* What was typed or pasted before the question is no answer to it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    /* TRANSLATORS: %s is a question; the letters are the answers, and "y" always means yes too. */
    fprintf(stderr, _("%s [y/N] "), question);
    if (!fgets(answer, sizeof answer, stdin))
        return false;
    const char *word = str_trim(answer);
    /* TRANSLATORS: every way to write yes, between spaces. */
    return str_listed_caseless("y yes", word) || str_listed_caseless(_("y yes"), word);
}
