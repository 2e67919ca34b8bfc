#include "cli/record.h"
#include "show/export/json.h"
#include "source/recording/store.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { MAIL_TIMEOUT_MS = 3000 };

static bool detached;

static void shut(int descriptor)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing >= 0) {
        dup2(nothing, descriptor);
        close(nothing);
    }
}

void record_release_script(void)
{
    if (detached)
        shut(STDOUT_FILENO);
}

/* A descriptor left open would keep a pipe of the script's from ever ending. nohup's choice stands. */
static void drop_inherited(void)
{
    void (*on_hangup)(int) = signal(SIGHUP, SIG_IGN);
    child_reset_inherited();
    signal(SIGHUP, on_hangup);
}

static void ignore_job_signals(void)
{
    static const int ignored[] = {SIGQUIT, SIGUSR1, SIGUSR2, SIGXFSZ, SIGXCPU, SIGALRM, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
}

/* True in the new process. A script that fails at once takes the recorder with it, and that job's mail
 * matters most, so with AWAITS_MAIL the old process waits for the end of the new one's stdout. */
static bool detach(bool awaits_mail)
{
    int told[2] = {-1, -1};
    if (awaits_mail && pipe2(told, O_CLOEXEC) != 0)
        awaits_mail = false;
    fflush(stdout);
    /* Ignored before the fork, since the shell may hang up as soon as the parent has gone. */
    signal(SIGHUP, SIG_IGN);
    ignore_job_signals();
    pid_t pid = fork();
    if (pid < 0)
        cli_warn(_("Cannot start the recorder: %s."), strerror(errno));
    if (!pid) {
        detached = true;
        setsid();
        signal(SIGINT, SIG_IGN);
        for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
            shut(descriptor);
    }
    if (awaits_mail) {
        if (!pid)
            dup2(told[1], STDOUT_FILENO);
        close(told[1]);
        if (pid > 0)
            poll(&(struct pollfd){.fd = told[0], .events = POLLIN}, 1, MAIL_TIMEOUT_MS);
        close(told[0]);
    }
    return !pid;
}

/* The word that names the command, past the options that may come before it. */
static const char *command_word(char *const *argv)
{
    char *const *word = argv + 1;
    while (str_starts(*word, "-"))
        word += word[1] && str_listed("--config --source --color --cluster -M", *word) ? 2 : 1;
    return *word;
}

bool record_silence_output(char *const *argv)
{
    if (!argv[0] || !str_eq(command_word(argv), "record") || str_empty(getenv("SLURM_JOB_ID")) ||
        isatty(STDERR_FILENO))
        return false;
    bool mails = false;
    for (char *const *word = argv; *word; word++) {
        if (str_listed("--foreground --prune --help -h --version -V", *word))
            return false;
        mails |= str_starts(*word, "--mail");
    }
    shut(STDERR_FILENO);
    drop_inherited();
    record_find_script(NULL);
    if (!detach(mails))
        _exit(EXIT_DONE);
    return true;
}

bool record_detach(const struct invocation *call, bool awaits_mail)
{
    ignore_job_signals();
    return detached || cli_option(call, "foreground") || detach(awaits_mail);
}

static int prune(const struct invocation *call)
{
    const struct config *config = &call->config;
    if (call->arguments.len)
        return cli_misuse(_("--prune takes no job."));
    if (config->history_max_age <= 0 && config->history_max_size <= 0)
        return cli_fail(
            _("No limit is set, so nothing is deleted; set max_age or max_size under [history]."));
    struct store_usage freed = store_prune(config, clock_now());
    if (call->json) {
        struct json json = json_begin(stdout);
        json_count(&json, "deleted_files", freed.files);
        json_count(&json, "deleted_bytes", freed.bytes);
        json_end_object(&json);
        return EXIT_DONE;
    }
    printf(ngettext("Deleted %lld recording, %s.\n", "Deleted %lld recordings, %s.\n",
                    (unsigned long)freed.files),
           (long long)freed.files, format_size(freed.bytes).text);
    return EXIT_DONE;
}

static int run(struct invocation *call)
{
    if (!detached)
        drop_inherited();

    const char *own_id = getenv("SLURM_JOB_ID");
    const char *argument = call->arguments.len ? call->arguments.at[0] : NULL;
    bool is_own = !str_empty(own_id) && (!argument || str_eq(argument, own_id)) && !cli_option(call, "prune");
    if (call->config_error && !is_own)
        return cli_fail("%s", call->config_error);
    if (cli_option(call, "prune"))
        return prune(call);
    if (!is_own && !argument)
        return cli_misuse(
            _("This is not inside a job. Put \"sjtop record\" at the top of a batch script, or name "
              "a job: sjtop record JOB."));

    if (!call->config.site_record)
        return cli_fail(_("This site has switched recording off."));
    return is_own ? record_own_job(call) : record_named_job(call, argument);
}

static const struct option_spec options[] = {
    {"mail", 0, N_("ADDR"), N_("mail the report when the job has ended, from a small job of its own")},
    {"foreground", 0, NULL, N_("stay until the job ends, and say what goes wrong")},
    {"prune", 0, NULL, N_("record nothing, but apply [history] max_age and max_size now")},
    {0},
};

const struct command command_record = {.name = "record",
                                       .usage = N_("[JOB]"),
                                       .summary =
                                           N_("keep a job's graphs; one line at the top of a batch script"),
                                       .options = options,
                                       .max_arguments = 1,
                                       .survives_bad_config = true,
                                       .run = run};
