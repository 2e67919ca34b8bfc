#include "cli/command.h"
#include "cli/record.h"
#include "cli/watch_exec.h"
#include "monitor/event_watch.h"
#include "show/export/json.h"
#include "show/export/mail.h"
#include "source/slurm/failure.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <signal.h>
#include <unistd.h>

enum { MAIL_TIMEOUT_MS = 120000 };

#define X(kind, name) " " name
static const char every_event[] = EVENT_KINDS(X);
#undef X

struct watch {
    const struct invocation *call;
    const char *mail, *exec, *wanted;
    struct monitor *monitor;

    bool stopped, failed, unreachable;
};

static void print_event(const struct watch *watch, const struct event *event)
{
    if (watch->call->json) {
        struct json json = json_begin(stdout);
        json_count(&json, "time", clock_now());
        json_string(&json, "event", event_kind_name(event->kind));
        json_string(&json, "id", event->id);
        json_string(&json, "name", event->name);
        json_string(&json, "state", state_name(event->state));
        json_count(&json, "exit_code", event->exit_code);
        json_count(&json, "signal", event->exit_signal);
        json_string(&json, "code", event->code);
        json_count(&json, "tasks", event->tasks);
        json_count(&json, "failed_tasks", event->failed_tasks);
        if (event->work_kind) {
            json_object(&json, "work");
            json_string(&json, "kind", work_kind_name(event->work_kind));
            json_string(&json, "id", format_count(event->work_id).text);
            json_end_object(&json);
        } else {
            json_null(&json, "work");
        }
        json_string(&json, "message", event->headline);
        json_string(&json, "details", event->details);
        json_end_object(&json);
    } else {
        /* One line an event, for grep. */
        struct buf line = {0};
        struct strings details = {0};
        strings_split(&details, event->details, "\n");
        buf_puts(&line, event->headline);
        VEC_EACH (detail, &details)
            buf_join(&line, " ", *detail);
        char *clean = text_clean(buf_str(&line));
        printf("%s  %-7s  %s\n", format_time(clock_now()).text, event_kind_name(event->kind), clean);
        free(clean);
        strings_free(&details);
        buf_free(&line);
    }
    fflush(stdout);
}

struct command_result {
    bool done;
    int status;
    char *words;
};

static void pass_on(void *context, const char *bytes, size_t len)
{
    (void)context;
    fwrite(bytes, 1, len, stdout);
    fflush(stdout);
}

static void command_done(void *context, const struct child_result *result)
{
    *(struct command_result *)context =
        (struct command_result){true, result->status, failure_last_words(result->errors)};
}

/* TIMEOUT_MS may be 0 for none. The caller frees its words. */
static struct command_result run_and_wait(const struct strings *argv, bool shows_output, int64_t timeout_ms)
{
    struct command_result command_result = {0};
    child_start(&(struct child_spec){.argv = argv->at,
                                     .deadline_ms = timeout_ms,
                                     .on_output = shows_output ? pass_on : NULL,
                                     .on_exit = command_done,
                                     .context = &command_result});
    loop_until(&command_result.done);
    return command_result;
}

static void put_in_environment(const struct event *event)
{
    struct label exit_code = format_count(event->exit_code);
    struct label tasks = format_count(event->tasks);
    struct label failed_tasks = format_count(event->failed_tasks);
    const char *const variables[][2] = {
        {"SJTOP_EVENT", event_kind_name(event->kind)},
        {"SJTOP_JOB_ID", event->id},
        {"SJTOP_JOB_NAME", event->name},
        {"SJTOP_STATE", state_name(event->state)},
        {"SJTOP_EXIT_CODE", event->exit_code < 0 ? "" : exit_code.text},
        {"SJTOP_FINDING", event->code},
        {"SJTOP_TASKS", event->tasks < 0 ? "" : tasks.text},
        {"SJTOP_FAILED_TASKS", event->tasks < 0 ? "" : failed_tasks.text},
        {"SJTOP_MESSAGE", event->headline},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        char *clean = text_clean(str_or(variables[i][1], ""));
        setenv(variables[i][0], clean, 1);
        free(clean);
    }
    /* Linux refuses a variable of 128 KiB. */
    char *details = xstrndup(event->details, 32 * KIB);
    setenv("SJTOP_DETAILS", details, 1);
    free(details);
}

static void exec_event(struct watch *watch, const struct event *event)
{
    put_in_environment(event);
    struct strings argv = {0};
    char *error = watch_exec_split(watch->exec, &argv);
    /* No timeout: a silent command may be copying the job's results. */
    struct command_result command_result =
        argv.len ? run_and_wait(&argv, !watch->call->json, 0) : (struct command_result){0};
    if (error || command_result.status) {
        cli_warn(_("The --exec command failed for job %s (%s)."), event->id,
                 str_or(error, str_or(command_result.words, "-")));
        watch->failed = true;
    }
    free(error);
    free(command_result.words);
    strings_free(&argv);
}

static bool mail_report(const struct watch *watch, const struct event *event)
{
    static const char *const passed_on[] = {"config", "cluster", "source"};
    struct strings argv = {0};
    char *self = path_of_self();
    strings_add_all(&argv, str_or(self, "sjtop"), "report", event->id, "--mail", watch->mail, NULL);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        if (cli_option(watch->call, passed_on[i]))
            strings_addf(&argv, "--%s=%s", passed_on[i], cli_option(watch->call, passed_on[i]));
    struct command_result command_result = run_and_wait(&argv, false, MAIL_TIMEOUT_MS);
    free(command_result.words);
    free(self);
    strings_free(&argv);
    return command_result.status == 0;
}

