#include "cli/submit.h"

#include "judge/resubmit/script_place.h"
#include "script/sbatch_variables.h"
#include "source/archive/submitted.h"
#include "source/script_file.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/str.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char *read_script(const struct sbatch_call *call, char **path)
{
    return script_read_as_sbatch(&call->line, call->directory, &(struct disk){NULL, script_file_text}, path);
}

/* After an unknown option, such as a site's own, it is unsure which word is the script. */
static bool is_understood(const struct sbatch_call *call)
{
    VEC_EACH (given, &call->line.options)
        if (given->fault)
            return false;
    return true;
}

static bool only_informs(const struct sbatch_call *call)
{
    VEC_EACH (given, &call->line.options)
        if (given->option && str_listed("help usage version", given->option->name))
            return true;
    return false;
}

static void put_all(int fd, const char *bytes, size_t len)
{
    for (ssize_t done = 0; len && (done = write(fd, bytes, len)) > 0; len -= (size_t)done)
        bytes += done;
}

/* Reads the script on stdin, and leaves a pipe in its place that gives sbatch the same bytes. The process
 * that feeds the pipe is made first, so that a failure takes nothing from stdin. */
static char *borrow_stdin(void)
{
    int copy[2];
    int onward[2];
    if (pipe2(copy, O_CLOEXEC) != 0 || pipe2(onward, O_CLOEXEC) != 0)
        return NULL;
    struct buf text = {0};
    char bytes[4096];
    ssize_t got = 1;
    pid_t pid = fork();
    int from = pid == 0 ? STDIN_FILENO : copy[0];
    if (pid != 0)
        close(copy[1]);
    while (text.len <= MAX_SCRIPT && (got = read(from, bytes, sizeof bytes)) > 0)
        buf_add(&text, bytes, (size_t)got);
    if (pid == 0) {
        close(onward[0]);
        put_all(copy[1], text.data, got > 0 ? 0 : text.len);
        close(copy[1]);
        put_all(onward[1], text.data, text.len);
        while (got > 0 && (got = read(STDIN_FILENO, bytes, sizeof bytes)) > 0)
            put_all(onward[1], bytes, (size_t)got);
        _exit(EXIT_DONE);
    }
    if (pid > 0)
        dup2(onward[0], STDIN_FILENO);
    close(copy[0]);
    close(onward[0]);
    close(onward[1]);
    return text.data;
}

static void read_call(struct sbatch_call *call, char *const *words)
{
    struct strings variables = {0};
    struct strings all = {0};
    strings_add(&call->words, "sbatch");
    while (*words)
        strings_add(&call->words, *words++);
    for (char **variable = environ; *variable; variable++)
        strings_add(&variables, *variable);
    sbatch_words_with_variables(&call->words, &variables, &all);
    submit_line_of_words(&call->line, &all);
    strings_free(&variables);
    strings_free(&all);
    call->directory = getcwd(NULL, 0);
    if (!call->directory || !is_understood(call) || only_informs(call) || call->line.wrapped)
        return;
    /* Where a colon stands among the options, each part has its own, and the script comes last. */
    if (call->line.script && !str_eq(call->line.script, ":"))
        call->script = read_script(call, &call->script_path);
    else if (!call->line.script && !isatty(STDIN_FILENO))
        call->script = borrow_stdin();
}

static bool may_ask(void)
{
    return isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static int become_sbatch(const struct sbatch_call *call)
{
    execvp(call->words.at[0], call->words.at);
    int error = errno;
    cli_warn("sbatch: %s", strerror(error));
    return error == ENOENT ? CHILD_NOT_FOUND : CHILD_CANNOT_RUN;
}

static void remember(struct sbatch_call *call)
{
    char *path = NULL;
    char *again = call->script_path ? read_script(call, &path) : NULL;
    if (call->script_path && !str_eq(again, call->script)) { /* sbatch may have read either */
        free(call->script);
        call->script = NULL;
    }
    if (call->directory)
        submit_remember(call);
    free(again);
    free(path);
}

/* The job is remembered as soon as it has an id, since --wait may go on for days. */
static void pass_output(struct sbatch_call *call, int from)
{
    struct buf output = {0};
    char bytes[4096];
    for (ssize_t got; (got = read(from, bytes, sizeof bytes)) > 0;) {
        put_all(STDOUT_FILENO, bytes, (size_t)got);
        buf_add(&output, bytes, (size_t)got);
        char *cluster = NULL;
        char *id = str_ends(output.data, "\n") ? sbatch_output_id(output.data, &cluster) : NULL;
        bool is_new = id && !str_eq(id, call->id);
        free(is_new ? call->id : id);
        free(is_new && cluster ? call->cluster : cluster);
        if (is_new) {
            call->id = id;
            call->cluster = cluster ? cluster : call->cluster;
            remember(call);
        }
    }
    buf_free(&output);
}

static int run_sbatch(struct sbatch_call *call)
{
    int ends[2];
    call->began = clock_now();
    pid_t pid = !only_informs(call) && pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        return become_sbatch(call);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        _exit(become_sbatch(call));
    }
    close(ends[1]);
    pass_output(call, ends[0]);
    close(ends[0]);
    int status = 0;
    waitpid(pid, &status, 0);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    if (status == 0 && !call->id)
        remember(call);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int submit_run(char *const *words)
{
    struct sbatch_call call = {0};
    signal(SIGCHLD, SIG_DFL); /* were it ignored, sbatch's status would be lost */
    read_call(&call, words);
    bool checks = call.script || (call.line.wrapped && is_understood(&call) && !only_informs(&call));
    bool declined = checks && submit_check(&call) && may_ask() &&
                    !cli_agrees(&(struct invocation){0}, _("Submit it anyway?"));
    int status = declined ? cli_fail(_("Nothing was submitted.")) : run_sbatch(&call);
    char *const texts[] = {call.directory, call.script_path, call.script, call.id, call.cluster};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    submit_line_free(&call.line);
    strings_free(&call.words);
    return status;
}

/* Reached only with an option of sjtop's before it. */
static int run(struct invocation *call)
{
    (void)call;
    return cli_misuse(_("Every option of submit is sbatch's; write them after the word submit."));
}

const struct command command_submit = {
    .name = "submit",
    .usage = N_("[SBATCH OPTION...] SCRIPT"),
    .summary = N_("check a script, hand it to sbatch, and remember it exactly"),
    .max_arguments = SIZE_MAX,
    .run = run,
};
