/* Nothing inside a job outlives it, and nothing on a login node is sure to, so the mail at its end is sent by
 * another job that waits for it. */
#include "cli/record.h"
#include "monitor/event_watch.h"
#include "show/export/mail.h"
#include "source/slurm/failure.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"
#include "util/words.h"

/* Every value reaches the script through its environment, so none is ever read as shell code. */
static const char script[] =
    "#!/bin/sh\n"
    "exec \"$SJTOP_PROGRAM\" watch \"$SJTOP_JOB_ID\" --events=end,fail,digest "
    "\"--mail=$SJTOP_MAIL_TO\" ${SJTOP_CONFIG_FILE:+\"--config=$SJTOP_CONFIG_FILE\"}\n";

struct submission {
    bool done;
    char *error;
};

static void submitted(void *context, const struct child_result *result)
{
    struct submission *submission = context;
    char *words = failure_last_words(result->errors);
    submission->done = true;
    if (result->status != 0)
        submission->error =
            xasprintf(_("No mail will come: Slurm refused the job that sends it (%s). Say where it "
                        "may run in [mail] sbatch_options."),
                      words);
    free(words);
}

static void describe_environment(const struct invocation *call, const char *id, struct strings *environment)
{
    struct strings plain = {0};
    slurm_plain_environment(&plain);
    VEC_EACH (variable, &plain)
        if (!str_starts(*variable, "SBATCH_") && !str_starts(*variable, "SJTOP_"))
            strings_add(environment, *variable);
    strings_free(&plain);
    char *self = path_of_self();
    char *config = cli_option(call, "config") ? realpath(cli_option(call, "config"), NULL) : NULL;
    strings_addf(environment, "SJTOP_PROGRAM=%s", str_or(self, "sjtop"));
    strings_addf(environment, "SJTOP_JOB_ID=%s", id);
    strings_addf(environment, "SJTOP_MAIL_TO=%s", cli_option(call, "mail"));
    strings_addf(environment, "SJTOP_CONFIG_FILE=%s", str_or(config, ""));
    if (str_eq(getenv("SLURM_JOB_ID"), id))
        strings_add(environment, MAIL_BY_SCRIPT_VARIABLE "=1");
    free(config);
    free(self);
}

static char *submit(const struct invocation *call, const struct job *job, const char *id, bool beside_job)
{
    struct strings argv = {0};
    strings_add_all(&argv, "sbatch", "--job-name=" MAIL_JOB_NAME, "--nodes=1", "--ntasks=1", "--time=5",
                    "--mem=200M", "--output=/dev/null", "--chdir=/", "--export=ALL",
                    "--kill-on-invalid-dep=yes", NULL);
    slurm_add_cluster(call->slurm, &argv);
    strings_addf(&argv, "--dependency=afterany:%s", id);
    if (job->account)
        strings_addf(&argv, "--account=%s", job->account);
    if (beside_job && job->partition)
        strings_addf(&argv, "--partition=%s", job->partition);
    if (beside_job && job->qos)
        strings_addf(&argv, "--qos=%s", job->qos);
    struct submission submission = {
        .error = words_split(call->config.mail_sbatch_options, "[mail] sbatch_options", &argv)};
    if (!submission.error) {
        struct strings environment = {0};
        describe_environment(call, id, &environment);
        struct child *child = child_start(&(struct child_spec){.argv = argv.at,
                                                               .envp = environment.at,
                                                               .deadline_ms = call->slurm->timeout_ms,
                                                               .with_input = true,
                                                               .on_exit = submitted,
                                                               .context = &submission});
        child_write(child, script, strlen(script));
        child_close_input(child);
        strings_free(&environment);
        loop_until(&submission.done);
    }
    strings_free(&argv);
    return submission.error;
}

char *record_order_mail(const struct invocation *call, const struct job *job, bool whole_array)
{
    struct label base = format_count(job->key.base);
    const char *id = whole_array || job->key.kind == ID_HET ? base.text : job->id;
    /* A job runs on a node like the one that will send the mail; a login node may have another mailer. */
    const char *to = cli_option(call, "mail");
    char *error = getenv("SLURMD_NODENAME") ? mail_check(&call->config, to) : mail_check_addresses(to);
    if (error)
        return error;
    /* The default partition first, since the job's own may hand out whole nodes or GPUs. */
    error = submit(call, job, id, false);
    if (error) {
        free(error);
        error = submit(call, job, id, true);
    }
    return error;
}