/* At its end a job's mail is its whole report, or where that cannot be had, the event alone. */
static void mail_event(struct watch *watch, const struct event *event)
{
    if ((event->kind == EVENT_END || event->kind == EVENT_FAIL) && mail_report(watch, event))
        return;
    char *headline = text_clean(event->headline);
    char *more = xasprintf(_("For more: sjtop report %s"), event->id);
    char *body = xasprintf("%s\n%s\n%s\n", headline, event->details, more);
    char *error =
        mail_send(&watch->call->config, &(struct mail){.to = watch->mail, .subject = headline, .body = body});
    if (error) {
        cli_warn("%s", error);
        watch->failed = true;
    }
    free(error);
    free(body);
    free(more);
    free(headline);
}

static void deliver(struct watch *watch, const struct event *event)
{
    if (!str_listed(watch->wanted, event_kind_name(event->kind)) ||
        (event->is_carried_on && getenv(MAIL_BY_SCRIPT_VARIABLE)))
        return;
    print_event(watch, event);
    if (watch->mail)
        mail_event(watch, event);
    if (watch->exec)
        exec_event(watch, event);
}

/* Says so once when Slurm stops answering. False where it never will. */
static bool check_slurm(struct watch *watch)
{
    const struct feed *feed = monitor_queue_feed(watch->monitor);
    if (feed->error && !watch->unreachable)
        cli_warn("%s", feed->error);
    watch->unreachable = feed->error != NULL;
    return !feed->error || feed->answered_at || feed->status == QUERY_UNREACHABLE;
}

static int check_options(const struct watch *watch)
{
    struct strings words = {0};
    int status = EXIT_DONE;
    strings_split(&words, watch->wanted, ", ");
    VEC_EACH (word, &words)
        if (!status && !str_listed(every_event, *word))
            status = cli_misuse(_("There is no event \"%s\"; there are:%s."), *word, every_event);
    strings_free(&words);

    char *error = watch->exec ? watch_exec_split(watch->exec, &words) : NULL;
    if (!error && watch->mail)
        error = mail_check_addresses(watch->mail);
    if (!status && error)
        status = cli_misuse("%s", error);
    free(error);
    error = !status && watch->mail ? mail_check(&watch->call->config, watch->mail) : NULL;
    if (error)
        status = cli_fail("%s", error);
    free(error);
    char *program = words.len && !strchr(words.at[0], '/') ? path_find_program(words.at[0]) : NULL;
    if (!status && words.len && !program && access(words.at[0], X_OK) != 0)
        status = cli_fail(_("--exec names \"%s\", which is no program here."), words.at[0]);
    free(program);
    strings_free(&words);
    return status;
}

static int find_jobs(const struct invocation *call, struct strings *ids, struct jobs *jobs)
{
    VEC_EACH (argument, &call->arguments) {
        struct jobs found = {0};
        int status = cli_find_jobs(call, *argument, &found);
        if (status != EXIT_DONE)
            return status;
        VEC_EACH (job, &found)
            jobs_add(jobs, *job);
        VEC_FREE(&found);
        char *id = cli_job_id(*argument);
        strings_add(ids, id);
        free(id);
    }
    return EXIT_DONE;
}

static void stop(void *watch)
{
    ((struct watch *)watch)->stopped = true;
}

static int keep_watch(struct watch *watch, const struct strings *ids, const struct jobs *jobs)
{
    const struct invocation *call = watch->call;
    watch->monitor = monitor_new(call->source, ids->len ? NULL : &call->scope);
    struct event_watch *event_watch = event_watch_new(watch->monitor, ids->len ? ids : NULL);
    VEC_EACH (job, jobs)
        monitor_hold(watch->monitor, *job);
    loop_on_signal(SIGTERM, stop, watch);
    loop_on_signal(SIGINT, stop, watch);
    while (!watch->stopped) {
        for (struct event event; !watch->stopped && event_watch_next(event_watch, &event); event_free(&event))
            deliver(watch, &event);
        if (ids->len && event_watch_is_over(event_watch))
            break;
        watch->stopped |= !check_slurm(watch);
        watch->failed |= watch->stopped && watch->unreachable;

        loop_step();
    }
    watch->failed |= ids->len && !event_watch_is_over(event_watch);
    event_watch_free(event_watch);
    monitor_free(watch->monitor);
    return watch->failed ? EXIT_FAILED : EXIT_DONE;
}

static int run(struct invocation *call)
{
    static struct watch watch; /* the signal handlers outlive this call */
    watch = (struct watch){.call = call,
                           .mail = cli_option(call, "mail"),
                           .exec = cli_option(call, "exec"),
                           .wanted = str_or(cli_option(call, "events"), every_event)};
    struct strings ids = {0};
    struct jobs jobs = {0};
    int status = check_options(&watch);
    if (status == EXIT_DONE)
        status = find_jobs(call, &ids, &jobs);
    if (status == EXIT_DONE)
        status = keep_watch(&watch, &ids, &jobs);
    jobs_free(&jobs);
    strings_free(&ids);
    return status;
}

static const struct option_spec options[] = {
    {"mail", 0, N_("ADDR"), N_("mail each event too; at a job's end, its whole report")},
    {"exec", 0, N_("COMMAND"),
     N_("run it for each event, with SJTOP_EVENT, SJTOP_JOB_ID and SJTOP_MESSAGE set")},
    {"events", 0, N_("LIST"),
     N_("only these: begin, end, fail, requeue, time-50, time-80, time-90, warning, digest")},
    {0},
};

const struct command command_watch = {.name = "watch",
                                      .usage = N_("[JOB...]"),
                                      .summary =
                                          N_("tell when jobs begin, end or need a look, with no screen"),
                                      .options = options,
                                      .max_arguments = SIZE_MAX,
                                      .run = run};
