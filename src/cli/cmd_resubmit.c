#include "analysis/resubmit.h"
#include "cli/command.h"
#include "show/export/job_set_json.h"
#include "show/export/usage_export.h"
#include "source/slurm/runs.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/quote.h"
#include "util/str.h"
#include "util/text.h"

#include <fcntl.h>
#include <unistd.h>

static void show_plan(const struct invocation *call, const struct resubmit_plan *plan)
{
    struct page page;
    char *command = quote_command(&plan->command);
    cli_page(call, &page);
    page_wrapf(&page, STYLE_PLAIN, _("In %s:"), plan->directory);
    page_printf(&page, STYLE_BOLD, "  %s", command);
    page_newline(&page);
    if (plan->doubt)
        page_wrap(&page, STYLE_WARNING, plan->doubt);
    VEC_EACH (note, &plan->notes)
        page_wrap(&page, STYLE_PLAIN, *note);
    page_print(&page, call->json ? stderr : stdout, call->color && !call->json);
    fflush(stdout);
    page_free(&page);
    free(command);
}

static void write_json(const struct invocation *call, const struct resubmit *resubmit)
{
    struct json json = json_begin(stdout);
    strings_json(&json, "command", &resubmit->plan.command);
    json_string(&json, "directory", resubmit->plan.directory);
    json_string(&json, "id", resubmit->id);
    json_string(&json, "doubt", resubmit->plan.doubt);
    strings_json(&json, "notes", &resubmit->plan.notes);
    strings_json(&json, "waiting", &resubmit->waiting);
    struct strings moved = {0};
    VEC_EACH (move, &resubmit->mover.moves)
        strings_add(&moved, move->to);
    strings_json(&json, "moved_logs", &moved);
    strings_free(&moved);
    job_cost_json(&json, &resubmit->cost, &call->config);
    json_end_object(&json);
}

PRINTF_LIKE(1, 2) static void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    fflush(stdout);
}

static void finish_action(const struct resubmit *resubmit)
{
    while (resubmit->busy)
        loop_step();
}

static int submit(const struct invocation *call, struct resubmit *resubmit)
{
    bool yes = cli_option(call, "yes") != NULL;
    if (yes && resubmit->plan.doubt)
        return cli_fail(
            _("Nothing was submitted. Check the command, then run it yourself or leave out --yes."));
    if (!yes && !isatty(STDIN_FILENO))
        return cli_misuse(_("There is no terminal to ask on; add --yes to submit it."));
    if (!cli_agrees(call, _("Submit it?")))
        return cli_fail(_("Nothing was submitted."));
    resubmit_submit(resubmit, !yes);
    finish_action(resubmit);
    if (resubmit->id && !call->json)
        say(_("Submitted job %s."), resubmit->id);
    char *moved = log_mover_describe(&resubmit->mover);
    char *clean = moved && !call->json ? text_clean(moved) : NULL;
    if (clean)
        say("%s", clean);
    free(clean);
    free(moved);
    char *question = resubmit->id && resubmit->waiting.len ? resubmit_waiting_question(resubmit) : NULL;
    if (question && cli_agrees(call, question)) {
        resubmit_point_waiting(resubmit);
        finish_action(resubmit);
        if (!resubmit->error && !call->json)
            say(_("The jobs that waited for the old one now wait for %s."), resubmit->id);
    }
    free(question);
    return resubmit->error ? cli_fail("%s", resubmit->error) : EXIT_DONE;
}

/* Two commands at once would each find no copy. Returns the descriptor that holds the lock, or -1. */
static int wait_for_turn(const struct job *job)
{
    char *directory = path_in_state("");
    char *path = path_in_state("resubmit.lock");
    int lock = path && path_make_dirs(directory) == 0 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (lock >= 0)
        fcntl(lock, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = job->key.base, .l_len = 1});
    free(path);
    free(directory);
    return lock;
}

static int resubmit_jobs(const struct invocation *call, const struct jobs *jobs, const char *id)
{
    struct resubmit resubmit = {.with_advice = cli_option(call, "advice"),
                                .all_tasks = cli_option(call, "all-tasks"),
                                .again = cli_option(call, "again")};
    for (size_t i = 1; i < call->arguments.len; i++)
        strings_add(&resubmit.extra, call->arguments.at[i]);
    enum id_kind kind = jobs->at[0]->key.kind;
    int lock = cli_option(call, "yes") && !cli_option(call, "dry-run") ? wait_for_turn(jobs->at[0]) : -1;
    resubmit_start(&resubmit, call->source, jobs,
                   (kind == ID_TASK || kind == ID_RANGE) && parse_count(id) == jobs->at[0]->key.base);
    while (!resubmit_update(&resubmit))
        loop_step();
    int status = resubmit.plan.refusal ? cli_fail("%s", resubmit.plan.refusal) : EXIT_DONE;
    if (status == EXIT_DONE)
        show_plan(call, &resubmit.plan);
    if (status == EXIT_DONE && !cli_option(call, "dry-run"))
        status = submit(call, &resubmit);
    if (call->json && (status == EXIT_DONE || resubmit.id))
        write_json(call, &resubmit);
    resubmit_clear(&resubmit);
    if (lock >= 0)
        close(lock);
    return status;
}

static int run(struct invocation *call)
{
    if ((cli_option(call, "readonly") || call->config.ui_readonly) && !cli_option(call, "dry-run"))
        return cli_fail(_("sjtop is read-only here, so it submits nothing."));
    if (call->arguments.len > 1 && *call->arguments.at[1] != '-')
        return cli_misuse(_("resubmit takes one job; put options for sbatch after --."));
    char *id = cli_job_id(call->arguments.at[0]);
    if (!id)
        return EXIT_USAGE;
    struct runs_answer answer = {0};
    bool found = runs_wait(call->slurm, RUNS_ALL, &(struct job_filter){.ids = id}, &answer);
    int status = found ? resubmit_jobs(call, &answer.jobs, id) : cli_fail("%s", answer.outcome.message);
    runs_answer_clear(&answer);
    free(id);
    return status;
}

static const struct option_spec options[] = {
    {"advice", 0, NULL, N_("add the advised options to the command line")},
    {"again", 0, NULL, N_("even if it has succeeded, or a copy has or is in the queue")},
    {"all-tasks", 0, NULL, N_("run every task of an array, not only those that did not complete")},
    {"dry-run", 0, NULL, N_("show the command, and submit nothing")},
    {"yes", 0, NULL, N_("do not ask")},
    {0},
};

const struct command command_resubmit = {
    .name = "resubmit",
    .usage = N_("JOB [-- SBATCH OPTION...]"),
    .summary = N_("submit a job again, or the tasks of an array that did not complete"),
    .options = options,
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .run = run,
};
