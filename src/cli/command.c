#include "cli/command.h"

#include "slurm/queue.h"
#include "slurm/sacct.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <sys/ioctl.h>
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

bool cli_when(const struct invocation *call, const char *name, int64_t *epoch)
{
    const char *text = cli_option(call, name);
    if (!text)
        return true;
    *epoch = parse_when(text, clock_now());
    if (*epoch == UNKNOWN)
        cli_warn(_("--%s cannot be \"%s\"; write a span such as 7d or 12h, or a date such as 2025-06-16."),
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

struct search {
    struct outcome outcome;
    struct jobs *found;
};

static void keep_latest_run(void *context, struct job *job)
{
    struct jobs *found = ((struct search *)context)->found;
    if (found->len && found->at[found->len - 1]->id == job->id)
        job_free(found->at[--found->len]);
    jobs_add(found, job);
}

static int running_first(const void *a, const void *b)
{
    static const int order[] = {
        [PHASE_RUNNING] = 0, [PHASE_WAITING] = 1, [PHASE_ENDED] = 2, [PHASE_UNKNOWN] = 3};
    const struct job *one = *(struct job *const *)a;
    const struct job *other = *(struct job *const *)b;
    int by_phase = order[job_phase(one)] - order[job_phase(other)];
    return by_phase ? by_phase : job_id_compare(&one->key, &other->key);
}

int cli_find_jobs(const struct invocation *call, const char *argument, struct jobs *jobs)
{
    char *id = cli_job_id(argument);
    if (!id)
        return EXIT_USAGE;
    struct job_filter filter = {.ids = id};
    struct search queue = {.found = jobs};
    struct search accounts = {.found = jobs};
    queue_jobs(call->slurm, &filter, keep_latest_run, outcome_set, &queue);
    outcome_wait(&queue.outcome);
    if (!jobs->len && queue.outcome.status != QUERY_NO_SLURM) {
        sacct_jobs(call->slurm, &filter, keep_latest_run, outcome_set, &accounts);
        outcome_wait(&accounts.outcome);
    }
    VEC_SORT(jobs, running_first);

    int status = EXIT_DONE;
    if (queue.outcome.message && (!jobs->len || job_phase(jobs->at[0]) != PHASE_ENDED))
        status = cli_fail("%s", queue.outcome.message);
    else if (!jobs->len && accounts.outcome.message)
        status = cli_fail(_("Job %s is not in the queue. %s"), id, accounts.outcome.message);
    else if (!jobs->len)
        status = cli_fail(_("Slurm knows no job %s; check the id with sjtop list --since 7d."), id);
    if (status != EXIT_DONE)
        jobs_free(jobs);
    free(queue.outcome.message);
    free(accounts.outcome.message);
    free(id);
    return status;
}

void cli_page(const struct invocation *call, struct page *page)
{
    struct winsize size;
    bool sized = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 20;
    page_init(page, sized ? size.ws_col : 80, 0, call->ascii);
}

void cli_print(const struct invocation *call, struct page *page)
{
    page_print(page, stdout, call->color);
    page_free(page);
}
