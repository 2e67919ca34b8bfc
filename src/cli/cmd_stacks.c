#include <stdlib.h>
#include <unistd.h>

#include "cli/watcher.h"
#include "show/export/stacks_json.h"
#include "show/pages/stacks_page.h"
#include "util/i18n.h"

static void print(const struct invocation *call, const struct job *job, const struct stack_look *look)
{
    if (call->json) {
        struct json json = json_begin(stdout);
        stacks_json_keys(&json, job->id, look);
        json_end_object(&json);
        return;
    }
    struct page page;
    cli_page(call, &page);
    stacks_page(&page, look);
    cli_print(call, &page);
}

static int look_at(const struct invocation *call, struct job *job)
{
    bool may_attach = !cli_option(call, "readonly") && !call->config.ui_readonly;
    char *question = may_attach ? stack_look_question(&call->config, job) : NULL;
    bool can_answer = cli_option(call, "yes") || isatty(STDIN_FILENO);
    bool agreed = question && can_answer && cli_agrees(call, question);

    cli_sample_memory(call, job);
    struct stack_look look = {0};
    stack_look_start(&look, call->slurm, &call->config, job, agreed);
    loop_until(&look.done);
    int status = look.error ? cli_fail("%s", look.error) : EXIT_DONE;
    if (!look.error)
        print(call, job, &look);
    if (!look.error && question && !can_answer && !call->json)
        cli_warn("%s", _("Add --yes to attach a debugger, which pauses each process for a moment."));
    stack_look_clear(&look);
    free(question);
    return status;
}

static int run(struct invocation *call)
{
    struct jobs jobs = {0};
    int status = cli_find_running(call, &jobs);
    if (status != EXIT_DONE)
        return status;
    char *refusal = probe_forbidden(call->slurm, &call->config, jobs.at[0], jobs.at[0]->node_count);
    status = refusal ? cli_fail("%s", refusal) : look_at(call, jobs.at[0]);
    free(refusal);
    jobs_free(&jobs);
    return status;
}

static const struct option_spec options[] = {
    {"yes", 0, NULL, N_("attach a debugger without asking; it pauses each process for a moment")},
    {0},
};

const struct command command_stacks = {
    .name = "stacks",
    .usage = N_("JOB"),
    .summary = N_("where each rank of a running job is, the odd one first"),
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
